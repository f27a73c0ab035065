-- Which of a file's nodes are shown, checked to be a forest of bounded size before any is built.
local meshes = require "rast.gltf.read.meshes"

local MAX_DEPTH, MAX_NODES = 4096, 500000
local MAX_TRIANGLES = 1 << 28

---Appends the descendants of the nodes in `list` from `first` on, each after its parent.
local function add_descendants(document, list, first)
  for i = first, math.maxinteger do
    local node = list[i]
    if not node then return list end
    node.depth, node.top =
      node.parent and node.parent.depth + 1 or 1, (node.parent or {}).top or node
    if node.depth > MAX_DEPTH then
      document:fail(node.place, "nodes are nested more than %d deep", MAX_DEPTH)
    end
    table.move(node.children, 1, #node.children, #list + 1, list)
  end
end

---Gives each node its `parent`, `depth` and `top` ancestor, and returns those with no parent.
local function link(document)
  local nodes, tops = document.json.nodes, {}
  for _, node in ipairs(nodes) do
    for _, child in ipairs(node.children) do
      if child.parent then document:fail(child.place, "has more than one parent") end
      child.parent = node
    end
  end
  for _, node in ipairs(nodes) do
    if not node.parent then tops[#tops + 1] = node end
  end
  add_descendants(document, table.move(tops, 1, #tops, 1, {}), 1)
  for _, node in ipairs(nodes) do
    if not node.depth then document:fail(node.place, "is in or below a cycle of nodes") end
  end
  return tops
end

---The trees that hold `nodes`, and those that hold the joints of their skins.
local function list_trees(document, nodes)
  local list, seen = {}, {}
  local function include(members)
    for _, member in ipairs(members) do
      if not seen[member.top] then
        seen[member.top], list[#list + 1] = true, member.top
        add_descendants(document, list, #list)
      end
    end
  end
  include(nodes)
  for _, node in ipairs(list) do
    if node.skin and not seen[node.skin] then
      seen[node.skin] = true
      include(node.skin.joints)
    end
  end
  return list
end

local function check_size(document, nodes, max_triangles)
  local count, triangles = 0, 0
  for _, node in ipairs(nodes) do
    local parts = node.mesh and #node.mesh.primitives or 0
    count = count + 1 + (parts > 1 and parts or 0)
    triangles = triangles + (node.mesh and meshes.triangle_count(node.mesh) or 0)
    if count > MAX_NODES then
      document:fail(node.place, "more than %d nodes and instances of primitives", MAX_NODES)
    elseif triangles > max_triangles then
      local message = "more than %d triangles, counting instances; see the 'max_triangles' option"
      document:fail(node.place, message, max_triangles)
    end
  end
end

---@param document rast.gltf.Document
---@param max_triangles? integer
---@return table[] nodes those of the default scene, each after its parent
---@return string? name of that scene
return function(document, max_triangles)
  local tops, scene = link(document), document.json.scene or document.json.scenes[1]
  local nodes = list_trees(document, scene and scene.nodes or tops)
  check_size(document, nodes, max_triangles or MAX_TRIANGLES)
  return nodes, scene and scene.name
end
