-- Chooses the instruction for a node that varies: the largest pattern that has a form for its
-- operands.
local core = require "rast.core"
local graphs = require "rast.shader.graph"

local kinds_of, varies = graphs.kinds_of, graphs.varies

local CODES = core.machine()

-- The largest come first. A letter is an operand, the same node wherever it recurs. shift(a,b) is a
-- plus a scalar, which may be absent and is then 0.
local PATTERNS = [[
  squares_less  test(less(add(square(a),square(b)),c))
  squares_greater  test(less(c,add(square(a),square(b))))
  less  test(less(a,b))
  less_equal  test(less_equal(a,b))
  nonzero  test(a)
  outside3  shift(sqrt(add(add(square(max(a,0)),square(max(b,0))),square(max(c,0)))),d)
  distance3  shift(sqrt(add(add(square(shift(a,b)),square(shift(c,d))),square(shift(e,f)))),g)
  distance2  shift(sqrt(add(square(shift(a,b)),square(shift(c,d)))),e)
  squares3  add(add(square(a),square(b)),square(c))
  dot3  shift(add(add(mul(a,b),mul(c,d)),mul(e,f)),g)
  square_difference_add  add(sub(square(a),square(b)),c)
  dot2_add  add(add(mul(a,b),mul(c,d)),e)
  squares2  add(square(a),square(b))
  dot2  add(mul(a,b),mul(c,d))
  mul_mul_add  add(mul(mul(a,b),c),d)
  mul_add  add(mul(a,b),c)
  abs_add  add(abs(shift(a,b)),c)
  fract  sub(a,floor(a))
  cross  sub(mul(a,b),mul(c,d))
  mul_sub  sub(mul(a,b),c)
  sub_mul  sub(c,mul(a,b))
  ease  mul(square(a),add(mul(a,-2),3))
  mul_mul  mul(mul(a,b),c)
  add_mul  mul(add(a,b),c)
  over_at_least  div(a,max(b,c))
  ramp  min(max(d,mul(shift(a,b),c)),e)
  mul_add_clamp  min(max(d,add(mul(a,b),c)),e)
  clamp  min(max(b,a),c)
  min3  min(min(a,b),c)
  min_add  min(a,add(b,c))
  overlap  max(sub(c,abs(sub(a,b))),d)
  max3  max(max(a,b),c)
  max_mul  max(a,mul(b,c))
  add_max  max(add(a,b),c)
  floor_mul_add  floor(shift(mul(a,b),c))
  sin_mul_add  sin(add(mul(a,b),c))
  sin_add  sin(add(a,b))
  cos_mul_add  cos(add(mul(a,b),c))
  cos_add  cos(add(a,b))
]]

local COMMUTES = { add = true, mul = true, equal = true }

-- Returns a tree whose leaves are operand numbers and constants, and where the text goes on.
local function parse(text, at)
  local name, after = text:match("^([%w_-]+)()", at)
  if tonumber(name) then return { constant = tonumber(name) }, after end
  if text:sub(after, after) ~= "(" then return name:byte() - ("a"):byte() + 1, after end
  local tree = { op = name }
  repeat
    tree[#tree + 1], after = parse(text, after + 1)
  until text:sub(after, after) == ")"
  return tree, after + 1
end

local patterns_by_op = {}

local function file_under(op, pattern)
  patterns_by_op[op] = patterns_by_op[op] or {}
  table.insert(patterns_by_op[op], pattern)
end

for name, text in PATTERNS:gmatch "(%S+) +(%S+)" do
  local tree = parse(text, 1)
  local pattern, inner = { name = name, tree = tree }, tree.op == "shift" and tree[1].op
  file_under(inner or tree.op, pattern)
  if inner and inner ~= "add" then file_under("add", pattern) end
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

-- The search under way: the node to be computed, the pattern's name, and the operands so far.
local root, name_tried, bound

-- A shared node must have one value, and a fused product is not rounded. Only squares, where that
-- does no harm, are computed again. `uses` is how often the pattern itself reads the node.
local function may_absorb(node, op, uses)
  if type(node) ~= "table" or node.op ~= op then return false end
  if node == root then return true end
  if not node.varying or node.scope ~= root.scope then return false end
  return node.uses == uses or op == "mul" and node[1] == node[2] and node.summed == node.uses
end

local match

-- Goes on with a linked list of what remains to be matched. Returns the instruction's number.
local function match_rest(rest)
  if rest then return match(rest[1], rest[2], rest[3], 1) end
  return CODES[(root.op == "test" and "while_" or "") .. name_tried .. ":" .. kinds_of(bound)]
end

local function bind(operand, node, rest)
  if bound[operand] then return bound[operand] == node and match_rest(rest) end
  bound[operand] = node
  local code = match_rest(rest)
  if not code then bound[operand] = nil end
  return code
end

local function match_shift(tree, node, rest, uses)
  return may_absorb(node, "add", uses)
      and not varies(node[2])
      and match(tree[1], node[1], { tree[2], node[2], rest }, 1)
    or match(tree[1], node, { tree[2], 0, rest }, uses)
end

function match(tree, node, rest, uses)
  if type(tree) == "number" then return bind(tree, node, rest) end
  local op = tree.op
  if not op then return node == tree.constant and match_rest(rest) end
  if op == "shift" then return match_shift(tree, node, rest, uses) end
  if not may_absorb(node, op == "square" and "mul" or op, uses) then return false end
  if op == "square" then return node[1] == node[2] and match(tree[1], node[1], rest, 2) end
  if #tree == 1 then return match(tree[1], node[1], rest, 1) end
  return match(tree[1], node[1], { tree[2], node[2], rest }, 1)
    or COMMUTES[op] and match(tree[1], node[2], { tree[2], node[1], rest }, 1)
end

-- Most nodes have no operand to absorb, and this rules them out quickly.
local function has_private_operand(node)
  for i = 1, #node do
    if varies(node[i]) and may_absorb(node[i], node[i].op, 1) then return true end
  end
  return node.op == "test"
end

local function fuse(node)
  local patterns, code = patterns_by_op[node.op], nil
  root, bound = node, {}
  for i = 1, patterns and has_private_operand(node) and #patterns or 0 do
    name_tried = patterns[i].name
    code = match(patterns[i].tree, node, nil, 1)
    if code then break end
  end
  local operands = bound
  root, bound = nil, nil
  return code, operands, name_tried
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
