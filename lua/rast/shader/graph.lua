-- The numbers that a shader computes when it runs, as a graph of operations.
--
-- Wherever a node is taken a plain number works too, and Lua's arithmetic operators work on both.
-- Equal operations are one node. A node belongs to the innermost loop that changes one of its
-- operands, which lifts out of a loop whatever does not depend on it. Seen from outside its loop,
-- a node has the value of the last round that the item took part in.

---@class rast.shader.Node
---@field kind "node"
---@field op string
---@field id integer
---@field graph rast.shader.Graph
---@field scope rast.shader.Scope
---@field varying boolean it differs from item to item; in a loop this can still turn true
---@field fixed boolean it depends on constants and uniforms alone
---@field body table? the scope of a loop
---@field cell integer? where a scalar is kept
---@field slopes rast.shader.Number[]? its derivatives, by axis
---@field [integer] rast.shader.Number its operands

---@alias rast.shader.Number rast.shader.Node|number

---The whole program, or a loop in it.
---@class rast.shader.Scope
---@field parent rast.shader.Scope?
---@field depth integer
---@field effects rast.shader.Node[] loops and traps, which run even if nothing reads them

local Node = { kind = "node" }
Node.__index = Node

---@class rast.shader.Graph
---@field top rast.shader.Scope
---@field scope rast.shader.Scope where new nodes go
---@field shared table nodes by family and operands
---@field number_ids table<number|string, integer>
---@field give_up fun(message: string) raises for a limit
---@field deferred function[] to call once every loop has been read
local Graph = {}
Graph.__index = Graph

function Graph.new()
  local top = { depth = 0, effects = {} }
  local graph = { top = top, scope = top, size = 0, shared = {}, number_ids = {}, deferred = {} }
  graph.operations = 0 -- those that a batch would run
  return setmetatable(graph, Graph)
end

---Makes `fields` a node that is shared with no other.
function Graph:add(fields)
  self.size = self.size + 1
  if not fields.fixed then self.operations = self.operations + 1 end
  fields.id, fields.graph, fields.scope = self.size, self, fields.scope or self.scope
  return setmetatable(fields, Node)
end

local function encloses(outer, scope)
  while scope.depth > outer.depth do
    scope = scope.parent
  end
  return scope == outer
end

---The value as the current scope sees it.
function Graph:reach(value)
  if type(value) == "number" then return value end
  while value.scope ~= self.scope and not encloses(value.scope, self.scope) do
    local loop = value.scope
    value.kept = value.kept
      or self:add { op = "keep", value, scope = loop.parent, loop = loop, varying = value.varying }
    value = value.kept
  end
  return value
end

function Graph:identify(value)
  if type(value) ~= "number" then return value.id end
  local key = value ~= value and "nan" or value
  if not self.number_ids[key] then
    self.size = self.size + 1
    self.number_ids[key] = self.size
  end
  return self.number_ids[key]
end

---Returns the one node for an operation, whose operands are the list part of `fields`. `family`
---tells apart operations of one name that have other fields.
function Graph:share(fields, family)
  local key = 0 ---@type integer|string
  local scope, varying, fixed = self.top, fields.varying or false, not fields.varying
  for i = 1, #fields do
    local operand = fields[i]
    local id
    if type(operand) == "number" then
      id = self:identify(operand)
    else
      if operand.scope ~= self.scope then operand = self:reach(operand) end
      if operand.scope.depth > scope.depth then scope = operand.scope end
      fields[i], id = operand, operand.id
      varying, fixed = varying or operand.varying, fixed and operand.fixed
    end
    key = i <= 3 and key << 21 | id or key .. "," .. id
  end
  family = family or fields.op
  local known = self.shared[family] or {}
  self.shared[family] = known
  if not known[key] then
    fields.scope, fields.varying, fields.fixed = scope, varying, fixed
    known[key] = self:add(fields)
  end
  return known[key]
end

---The batch's input column of that number, from 0.
function Graph:input(slot)
  local fields = { op = "input", slot = slot, varying = true }
  return self:share(fields, slot)
end

---The results of an instruction that has several. `fields.results` says how many.
function Graph:call(fields, family)
  fields.varying = true
  local call, results = self:share(fields, family), {}
  for i = 1, call.results do
    results[i] = self:result(call, i)
  end
  return results
end

function Graph:result(call, index)
  return self:share({ op = "result", call, index = index }, "result" .. index)
end

---A value that `loop` carries from round to round. Its `next` is set once the body is known.
function Graph:carry(loop, first)
  local varying = type(first) ~= "number" and first.varying
  return self:add { op = "carried", scope = loop, first = first, varying = varying }
end

