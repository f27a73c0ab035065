-- node:simplify: one budget of triangles, shared among the meshes below a node.
local core = require "rast.core"
local tree = require "rast.model.tree"
local warn = require "rast.warn"

local function diagonal(low, high) return low and (high - low):length() or 0 end

local function check_goal(options)
  core.check_keys(options, { "triangles", "ratio", "error", "lock_border" }, "node:simplify")
  options = options or {}
  for key, most in pairs { triangles = math.huge, ratio = 1, error = math.huge } do
    local value = options[key]
    if value ~= nil and not (math.type(value) and value >= 0 and value <= most) then
      error(("node:simplify: '%s' must be from 0 to %s, got %s"):format(key, most, value), 0)
    end
  end
  if
    options.triangles and options.ratio or not (options.triangles or options.ratio or options.error)
  then
    error("node:simplify: give one of 'triangles' and 'ratio', or 'error'", 0)
  end
  return options
end

---Each mesh once, the smallest first: what those cannot give up, the larger ones then do.
local function list_jobs(root)
  local jobs, by_mesh, whole = {}, {}, diagonal(root:bounds())
  for _, placed in ipairs(tree.meshes(root, true)) do
    local mesh = placed.node.mesh --[[@as rast.Mesh]]
    if mesh.triangle_count > 0 then
      if not by_mesh[mesh] then
        by_mesh[mesh] = { mesh = mesh, nodes = {}, share = 0, order = #jobs + 1 }
        jobs[#jobs + 1] = by_mesh[mesh]
      end
      local job, world = by_mesh[mesh], placed.node:world_matrix()
      local low, high = mesh:bounds()
      local share = whole > 0 and diagonal(world:point(low), world:point(high)) / whole or 1
      job.share = math.max(job.share, share, 1e-9)
      table.insert(job.nodes, placed.node)
    end
  end
  table.sort(jobs, function(a, b)
    local difference = a.mesh.triangle_count - b.mesh.triangle_count
    return difference < 0 or difference == 0 and a.order < b.order
  end)
  return jobs
end

---@param root rast.Node
---@param options rast.SimplifyOptions
---@return rast.Node
---@return number error
return function(root, options)
  tree.check_node(root, "simplify")
  options = check_goal(options)
  local jobs, left = list_jobs(root), tree.count_triangles(root)
  local goal = options.triangles or options.ratio and math.floor(options.ratio * left + 0.5)
  local budget, worst, lock_border = goal, 0, options.lock_border
  if lock_border == nil then lock_border = #jobs > 1 end
  for _, job in ipairs(jobs) do
    local count = job.mesh.triangle_count
    local reached
    job.result, reached = job.mesh:simplify {
      triangles = budget and math.max(1, math.floor(count * math.min(budget, left) / left)),
      -- With an error given, a mesh that stops short does so without a warning of its own.
      error = math.min((options.error or 1) / job.share, 1),
      lock_border = lock_border,
    }
    left, worst = left - count * #job.nodes, math.max(worst, reached * job.share)
    budget = budget and budget - job.result.triangle_count * #job.nodes
  end
  for _, job in ipairs(jobs) do
    for _, node in ipairs(job.nodes) do
      node.mesh = job.result
    end
  end
  if budget and budget < 0 and not options.error then
    local message = "node:simplify: stopped at %d triangles, not %d, to keep topology and borders"
    warn(message, tree.count_triangles(root), math.floor(goal))
  end
  return root, worst
end
