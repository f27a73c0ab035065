-- Puts the lowered nodes of a scope in order, and finds the branches that are worth skipping.
--
-- A node that only ever feeds one side of a select belongs to that side's branch. A costly run of
-- such nodes is done only for the vectors in which some item takes that side.

local MAX_BRANCH_DEPTH = 8
local WORTH_SKIPPING = { [true] = 14, [false] = 3 } -- by whether the condition varies

-- In units of a cheap instruction.
local COSTS = { div = 3, mod = 4, sqrt = 5, lookup = 20, pow = 16 }
for cost, names in pairs {
  [0] = "result input attach keep",
  [4] = "sin cos sin_add cos_add sin_mul_add cos_mul_add exp hash1 hash2",
  [5] = "distance2 distance3 outside3",
  [8] = "tan log log2 log10 hash3 hash4",
  [14] = "atan asin acos noise1",
  [30] = "noise2 arrive",
  [60] = "noise3 sample shade",
  [120] = "noise4 sample_around",
} do
  for name in names:gmatch "%S+" do
    COSTS[name] = cost
  end
end

local schedule = {}

function schedule.cost(node) return node.varying and COSTS[node.name or node.op] or 1 end

local function belongs(value, scope)
  return type(value) == "table"
    and not value.fixed
    and value.scope == scope
    and value.op ~= "carried"
end

-- What must have been computed before a node.
local function inputs_of(node)
  if not node.tests then return node.operands end
  local inputs = node.body and table.move(node.body.needs, 1, #node.body.needs, 1, {}) or {}
  for _, test in ipairs(node.tests) do
    table.move(test.operands, 1, #test.operands, #inputs + 1, inputs)
  end
  return inputs
end

local function common_branch(a, b)
  while a ~= b do
    if a.depth > b.depth then
      a = a.parent
    else
      b = b.parent
    end
  end
  return a
end

local function side_of(branch, mask, wanted)
  if branch.depth == MAX_BRANCH_DEPTH then return branch end
  branch[mask] = branch[mask] or {}
  local sides = branch[mask]
  sides[wanted] = sides[wanted]
    or { parent = branch, depth = branch.depth + 1, mask = mask, wanted = wanted }
  return sides[wanted]
end

local function assign_branches(scope, ordered, roots)
  local trunk = { depth = 0 }
  local function demand(value, branch)
    if not belongs(value, scope) then return end
    value.branch = value.branch and common_branch(value.branch, branch) or branch
  end
  for _, root in ipairs(roots) do
    demand(root, trunk)
  end
  for i = #ordered, 1, -1 do
    local node = ordered[i]
    local inputs = inputs_of(node)
    for k = 1, #inputs do
      local is_side = node.op == "select" and k > 1
      demand(inputs[k], is_side and side_of(node.branch, inputs[1], k == 2) or node.branch)
    end
  end
end

local function by_id(a, b) return a.id < b.id end

-- Appends `node` to `list` after its inputs and the conditions of its branch.
local function place(node, scope, list, placed)
  if placed[node] or not belongs(node, scope) then return end
  placed[node] = true
  local branch = node.branch
  while branch and branch.parent do
    place(branch.mask, scope, list, placed)
    branch = branch.parent
  end
  local inputs = inputs_of(node)
  for i = 1, #inputs do
    place(inputs[i], scope, list, placed)
  end
  list[#list + 1] = node
end

-- The order of the source keeps few values alive and each branch together.
local function order(scope, roots, placed)
  local needed, ordered = {}, {}
  local reached = setmetatable({}, { __index = placed })
  for _, root in ipairs(roots) do
    place(root, scope, needed, reached)
  end
  table.sort(needed, by_id)
  for _, node in ipairs(needed) do
    place(node, scope, ordered, placed)
  end
  return ordered
end

local function ancestor(branch, depth)
  while branch.depth > depth do
    branch = branch.parent
  end
  return branch.depth == depth and branch
end

-- Groups list[first..last] into nodes and { branch =, ... } lists of the same.
local function group(list, first, last, depth, into)
  while first <= last do
    local branch, stop = ancestor(list[first].branch, depth), first
    if branch then
      local cost = schedule.cost(list[first])
      while stop < last and ancestor(list[stop + 1].branch, depth) == branch do
        stop = stop + 1
        cost = cost + schedule.cost(list[stop])
      end
      local skips = cost >= WORTH_SKIPPING[branch.mask.varying or false]
      if skips then into[#into + 1] = { skipped = branch } end
      group(list, first, stop, depth + 1, skips and into[#into] or into)
    else
      into[#into + 1] = list[first]
    end
    first = stop + 1
  end
  return into
end

---Returns a sequence for each list of roots: what they need and no earlier sequence has.
---@param scope rast.shader.Scope
---@param ... rast.shader.Number[]
function schedule.sequences(scope, ...)
  local phases, roots = { ... }, {}
  for _, phase in ipairs(phases) do
    table.move(phase, 1, #phase, #roots + 1, roots)
  end
  local topological, visited, placed = {}, {}, {}
  for _, root in ipairs(roots) do
    place(root, scope, topological, visited)
  end
  assign_branches(scope, topological, roots)
  for i, phase in ipairs(phases) do
    local ordered = order(scope, phase, placed)
    phases[i] = group(ordered, 1, #ordered, 1, {})
  end
  return table.unpack(phases)
end

return schedule
