-- Writes the instructions of a loop, for assemble.lua.
--
-- A round has a stage for each test, then one for the values that it hands to the next round. The
-- items that leave at a test take with them what the loop's keeps hold by then.
local core = require "rast.core"
local schedule = require "rast.shader.schedule"
local varies = require("rast.shader.graph").varies

local CODES = core.machine()
local ROUND_COST = 4

local function stage_roots(loop)
  local stages = { table.move(loop.effects, 1, #loop.effects, 1, {}) }
  for i, test in ipairs(loop.tests) do
    local roots = table.move(test.operands, 1, #test.operands, 1, {})
    for _, keep in ipairs(loop.keeps) do
      roots[#roots + 1] = keep[i]
    end
    stages[i + 1] = roots
  end
  local handed_on = {}
  for _, carried in ipairs(loop.carried) do
    handed_on[#handed_on + 1] = carried.next
  end
  stages[#stages + 1] = handed_on
  return table.unpack(stages)
end

-- The value from before the loop that `keep` has at every test that varies, if there is one.
local function steady_value(keep, loop)
  local steady = nil
  for i, test in ipairs(loop.tests) do
    if test.varying and steady and steady ~= keep[i] then return nil end
    if test.varying then steady = keep[i] end
  end
  return (type(steady) ~= "table" or steady.scope ~= loop) and steady or nil
end

local function emit_keep(assembler, keep, value)
  if not keep.varying then return assembler:emit_copy(keep, value) end
  local code = varies(value) and CODES.keep_column or CODES.keep_scalar
  assembler:emit { code, keep, assembler:operand(value) }
end

-- `held` has what each keep holds for the live items. At a test that does not vary they all leave
-- together, so nothing need be kept until they do.
local function emit_exit(assembler, loop, i, held, done)
  local test, stay = loop.tests[i], {}
  if not test.varying then assembler:emit_test(test[1], not test.wanted, stay, test) end
  for _, keep in ipairs(loop.keeps) do
    if held[keep] ~= keep[i] then emit_keep(assembler, keep, keep[i]) end
    if test.varying then held[keep] = keep[i] end
  end
  if test.varying then return assembler:emit_test(test[1], test.wanted, done, test) end
  assembler:emit { CODES.jump, done }
  assembler:emit { label = stay }
end

local function emit_repeat(assembler, node, top)
  local loop, cost, swaps = node.body, ROUND_COST, {}
  for _, carried in ipairs(loop.carried) do
    if carried.varying then
      table.move({ carried, carried.next }, 1, 2, #swaps + 1, swaps)
    elseif carried.stride then
      local cell = assembler:scalar(carried)
      assembler:emit { CODES["add:"], cell, cell, assembler:scalar(carried.stride), 0, 0 }
    else
      assembler:emit_copy(carried, carried.next)
    end
  end
  for _, inner in ipairs(loop.nodes) do
    cost = cost + schedule.cost(inner)
  end
  local message = assembler:message(node.message)
  assembler:emit { CODES["repeat"], top, cost, message, #swaps // 2, table.unpack(swaps) }
end

local function emit_rounds(assembler, node, done)
  local loop, top, held = node.body, {}, {}
  assembler:emit_tests(node.tests, done)
  for _, carried in ipairs(loop.carried) do
    assembler:emit_copy(carried, carried.first)
  end
  for _, keep in ipairs(loop.keeps) do
    held[keep] = steady_value(keep, loop)
    if held[keep] then emit_keep(assembler, keep, held[keep]) end
  end
  assembler:emit { label = top }
  for i, stage in ipairs { schedule.sequences(loop, stage_roots(loop)) } do
    assembler:emit_sequence(stage)
    if loop.tests[i - 1] then emit_exit(assembler, loop, i - 1, held, done) end
  end
  emit_repeat(assembler, node, top)
end

---@param node rast.shader.Node whose `op` is "loop"
return function(assembler, node)
  local loop = node.body
  assembler:emit { defines = loop.keeps }
  assembler:enclose(function(done) emit_rounds(assembler, node, done) end)
  for _, list in ipairs { loop.needs, loop.carried, loop.keeps } do
    assembler:emit { holds = list }
  end
end
