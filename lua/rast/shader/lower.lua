-- From the graph to instructions: finds the nodes that matter, which of them vary, and the
-- instruction for each. It leaves on each node its `code` and `operands`, and on each scope its
-- `nodes`, `carried` values, `keeps`, and the `needs` that it reads from its parent.
local core = require "rast.core"
local fusion = require "rast.shader.fusion"
local varies = require("rast.shader.graph").varies

local CODES = core.machine()

local function is_live_node(value) return type(value) == "table" and not value.fixed end

local function each_in(list, visit, user)
  for i = 1, #list do
    visit(list[i], user)
  end
end

-- The value without the selects that the `known` masks decide. Results are added to those.
local function assuming(value, known)
  if not is_live_node(value) then return value end
  if not known[value] and value.op == "select" then
    local mask, a, b =
      assuming(value[1], known), assuming(value[2], known), assuming(value[3], known)
    known[value] = (mask == 1 or a == b) and a or mask == 0 and b or value
  end
  return known[value] or value
end

-- Gives a keep one operand for each test of its loop: the value for the items that leave there.
local function split_by_exit(keep)
  local value, tests = table.remove(keep), keep.loop.tests
  for exit = 1, #tests do
    local known = {}
    for i = 1, exit do
      known[tests[i][1]] = tests[i].wanted == (i < exit) and 1 or 0
    end
    keep[exit] = assuming(value, known)
  end
end

-- Counts the uses of every node that the outputs and effects depend on, and lists them.
local function count_uses(graph, outputs)
  local nodes = {}
  local function visit(node, user)
    if not is_live_node(node) then return end
    if user and (user.op == "add" or user.op == "sub") then node.summed = (node.summed or 0) + 1 end
    node.uses = (node.uses or 0) + 1
    if node.uses > 1 then return end
    if node.op == "keep" then split_by_exit(node) end
    each_in(node, visit, node)
    if node.op == "carried" then each_in({ node.first, node.next }, visit, node) end
    if node.tests then each_in(node.tests, visit) end
    if node.body then
      each_in(node.body.effects, visit)
      each_in(node.body.tests, visit)
    end
    nodes[#nodes + 1] = node
  end
  each_in(graph.top.effects, visit)
  each_in(outputs, visit)
  return nodes
end

local function any_varies(list)
  for i = 1, #list do
    if varies(list[i]) then return true end
  end
  return false
end

local function turns_varying(node)
  if node.op == "carried" then return varies(node.first) or varies(node.next) end
  -- Items that leave in different rounds keep different values.
  return any_varies(node) or node.op == "keep" and any_varies(node.loop.tests)
end

local function spread_variation(nodes)
  repeat
    local changed = false
    for _, node in ipairs(nodes) do
      if not node.varying and turns_varying(node) then
        node.varying, changed = true, true
      end
    end
  until not changed
end

local Lowering = {}
Lowering.__index = Lowering

-- A column with the scalar in every item.
function Lowering:spread(value)
  if varies(value) then return value end
  local graph = self.graph
  local key = graph:identify(value)
  if not self.columns[key] then
    local scope = is_live_node(value) and value.scope or graph.top
    local op = is_live_node(value) and "copy" or "attach"
    self.columns[key] = graph:add { op = op, value, scope = scope, varying = true }
  end
  return self.columns[key]
end

local function prepare(scope)
  if scope.nodes then return scope end
  scope.nodes, scope.carried, scope.keeps, scope.needs, scope.needed = {}, {}, {}, {}, {}
  return scope
end

-- Notes that `scope` reads `value`.
function Lowering:use(value, scope)
  if not is_live_node(value) then return end
  self:visit(value)
  if value.scope == scope then return end
  while scope.parent ~= value.scope do
    scope = scope.parent
  end
  if not prepare(scope).needed[value] then table.insert(scope.needs, value) end
  scope.needed[value] = true
end

function Lowering:use_all(list, scope)
  for i = 1, #list do
    self:use(list[i], scope)
  end
end

-- A scalar that only has a fixed amount added can be changed in place.
local function is_counter(node)
  local sum = node.next
  if node.varying or not is_live_node(sum) then return false end
  return sum.op == "add" and sum[1] == node and not is_live_node(sum[2])
end

-- A round ends by swapping columns, so each next value needs a column of its own in the loop.
function Lowering:carry(node)
  local loop, next_value = node.scope, node.next
  table.insert(prepare(loop).carried, node)
  if is_counter(node) then
    node.stride, node.next = next_value[2], nil
    return self:use(node.first, loop)
  end
  local is_own = is_live_node(next_value)
    and next_value.scope == loop
    and next_value.op ~= "carried"
    and next_value.varying == node.varying
    and not next_value.handed_on
  if not is_own then
    next_value = self.graph:add { op = "copy", next_value, scope = loop, varying = node.varying }
  end
  node.next, next_value.handed_on = next_value, true
  self:use_all({ node.first, next_value }, loop)
end

function Lowering:choose(node)
  local op = node.op
  if op == "result" or op == "input" or op == "attach" or op == "lookup" or node.tests then
    node.operands = node
  elseif node.results then
    node.operands = {}
    for i, operand in ipairs(node) do
      node.operands[i] = op == "arrive" and operand or self:spread(operand)
    end
  elseif node.varying then
    node.code, node.operands, node.name = fusion(node, self.spreader)
  elseif op == "test" then
    local comparison = CODES["while_scalar_" .. node[1].op]
    node.code, node.operands = comparison, comparison and node[1] or node
  else
    node.code, node.operands = CODES[op .. ":"], node
  end
end

function Lowering:visit(node)
  if node.lowered then return end
  node.lowered = true
  if node.op == "carried" then return self:carry(node) end
  if node.op == "keep" then
    table.insert(prepare(node.loop).keeps, node)
    node.operands = { node.loop.node }
    self:use_all(node, node.loop)
  else
    self:choose(node)
    self:use_all(node.operands, node.scope)
  end
  if node.tests then self:use_all(node.tests, node.scope) end
  if node.body then
    self:use_all(prepare(node.body).effects, node.body)
    self:use_all(node.body.tests, node.body)
  end
  if node.op ~= "test" then table.insert(prepare(node.scope).nodes, node) end
end

---@param graph rast.shader.Graph
---@param outputs rast.shader.Number[]
---@return rast.shader.Node[] columns one for each output
return function(graph, outputs)
  for _, finish in ipairs(graph.deferred) do
    finish()
  end
  local columns = {}
  for i, output in ipairs(outputs) do
    columns[i] = graph:reach(output)
  end
  spread_variation(count_uses(graph, columns))
  local lowering = setmetatable({ graph = graph, columns = {} }, Lowering)
  function lowering.spreader(value) return lowering:spread(value) end
  for i, output in ipairs(columns) do
    columns[i] = lowering:spread(output)
  end
  lowering:use_all(prepare(graph.top).effects, graph.top)
  lowering:use_all(columns, graph.top)
  return columns
end
