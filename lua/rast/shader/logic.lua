-- Conditions on the items of a batch, as binary decision diagrams (Bryant, 1986).
--
-- A condition is true, false, or a decision on one comparison with a condition for each outcome.
-- Equal conditions are the same table, so the two sides of an `if` join into exactly the condition
-- before it, and a branch that no item can take is seen to be false. Later comparisons are nearer
-- the root, so narrowing a condition adds one decision.
local ops = require("rast.shader.graph").ops

---@class rast.shader.Decision
---@field test rast.shader.Node 1 or 0
---@field yes rast.shader.Condition
---@field no rast.shader.Condition
---@field id integer
---@field mask rast.shader.Number? the same as 1 or 0

---@alias rast.shader.Condition rast.shader.Decision|boolean

local MAX_DECISIONS = 150000
local TOO_MANY = "the shader's branches combine in too many ways: keep a running result in a number"

local logic = {}

local function id_of(a) return a == true and 1 or a and a.id or 0 end

local function decide(test, yes, no)
  if yes == no then return yes end
  local decisions, key = test.decisions or {}, id_of(yes) << 32 | id_of(no)
  test.decisions = decisions
  if not decisions[key] then
    local graph = test.graph
    graph.decisions = (graph.decisions or 1) + 1
    if graph.decisions > MAX_DECISIONS then graph.give_up(TOO_MANY) end
    decisions[key] = { test = test, yes = yes, no = no, id = graph.decisions }
  end
  return decisions[key]
end

local function outcomes(condition, test)
  if condition.test == test then return condition.yes, condition.no end
  return condition, condition
end

---@param mask rast.shader.Number 1 or 0
---@return rast.shader.Condition
function logic.holds(mask)
  if type(mask) == "number" then return mask ~= 0 end
  return decide(mask, true, false)
end

local function negate(a)
  if type(a) == "boolean" then return not a end
  if not a.opposite then
    a.opposite = decide(a.test, negate(a.yes), negate(a.no))
    a.opposite.opposite = a
  end
  return a.opposite
end

local function both(a, b)
  if a == true or a == b then return b end
  if b == true then return a end
  if not a or not b or a.opposite == b then return false end
  if a.test.id < b.test.id then
    a, b = b, a
  end
  if a[b] == nil then
    local yes, no = outcomes(b, a.test)
    a[b] = decide(a.test, both(a.yes, yes), both(a.no, no))
  end
  return a[b]
end

local function either(a, b) return negate(both(negate(a), negate(b))) end

-- Coudert and Madre's `restrict`.
local function simplify(a, given)
  if type(a) == "boolean" or type(given) == "boolean" then return a end
  if a == given then return true end
  local known = a[given.id]
  if known ~= nil then return known end
  local yes, no = outcomes(given, a.test)
  if given.test.id > a.test.id then
    known = simplify(a, either(given.yes, given.no))
  elseif not yes then
    known = simplify(a.no, no)
  elseif not no then
    known = simplify(a.yes, yes)
  else
    known = decide(a.test, simplify(a.yes, yes), simplify(a.no, no))
  end
  a[given.id] = known
  return known
end

logic.negate, logic.both, logic.either = negate, both, either

---A condition, usually smaller, that agrees with the first wherever the second holds.
logic.simplify = simplify

---@param condition rast.shader.Condition
---@return rast.shader.Number mask 1 or 0
local function mask_of(condition)
  if type(condition) == "boolean" then return condition and 1 or 0 end
  condition.mask = condition.mask
    or ops.select(condition.test, mask_of(condition.yes), mask_of(condition.no))
  return condition.mask
end

logic.mask = mask_of

---The number `a` where the condition holds, and `b` elsewhere.
function logic.select(condition, a, b)
  if type(condition) == "table" and condition.yes == false and condition.no == true then
    return ops.select(condition.test, b, a)
  end
  return ops.select(mask_of(condition), a, b)
end

---The condition, which is not false, as "test" nodes that an item must all pass.
---@param graph rast.shader.Graph
---@return rast.shader.Node[]
function logic.tests(graph, condition)
  local tests = {}
  while condition ~= true do
    local mask, wanted, rest = condition.test, not condition.no, condition.yes or condition.no
    if condition.yes and condition.no then
      mask, wanted, rest = mask_of(condition), true, true
    end
    table.insert(tests, 1, graph:add { op = "test", graph:reach(mask), wanted = wanted })
    condition = rest
  end
  return tests
end

return logic
