-- The meshes below a node.
local core = require "rast.core"
local warn = require "rast.model.warn"

local rast = core.public

local tree = {}

local IDENTITY = rast.mat4()
local NODE_TYPES = { node = true, scene = true, light = true, camera = true }

---@param value any
---@param method string
function tree.check_node(value, method)
  if NODE_TYPES[core.type_of(value)] then return end
  error(("node:%s: expected a node, got %s"):format(method, type(value)), 0)
end

---@class rast.PlacedNode
---@field node rast.Node
---@field matrix rast.Mat4 to the space of the root's parent

---The nodes that have a mesh, depth first.
---@param root rast.Node
---@param hidden_too? boolean
---@return rast.PlacedNode[]
function tree.meshes(root, hidden_too)
  local found, pending = {}, { { node = root, matrix = root.matrix } }
  while pending[1] do
    local placed = table.remove(pending)
    if hidden_too or placed.node.visible then
      if placed.node.mesh then found[#found + 1] = placed end
      local children = placed.node.children
      for i = #children, 1, -1 do
        pending[#pending + 1] = { node = children[i], matrix = placed.matrix * children[i].matrix }
      end
    end
  end
  return found
end

---@param root rast.Node
---@return integer
function tree.count_triangles(root)
  local count = 0
  for _, placed in ipairs(tree.meshes(root, true)) do
    count = count + placed.node.mesh.triangle_count
  end
  return count
end

---@param placed rast.PlacedNode
---@return rast.Mesh
function tree.placed_mesh(placed)
  local mesh = placed.node.mesh --[[@as rast.Mesh]]
  return placed.matrix == IDENTITY and mesh or mesh:transform(placed.matrix)
end

---@param path string
function tree.warn_of_mixture(path)
  warn("%s: one mesh cannot mix faces, lines and points, so only the first kind is kept", path)
end

---Everything visible as one mesh: the polygons, or else the lines, or else the points.
---@param root rast.Node
---@param path string for a warning
---@return rast.Mesh
function tree.merge(root, path)
  local lists, all = {}, tree.meshes(root)
  for _, placed in ipairs(all) do
    local kind = placed.node.mesh.kind
    lists[kind] = lists[kind] or {}
    table.insert(lists[kind], tree.placed_mesh(placed))
  end
  local kept = lists.polygons or lists.lines or lists.points or {}
  if #kept < #all then tree.warn_of_mixture(path) end
  return rast.mesh.merge(kept)
end

return tree