---Calls `build` as if from inside `scope`, which may be finished.
function Graph:within(scope, build, ...)
  local current = self.scope
  self.scope = scope
  local result = build(...)
  self.scope = current
  return result
end

local function is_node(value) return type(value) == "table" end
local function is_fixed(value) return type(value) == "number" or value.fixed end
local function varies(value) return type(value) == "table" and value.varying end

-- A "v" for each operand that varies, and an "s" for each other one.
local function kinds_of(operands)
  local kinds = ""
  for i = 1, #operands do
    kinds = kinds .. (varies(operands[i]) and "v" or "s")
  end
  return kinds
end

-- The other fields are named so that the table is made at its final size, which saves much time.
local function apply(op, ...)
  local fields = {
    op = op,
    id = 0,
    graph = false,
    scope = false,
    varying = false,
    fixed = false,
    uses = 0,
    code = false,
    name = false,
    ...,
  }
  for i = 1, #fields do
    if is_node(fields[i]) then return fields[i].graph:share(fields) end
  end
end

-- Whether `a` is `op` of a varying node and a fixed one, which can absorb another fixed one.
local function ends_fixed(a, op) return a.op == op and not a.fixed and is_fixed(a[2]) end

-- Sums and products keep a fixed operand on the right.
function Node.__add(a, b)
  if not is_node(a) or is_fixed(a) and not is_fixed(b) then
    a, b = b, a
  end
  if b == 0 then return a end
  if is_fixed(b) and ends_fixed(a, "add") then return a[1] + (a[2] + b) end
  return apply("add", a, b)
end

function Node.__mul(a, b)
  if not is_node(a) or is_fixed(a) and not is_fixed(b) then
    a, b = b, a
  end
  if b == 1 then return a end
  if b == -1 and ends_fixed(a, "mul") then return a[1] * -a[2] end
  return apply("mul", a, b)
end

function Node.__unm(a) return a * -1 end

function Node.__sub(a, b)
  if not is_node(b) or b.fixed and not is_fixed(a) or ends_fixed(b, "mul") then return a + -b end
  return apply("sub", a, b)
end

-- Only a power of two has an exact reciprocal, and floor(x / 3) must not slip.
function Node.__div(a, b)
  local exponent = not is_node(b) and math.log(math.abs(b), 2) // 1
  if exponent and math.abs(exponent) < 100 and math.abs(b) == 2 ^ exponent then
    return a * (1 / b)
  end
  return apply("div", a, b)
end

function Node.__idiv(a, b) return apply("floor", a / b) end

function Node.__mod(a, b)
  if b == 1 then return a - apply("floor", a) end
  return apply("mod", a, b)
end

local function whole_power(a, exponent)
  if exponent == 1 then return a end
  local half = whole_power(a, exponent // 2)
  return exponent % 2 == 0 and half * half or half * half * a
end

function Node.__pow(a, b)
  if b == 0.5 then return apply("sqrt", a) end
  local whole = not is_node(b) and not a.fixed and math.tointeger(b)
  if not whole or whole == 0 or math.abs(whole) > 64 then return apply("pow", a, b) end
  return whole > 0 and whole_power(a, whole) or 1 / whole_power(a, -whole)
end

---Operations by the name of their instruction. Each computes at once if no operand is a node.
local ops = {}

local function truth(holds) return holds and 1 or 0 end

for name, compute in pairs {
  abs = math.abs,
  floor = math.floor,
  sqrt = math.sqrt,
  sin = math.sin,
  cos = math.cos,
  tan = math.tan,
  asin = math.asin,
  acos = math.acos,
  atan = math.atan,
  exp = math.exp,
  log = math.log,
  log2 = function(a) return math.log(a, 2) end,
  log10 = function(a) return math.log(a, 10) end,
  min = math.min,
  max = math.max,
  less = function(a, b) return truth(a < b) end,
  less_equal = function(a, b) return truth(a <= b) end,
  equal = function(a, b) return truth(a == b) end,
} do
  ops[name] = function(...) return apply(name, ...) or compute(...) end
end

---`a` where `mask` is 1 and `b` where it is 0.
function ops.select(mask, a, b)
  if not is_node(mask) then return mask ~= 0 and a or b end
  if rawequal(a, b) then return a end
  if a == 1 and b == 0 then return mask end
  return apply("select", mask, a, b)
end

---A product that is 0 whenever a factor is known to be, for the zeros of matrices and derivatives.
function ops.times(a, b) return (a == 0 or b == 0) and 0.0 or a * b end

return {
  new = Graph.new,
  ops = ops,
  apply = apply,
  is_fixed = is_fixed,
  kinds_of = kinds_of,
  varies = varies,
}
