-- One compilation: which items the code being read applies to, the tables it has made, and errors.
--
-- Both sides of a branch are read, one after the other, so a store changes a table only for the
-- items that are `active`. A Lua error that only some items would meet becomes a trap, which
-- raises when the shader runs and one of them gets there.
local graphs = require "rast.shader.graph"
local logic = require "rast.shader.logic"
local values = require "rast.shader.values"

local both, either, simplify = logic.both, logic.either, logic.simplify

local MAX_NESTING = 150 -- of protected calls: Lua allows 200

---@class rast.shader.Context
---@field graph rast.shader.Graph
---@field outside rast.shader.Outside
---@field active rast.shader.Condition the items that the current step is for
---@field guarded rast.shader.Condition the items that an error raised now is charged to
---@field looping rast.shader.Condition the items that entered the innermost loop that was kept
---@field frame table? the call being read
---@field last_frame table? the one that returned last
---@field journal table[] every store, to undo it
---@field missing string? the last name that was read as nil
---@field missing_at string? where that was
---@field enter function reads a call to a closure
---@field refuse_function function raises for an unknown C function
---@field unrolled_for_index boolean? whether `frugal` would change anything
---@field frugal boolean whether to keep loops that would run faster written out
local Context = {}
Context.__index = Context

---Why the compiler stopped: "error" is Lua's own, "refusal" is something that shaders cannot do,
---"limit" is a size, and "unroll" asks that `loop` be written out.
---@class rast.shader.Problem
---@field cause "error"|"refusal"|"limit"|"unroll"
---@field message string
local Problem = { __tostring = function(problem) return problem.message end }

function Context.is_problem(value) return getmetatable(value) == Problem end

function Context.new()
  local context = { graph = graphs.new(), active = true, guarded = true, looping = true }
  context.journal, context.objects, context.nesting, context.steps = {}, 0, 0, 0
  function context.graph.give_up(message) context:give_up(message) end
  return setmetatable(context, Context)
end

---The user's file and line, `level` calls up, as the start of a message.
function Context:where(level)
  local frame = self.frame or self.last_frame
  for _ = 2, level or 1 do
    frame = frame and frame.caller
  end
  while frame and frame.closure.internal do
    frame = frame.caller
  end
  if not frame then return "" end
  return ("%s:%s: "):format(frame.prototype.file, frame.prototype.dump.lines[frame.pc] or "?")
end

function Context.raise(cause, message, loop)
  error(setmetatable({ cause = cause, message = message, loop = loop }, Problem))
end

---Raises what Lua itself would.
function Context:fail(format, ...) Context.raise("error", self:where() .. format:format(...)) end

---Raises for something that Lua can do and a shader cannot.
function Context:refuse(text, ...) Context.raise("refusal", self:where() .. text:format(...)) end

---Raises for a limit that no other way of compiling a loop would get round.
function Context:give_up(format, ...) Context.raise("limit", self:where() .. format:format(...)) end

---"a nil value (field 'x')"
function Context:a_value(value)
  local missing = value == nil and self.missing_at == self:where() and self.missing
  return ("a %s value%s"):format(values.describe(value), missing and " (" .. missing .. ")" or "")
end

---Like pcall, but it catches only Problems, and restores the context after one.
function Context:protect(fn, ...)
  if self.nesting == MAX_NESTING then
    self:refuse "calls nest too deeply: give the recursion a known depth, or use a loop"
  end
  local frame, active, guarded, looping = self.frame, self.active, self.guarded, self.looping
  local nesting, scope = self.nesting, self.graph.scope
  self.nesting = nesting + 1
  local outcome = table.pack(pcall(fn, ...))
  self.nesting = nesting
  if outcome[1] then return outcome end
  if not Context.is_problem(outcome[2]) then error(outcome[2], 0) end
  self.frame, self.active, self.guarded, self.looping = frame, active, guarded, looping
  self.graph.scope = scope
  return nil, outcome[2]
end

function Context:trap(condition, message)
  local graph = self.graph
  local tests = logic.tests(graph, simplify(condition, self.looping))
  table.insert(graph.scope.effects, graph:add { op = "trap", tests = tests, message = message })
end

---Calls `fn` for some of the active items. Returns its results, packed from index 2; or, having set
---a trap, nil and the Lua error.
function Context:attempt(condition, fn, ...)
  local active, guarded = self.active, self.guarded
  self.active, self.guarded = condition, condition
  local outcome, problem = self:protect(fn, ...)
  self.active, self.guarded = active, guarded
  if not problem then return outcome end
  if problem.cause ~= "error" then error(problem) end
  self:trap(condition, problem.message)
  return nil, problem
end

local function merge_results(condition, a, b)
  a.n = math.max(a.n, b.n)
  for i = 2, a.n do
    a[i] = values.merge(condition, a[i], b[i])
  end
end

local function split_at(self, fn, arguments, position)
  local merged, covered, first_problem = nil, false, nil
  for _, option in ipairs(arguments[position]) do
    local where = both(self.active, option.where)
    if where then
      arguments[position] = option.value
      local results, problem =
        self:attempt(where, self.split, self, fn, table.unpack(arguments, 1, arguments.n))
      first_problem = first_problem or problem
      if results then
        covered = either(covered, where)
        if merged then merge_results(simplify(where, covered), results, merged) end
        merged = results
      end
    end
  end
  if not merged then error(first_problem) end
  return table.unpack(merged, 2, merged.n)
end

---Calls `fn(context, ...)` once for each alternative of any argument that is a choice, and merges
---the results.
function Context:split(fn, ...)
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if type(value) == "table" and value.kind == "choice" then
      return split_at(self, fn, table.pack(...), i)
    end
  end
  return fn(self, ...)
end

---A table or a box, which exists for the items of `born`.
function Context:new_object(kind, born)
  self.objects = self.objects + 1
  born = born or self.active
  return { kind = kind, fields = {}, keys = {}, places = {}, born = born, serial = self.objects }
end

---Sets a field for every item, in a way that `rewind` can undo.
function Context:overwrite(object, key, value)
  if not object.places[key] then
    table.insert(object.keys, key)
    object.places[key] = #object.keys
  end
  table.insert(self.journal, { object = object, key = key, old = object.fields[key] })
  object.fields[key] = value
end

---Sets a field for the items of `condition`, by default the active ones.
function Context:store(object, key, value, condition)
  if object.frozen then
    self:refuse "a table that two variables carry around a loop cannot be changed: make a new one"
  end
  local where = simplify(condition or self.active, both(object.born, self.looping))
  self:overwrite(object, key, values.merge(where, value, object.fields[key]))
end

function Context:mark()
  return { journal = #self.journal, objects = self.objects, effects = #self.graph.scope.effects }
end

---Undoes the stores, loops and traps since `mark`.
function Context:rewind(mark)
  local journal, effects = self.journal, self.graph.scope.effects
  for i = #journal, mark.journal + 1, -1 do
    local entry = table.remove(journal, i)
    entry.object.fields[entry.key] = entry.old
  end
  for i = #effects, mark.effects + 1, -1 do
    effects[i] = nil
  end
end

return Context
