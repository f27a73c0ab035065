-- Chooses the instruction for a node that varies: the largest pattern that has a form for its
-- operands.
local core = require "rast.core"
local varies = require("rast.shader.graph").varies

local CODES = core.machine()

-- The largest come first. A letter is an operand, the same node wherever it recurs.
local PATTERNS = [[
  while_squares_less     test(less(add(mul(a,a),mul(b,b)),c))
  while_less             test(less(a,b))
  while_less_equal       test(less_equal(a,b))
  while_true             test(a)
  length3                sqrt(add(add(mul(a,a),mul(b,b)),mul(c,c)))
  length2                sqrt(add(mul(a,a),mul(b,b)))
  squares3               add(add(mul(a,a),mul(b,b)),mul(c,c))
  dot3                   add(add(mul(a,b),mul(c,d)),mul(e,f))
  square_difference_add  add(sub(mul(a,a),mul(b,b)),c)
  dot2_add               add(add(mul(a,b),mul(c,d)),e)
  squares2               add(mul(a,a),mul(b,b))
  dot2                   add(mul(a,b),mul(c,d))
  mul_mul_add            add(mul(mul(a,b),c),d)
  mul_add                add(mul(a,b),c)
  abs_add                add(abs(a),b)
  fract                  sub(a,floor(a))
  cross                  sub(mul(a,b),mul(c,d))
  mul_sub                sub(mul(a,b),c)
  sub_mul                sub(c,mul(a,b))
  mul_mul                mul(mul(a,b),c)
  add_mul                mul(add(a,b),c)
  clamp                  min(max(a,b),c)
  sin_mul_add            sin(add(mul(a,b),c))
  sin_add                sin(add(a,b))
  cos_mul_add            cos(add(mul(a,b),c))
  cos_add                cos(add(a,b))
]]

local COMMUTES = { add = true, mul = true, equal = true }

-- Returns a tree whose leaves are operand numbers, and where the text goes on.
local function parse(text, at)
  local name, after = text:match("^([%l_]+)()", at)
  if text:sub(after, after) ~= "(" then return name:byte() - ("a"):byte() + 1, after end
  local tree = { op = name }
  repeat
    tree[#tree + 1], after = parse(text, after + 1)
  until text:sub(after, after) == ")"
  return tree, after + 1
end

local patterns_by_op = {}
for name, text in PATTERNS:gmatch "(%S+) +(%S+)" do
  local tree = parse(text, 1)
  patterns_by_op[tree.op] = patterns_by_op[tree.op] or {}
  table.insert(patterns_by_op[tree.op], { name = name, tree = tree })
end

-- Each instruction's operand kinds, those with the most scalars first.
local forms = {}
for key in pairs(CODES) do
  local name, kinds = key:match "^(.+):(.+)$"
  if name then
    forms[name] = forms[name] or {}
    table.insert(forms[name], kinds)
  end
end
for _, list in pairs(forms) do
  table.sort(list, function(a, b)
    local more = select(2, a:gsub("s", "")) - select(2, b:gsub("s", ""))
    return more > 0 or more == 0 and a < b
  end)
end

local function kinds_of(operands)
  local kinds = ""
  for i = 1, #operands do
    kinds = kinds .. (varies(operands[i]) and "v" or "s")
  end
  return kinds
end

-- A shared node must have one value, and a fused product is not rounded. Only squares, where that
-- does no harm, are computed again.
local function may_absorb(root, node, op)
  if not varies(node) or node.op ~= op or node.scope ~= root.scope then return false end
  return node.uses == 1 or op == "mul" and node[1] == node[2] and node.summed == node.uses
end

-- Matches the pairs of tree and node in the linked list `goal`, then asks `accept`.
local function match(root, goal, operands, accept)
  if not goal then return accept(operands) end
  local tree, node, rest = goal[1], goal[2], goal[3]
  if type(tree) == "number" then
    if operands[tree] then return operands[tree] == node and match(root, rest, operands, accept) end
    operands[tree] = node
    local code = match(root, rest, operands, accept)
    if not code then operands[tree] = nil end
    return code
  end
  if node ~= root and not may_absorb(root, node, tree.op) then return nil end
  if #tree == 1 then return match(root, { tree[1], node[1], rest }, operands, accept) end
  return match(root, { tree[1], node[1], { tree[2], node[2], rest } }, operands, accept)
    or COMMUTES[tree.op]
      and match(root, { tree[1], node[2], { tree[2], node[1], rest } }, operands, accept)
end

-- Rules out most patterns without allocating.
local function is_plausible(node, tree)
  for i = 1, #tree do
    local op = type(tree[i]) == "table" and tree[i].op
    if op and not may_absorb(node, node[1], op) and not may_absorb(node, node[2], op) then return false end
  end
  return true
end

local function fuse(node)
  for _, pattern in ipairs(patterns_by_op[node.op] or {}) do
    if is_plausible(node, pattern.tree) then
      local operands = {}
      local function accept() return CODES[pattern.name .. ":" .. kinds_of(operands)] end
      local code = match(node, { pattern.tree, node }, operands, accept)
      if code then return code, operands, pattern.name end
    end
  end
end

local function fits(kinds, operands)
  for i = 1, #operands do
    if kinds:sub(i, i) == "s" and varies(operands[i]) then return false end
  end
  return true
end

---@param node rast.shader.Node with its `uses` counted
---@param spread fun(scalar: rast.shader.Number): rast.shader.Node makes a column
---@return integer code
---@return rast.shader.Number[] operands
---@return string name
return function(node, spread)
  local code, operands, name = fuse(node)
  if code then return code, operands, name end
  operands = table.move(node, 1, #node, 1, {})
  if COMMUTES[node.op] and not varies(node[1]) then operands = { node[2], node[1] } end
  for _, kinds in ipairs(forms[node.op]) do
    if fits(kinds, operands) then
      for i = 1, #operands do
        if kinds:sub(i, i) == "v" then operands[i] = spread(operands[i]) end
      end
      return CODES[node.op .. ":" .. kinds], operands, node.op
    end
  end
  error("no instruction for " .. node.op)
end
