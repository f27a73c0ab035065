-- How a node changes from one pixel to the next, by the chain rule. Unlike differences between
-- neighbours, this holds at a triangle's edge and inside a branch.
local graphs = require "rast.shader.graph"
local slots = require "rast.shader.slots"

local ops, times = graphs.ops, graphs.ops.times

local function over(a, b) return a == 0 and 0 or a / b end

-- Each takes the node, its operands a and b, and their derivatives.
local RULES = {
  add = function(_, _, _, da, db) return da + db end,
  sub = function(_, _, _, da, db) return da - db end,
  mul = function(_, a, b, da, db) return times(da, b) + times(a, db) end,
  div = function(node, _, b, da, db) return over(da - times(node, db), b) end,
  mod = function(_, a, b, da, db) return db == 0 and da or da - (a // b) * db end,
  min = function(_, a, b, da, db) return ops.select(ops.less(b, a), db, da) end,
  max = function(_, a, b, da, db) return ops.select(ops.less(a, b), db, da) end,
  abs = function(_, a, _, da) return ops.select(ops.less(a, 0), -da, da) end,
  sqrt = function(node, _, _, da) return over(da, ops.max(node, 1e-18) * 2) end,
  sin = function(_, a, _, da) return times(da, ops.cos(a)) end,
  cos = function(_, a, _, da) return -times(da, ops.sin(a)) end,
  tan = function(node, _, _, da) return times(da, node * node + 1) end,
  asin = function(_, a, _, da) return over(da, ops.sqrt(1 - a * a)) end,
  acos = function(_, a, _, da) return -over(da, ops.sqrt(1 - a * a)) end,
  atan = function(_, a, b, da, db) return over(times(da, b) - times(a, db), a * a + b * b) end,
  exp = function(node, _, _, da) return times(da, node) end,
  log = function(_, a, _, da) return over(da, a) end,
  log2 = function(_, a, _, da) return over(da, a * math.log(2)) end,
  log10 = function(_, a, _, da) return over(da, a * math.log(10)) end,
  pow = function(node, a, b, da, db)
    return times(da, b * a ^ (b - 1)) + times(db, node * ops.log(a))
  end,
}

local derivative

-- What has no formula is evaluated again a pixel away.
local function stepped(node, count, axis)
  local fields = table.move(node, 1, #node, 1, { op = node.op })
  for i = 1, count do
    fields[i] = node[i] + derivative(node[i], axis)
  end
  return fields
end

local function of_sample(result, axis)
  local call = result[1]
  if not call.coordinates then return 0 end
  local moved = stepped(call, call.coordinates, axis)
  for _, name in ipairs { "results", "coordinates", "texture", "family", "given", "extra" } do
    moved[name] = call[name]
  end
  return call.graph:call(moved, call.family)[result.index] - result
end

local function of_input(node, axis)
  local slot = node.slot
  if slot == slots.pixel or slot == slots.pixel + 1 then
    return slot - slots.pixel + 1 == axis and 1 or 0
  end
  if slot == slots.front or slot >= slots.count then return 0 end
  return node.graph:input(slot + axis * slots.count)
end

-- The loop's body may not have been read to its end yet.
local function of_carried(node, axis)
  local graph, loop = node.graph, node.scope
  local slope = graph:carry(loop, derivative(node.first, axis))
  table.insert(graph.deferred, function()
    if node.next then slope.next = derivative(node.next, axis) end
  end)
  return slope
end

local function differentiate(node, axis)
  local op, a, b = node.op, node[1], node[2]
  if op == "input" then return of_input(node, axis) end
  if op == "carried" then return of_carried(node, axis) end
  if op == "keep" then return node.graph:reach(derivative(a, axis)) end
  if op == "result" then return of_sample(node, axis) end
  if op == "select" then return ops.select(a, derivative(b, axis), derivative(node[3], axis)) end
  if op:find "^noise" then return node.graph:share(stepped(node, #node, axis)) - node end
  if not RULES[op] then return 0 end -- it moves in steps
  return RULES[op](node, a, b, derivative(a, axis), b and derivative(b, axis))
end

---@param value rast.shader.Number
---@param axis 1|2 x or y
---@return rast.shader.Number
function derivative(value, axis)
  if type(value) == "number" or value.fixed then return 0 end
  value.slopes = value.slopes or {}
  value.slopes[axis] = value.slopes[axis]
    or value.graph:within(value.scope, differentiate, value, axis)
  return value.slopes[axis]
end

return derivative
