-- The meshes below a node.
local core = require "rast.core"
local warn = require "rast.warn"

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
---@field mesh rast.Mesh
---@field material? rast.Material its own, or that of the nearest node above
---@field matrix rast.Mat4 to the space of the root's parent

---That of the nearest node from here up that has one.
---@param node? rast.Node
---@return rast.Material?
function tree.material_of(node)
  while node and not node.material do
    node = node.parent
  end
  return node and node.material
end

---The nodes that have a mesh, depth first.
---@param root rast.Node
---@param hidden_too? boolean
---@return rast.PlacedNode[]
---@return boolean has_sdf whether there is an implicit surface among the rest
function tree.meshes(root, hidden_too)
  local found, has_sdf = {}, false
  local pending = { { node = root, matrix = root.matrix, material = tree.material_of(root) } }
  while pending[1] do
    local placed = table.remove(pending)
    if hidden_too or placed.node.visible then
      placed.mesh, placed.material = placed.node.mesh, placed.node.material or placed.material
      if placed.mesh then found[#found + 1] = placed end
      has_sdf = has_sdf or placed.node.sdf ~= nil
      local children = placed.node.children
      for i = #children, 1, -1 do
        local matrix = placed.matrix * children[i].matrix
        pending[#pending + 1] = { node = children[i], matrix = matrix, material = placed.material }
      end
    end
  end
  return found, has_sdf
end

---The visible meshes that belong in a file, which a surface that only catches shadows does not.
---@param root rast.Node
---@param path string for a warning
---@return rast.PlacedNode[]
function tree.saved_meshes(root, path)
  local kept, all, has_sdf = {}, tree.meshes(root)
  if has_sdf then
    warn("%s: the format has no form for an implicit surface; save its :mesh()", path)
  end
  for _, placed in ipairs(all) do
    if not placed.material or placed.material.model ~= "shadow" then kept[#kept + 1] = placed end
  end
  return kept
end

---@param root rast.Node
---@return integer
function tree.count_triangles(root)
  local count = 0
  for _, placed in ipairs(tree.meshes(root, true)) do
    count = count + placed.mesh.triangle_count
  end
  return count
end

---@param placed rast.PlacedNode
---@return rast.Mesh
function tree.placed_mesh(placed)
  return placed.matrix == IDENTITY and placed.mesh or placed.mesh:transform(placed.matrix)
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
  local lists, all = {}, tree.saved_meshes(root, path)
  for _, placed in ipairs(all) do
    local kind = placed.mesh.kind
    lists[kind] = lists[kind] or {}
    table.insert(lists[kind], tree.placed_mesh(placed))
  end
  local kept = lists.polygons or lists.lines or lists.points or {}
  if #kept < #all then tree.warn_of_mixture(path) end
  return rast.mesh.merge(kept)
end

return tree
