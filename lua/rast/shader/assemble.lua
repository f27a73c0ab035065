-- Writes the words of csrc/shader/instructions.h for a graph.
--
-- The body is first a list of instructions that name nodes. Columns are then given out in one pass,
-- each reused as soon as its node is dead, so that a batch stays in the first-level cache.
local core = require "rast.core"
local emit_loop = require "rast.shader.rounds"
local graphs = require "rast.shader.graph"
local lower = require "rast.shader.lower"
local schedule = require "rast.shader.schedule"

local kinds_of, varies = graphs.kinds_of, graphs.varies

local CODES, MACHINE = core.machine()
local NO_COLUMN = 0

local Assembler = {}
Assembler.__index = Assembler

local function append(list, more) table.move(more, 1, #more, #list + 1, list) end

-- Returns the operand for a new cell.
function Assembler:new_cell()
  self.cell_count = self.cell_count + 1
  return (self.cell_count - 1) * MACHINE.cell_size
end

-- The same for the first of `count`, which starts a cache line.
function Assembler:new_table(count)
  self.table_cell_count = self.table_cell_count + count + -count % MACHINE.cells_per_line
  return -self.table_cell_count * MACHINE.cell_size
end

function Assembler:set_constant(cell, value)
  if type(value) == "number" then
    self.constants[cell] = value
  else
    append(self.set_up, { CODES["copy:"], cell, self:scalar(value), 0, 0, 0 })
  end
end

function Assembler:table_of(entries)
  if not entries.cell then
    entries.cell = self:new_table(#entries)
    for i, entry in ipairs(entries) do
      self:set_constant(entries.cell + (i - 1) * MACHINE.cell_size, entry)
    end
  end
  return entries.cell
end

function Assembler:scalar_words(node, cell)
  if node.op == "count_lights" then return { CODES.count_lights, cell } end
  if node.op == "lookup" then
    return {
      CODES.lookup_scalar,
      cell,
      self:scalar(node[1]),
      self:table_of(node.entries),
      #node.entries,
    }
  end
  local words = { CODES[node.op .. ":"], cell, 0, 0, 0, 0 }
  for i, operand in ipairs(node) do
    words[2 + i] = self:scalar(operand)
  end
  return words
end

-- The operand for a scalar. A fixed node is computed by the set-up, at its first use.
function Assembler:scalar(value)
  if type(value) == "number" then
    local key = self.graph:identify(value)
    if not self.number_cells[key] then
      self.number_cells[key] = self:new_cell()
      self:set_constant(self.number_cells[key], value)
    end
    return self.number_cells[key]
  end
  if value.cell then return value.cell end
  value.cell = self:new_cell()
  if not value.fixed then
    self.changes_cells = true
  elseif value.op ~= "uniform" then
    append(self.set_up, self:scalar_words(value, value.cell))
  end
  return value.cell
end

function Assembler:operand(value) return varies(value) and value or self:scalar(value) end

-- An instruction's words are integers, nodes for columns, and labels. It may list the nodes that it
-- `defines`; one with `holds` in place of words only keeps those nodes alive.
function Assembler:emit(instruction) table.insert(self.body, instruction) end

function Assembler:emit_operands(instruction, operands)
  for i = 1, #operands do
    instruction[#instruction + 1] = self:operand(operands[i])
  end
  self:emit(instruction)
  return instruction
end

function Assembler:message(text)
  if not self.message_at[text] then
    self.message_at[text] = #self.messages
    self.messages = self.messages .. text:gsub("%z", " ") .. "\0"
  end
  return self.message_at[text]
end

-- Items whose `test` is not `wanted` drop out, and once all have the code goes on at `label`. A
-- test that varies can first copy a `value` to the column `keep`.
function Assembler:emit_test(test, wanted, label, keep, value)
  if not test.varying then
    local instruction = self:emit_operands({ test.code or CODES.while_scalar }, test.operands)
    return append(instruction, { wanted and 1 or 0, label })
  end
  local name = (wanted and "while_" or "until_") .. test.name .. (keep and "_keep:" or ":")
  local operands = { table.unpack(test.operands) }
  operands[#operands + 1] = value
  local instruction = self:emit_operands({ CODES[name .. kinds_of(operands)], keep }, operands)
  append(instruction, { label })
end

function Assembler:emit_tests(tests, label)
  for _, test in ipairs(tests) do
    self:emit_test(test, test.wanted, label)
  end
end

-- Runs `emit_inside(end_label)` between `enter` and `leave`.
function Assembler:enclose(emit_inside)
  local done = {}
  self:emit { CODES.enter }
  emit_inside(done)
  self:emit { CODES.leave, label = done }
end

function Assembler:emit_copy(to, from)
  if not to.varying then
    return self:emit { CODES["copy:"], self:scalar(to), self:scalar(from), 0, 0, 0 }
  end
  local code = CODES[varies(from) and "copy:v" or "copy:s"]
  self:emit { code, to, self:operand(from), defines = { to } }
end

local EMITTERS = { loop = emit_loop, keep = function() end, result = function() end }

function EMITTERS.trap(self, node)
  self:enclose(function(done)
    self:emit_tests(node.tests, done)
    self:emit { CODES.fail, self:message(node.message) }
  end)
end

-- These two point at memory that is not the worker's, so they come first and keep their columns.
function EMITTERS.input(self, node)
  self.inputs[node.slot], node.borrowed = true, true
  table.insert(self.opening, { CODES.input, node, node.slot })
end

function EMITTERS.attach(self, node)
  local cells = self:new_table(MACHINE.cells_per_column)
  append(self.set_up, { CODES.fill, cells, self:scalar(node[1]) })
  node.borrowed = true
  table.insert(self.opening, { CODES.attach, node, cells })
end

function EMITTERS.lookup(self, node)
  if not node.varying then return self:emit(self:scalar_words(node, self:scalar(node))) end
  local entries = node.entries
  self:emit {
    CODES.lookup_column,
    node,
    node[1],
    self:table_of(entries),
    #entries,
    defines = { node },
  }
end

function Assembler:texture_slot(node)
  local by_direction = node.op == "sample_around"
  for i, texture in ipairs(self.textures) do
    if texture == node.texture and self.by_direction[i] == by_direction then return i - 1 end
  end
  table.insert(self.textures, node.texture)
  table.insert(self.by_direction, by_direction)
  return #self.textures - 1
end

-- `given` says which of the instruction's columns the node has, if not all.
function Assembler:emit_call(node)
  local results, taken = {}, 0
  for i = 1, node.results do
    results[i] = self.graph:within(node.scope, self.graph.result, self.graph, node, i)
  end
  local instruction = { CODES[node.op], defines = results, apart = true, table.unpack(results) }
  for i = 1, #(node.given or node) do
    local is_given = not node.given or node.given[i]
    taken = taken + (is_given and 1 or 0)
    instruction[#instruction + 1] = is_given and self:operand(node.operands[taken]) or NO_COLUMN
  end
  if node.texture then instruction[#instruction + 1] = self:texture_slot(node) end
  instruction[#instruction + 1] = node.extra
  instruction[#instruction + 1] = node.steady
  self.uses[node.op] = true
  self:emit(instruction)
end

function Assembler:emit_node(node)
  if EMITTERS[node.op] then return EMITTERS[node.op](self, node) end
  if node.results then return self:emit_call(node) end
  if node.varying then
    return self:emit_operands(
      { node.code, node, defines = { node }, in_place = true },
      node.operands
    )
  end
  self.uses[node.op] = true
  self:emit(self:scalar_words(node, self:scalar(node)))
end

function Assembler:emit_sequence(sequence)
  for _, item in ipairs(sequence) do
    if item.skipped then
      self:enclose(function(done)
        local mask = item.skipped.mask
        local test = { name = "nonzero", operands = { mask }, varying = varies(mask) }
        self:emit_test(test, item.skipped.wanted, done)
        self:emit_sequence(item)
      end)
    else
      self:emit_node(item)
    end
  end
end

local NOTHING = {}

local function note_last_uses(body)
  for at, instruction in ipairs(body) do
    local mentioned = instruction.holds or instruction
    for i = 1, #mentioned do
      local word = mentioned[i]
      if type(word) == "table" then word.last_use = at end
    end
  end
end

local function release_dead(instruction, at, free)
  local mentioned = instruction.holds or instruction
  for i = 1, #mentioned do
    local node = mentioned[i]
    if type(node) == "table" and node.last_use == at and node.column and not node.borrowed then
      node.last_use, free[#free + 1] = nil, node.column
    end
  end
end

-- A result may take the column of an operand that dies, unless they must be `apart`. One that
-- `overwrites` another node always takes that node's.
function Assembler:assign_columns()
  local free, count = {}, 0
  note_last_uses(self.body)
  for _, instruction in ipairs(self.opening) do
    count = count + 1
    instruction[2].column = count
  end
  for at, instruction in ipairs(self.body) do
    if not instruction.apart then release_dead(instruction, at, free) end
    local unread = instruction.apart
    for _, node in ipairs(instruction.defines or NOTHING) do
      if node.overwrites then
        node.column, node.borrowed = node.overwrites.column, true
      elseif node.varying then
        unread = unread or node.last_use == at
        node.column = table.remove(free) or count + 1
        count = math.max(count, node.column)
      end
    end
    if unread then release_dead(instruction, at, free) end
  end
  return count
end

function Assembler:encode()
  local code, labelled = self.set_up, {}
  code[#code + 1] = CODES.stop
  local body_at, size = #code, #code
  append(self.opening, self.body)
  for _, instruction in ipairs(self.opening) do
    if instruction.label then instruction.label.at = size end
    for i = 1, #instruction do
      local word = instruction[i]
      size = size + 1
      if type(word) == "table" then
        if not word.column then labelled[#labelled + 1] = size end
        word = word.column or word
      end
      code[size] = word
    end
  end
  for _, at in ipairs(labelled) do
    code[at] = code[at].at
  end
  return code, body_at
end

---@class rast.shader.Assembly what core.new_program takes, and what the code turned out to use
---@field inputs table<integer, true>
---@field uses table<string, true> instructions, by name
---@field textures { real: userdata?, uniform: integer? }[] by slot

---@param graph rast.shader.Graph
---@param outputs table<integer, rast.shader.Number> by the output's number, from 0
---@return rast.shader.Assembly
return function(graph, outputs)
  local self =
    setmetatable({ graph = graph, cell_count = 1, table_cell_count = 0, messages = "" }, Assembler)
  self.set_up, self.opening, self.body, self.constants, self.number_cells = {}, {}, {}, {}, {}
  self.inputs, self.uses, self.textures, self.by_direction, self.message_at = {}, {}, {}, {}, {}
  local numbers, wanted = {}, {}
  for number in pairs(outputs) do
    numbers[#numbers + 1] = number
  end
  table.sort(numbers)
  for i, number in ipairs(numbers) do
    wanted[i] = outputs[number]
  end
  local columns = lower(graph, wanted)
  local roots = table.move(graph.top.effects, 1, #graph.top.effects, 1, {})
  append(roots, columns)
  self:emit_sequence(schedule.sequences(graph.top, roots))
  for i, number in ipairs(numbers) do
    self:emit { CODES.output, number, columns[i] }
  end
  self:emit { CODES.stop }
  local column_count = self:assign_columns()
  local code, body = self:encode()
  local assembly = { code = code, body = body, column_count = column_count }
  for _, name in ipairs {
    "constants",
    "cell_count",
    "table_cell_count",
    "changes_cells",
    "messages",
    "inputs",
    "uses",
    "textures",
    "by_direction",
  } do
    assembly[name] = self[name]
  end
  return assembly
end
