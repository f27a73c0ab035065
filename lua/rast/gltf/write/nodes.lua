-- A tree of nodes as a glTF scene.
local Deformer = require "rast.pose.deformer"
local Rig = require "rast.pose.rig"
local add_mesh = require "rast.gltf.write.meshes"
local core = require "rast.core"
local fixtures = require "rast.gltf.write.fixtures"
local placement = require "rast.gltf.write.placement"
local rast = require "rast"
local rigs = require "rast.gltf.write.rigs"
local tree = require "rast.model.tree"

---@class rast.gltf.Entry: rast.gltf.Written
---@field node rast.Node
---@field parent? rast.gltf.Entry
---@field material rast.Material its own, or the one that it inherits
---@field visible boolean
---@field object table the glTF node numbered `inner`

---Each node of the tree, after its parent.
---@return rast.gltf.Entry[]
local function list_entries(root)
  local inherited = tree.material_of(root) or rast.material()
  local entries = { { node = root, material = inherited, visible = root.visible } }
  for _, entry in ipairs(entries) do
    for _, child in ipairs(entry.node.children) do
      local material, visible = child.material or entry.material, entry.visible and child.visible
      table.insert(
        entries,
        { node = child, parent = entry, material = material, visible = visible }
      )
    end
  end
  return entries
end

---@param list_owner table a glTF node, or the scene
---@param key "children"|"nodes"
local function add_below(builder, list_owner, key, object)
  local index = builder:add("nodes", object)
  list_owner[key] = list_owner[key] or {}
  table.insert(list_owner[key], index)
  return index
end

---A node of its own for something that needs a shift or a turn within `object`.
local function holder_within(builder, object, position, rotation)
  local holder = placement.set({}, position, rotation)
  if not next(holder) then return object end
  add_below(builder, object, "children", holder)
  return holder
end

local function place_entry(builder, entry, scene)
  local object, parent = { name = entry.node.name }, entry.parent and entry.parent.object
  local turn = placement.copy(builder, object, entry.node)
  entry.outer = add_below(builder, parent or scene, parent and "children" or "nodes", object)
  entry.object = holder_within(builder, object, nil, turn)
  entry.inner = #builder.json.nodes - 1
end

local function has_all_joints(builder, skin, written)
  return builder:once({ skin, "complete" }, function()
    for _, joint in ipairs(skin.joints) do
      if not written[joint] then return false end
    end
    return true
  end)
end

---A skin that is saved without all its joints is saved as the mesh that it shows now.
local function fill_with_mesh(builder, entry, written)
  local object, deformer = entry.object, Deformer.of(entry.node)
  local skin = deformer and deformer.skin
  if skin and not has_all_joints(builder, skin, written) then
    deformer, skin = nil, nil
  end
  local mesh, origin = add_mesh(builder, entry.node.mesh, entry.material, deformer)
  if not mesh then return end
  holder_within(builder, object, origin).mesh = mesh
  object.skin = skin and rigs.add_skin(builder, skin, written)
  entry.morphs = deformer and #deformer.targets > 0
  object.weights = entry.morphs and deformer and deformer.weights or nil
end

local function fill_entry(builder, entry, root, written)
  local node, kind = entry.node, core.type_of(entry.node)
  if kind == "camera" then
    entry.object.camera = fixtures.add_camera(builder, node, root)
  elseif kind == "light" then
    local light, rotation = fixtures.add_light(builder, node)
    local holder = holder_within(builder, entry.object, nil, rotation)
    builder:extend(holder, "KHR_lights_punctual", { light = light })
  elseif node.sdf then
    builder:warn "glTF has no form for an implicit surface; save its :mesh()"
  elseif node.mesh and entry.material.model ~= "shadow" then
    fill_with_mesh(builder, entry, written)
  end
end

---A root that only groups its children is the scene itself. A skin's joints need it as an ancestor.
local function is_mere_group(root, entries)
  local kind = core.type_of(root)
  if kind ~= "node" and kind ~= "scene" or root.mesh or root.matrix ~= rast.mat4() then
    return false
  end
  for _, entry in ipairs(entries) do
    local deformer = Deformer.of(entry.node)
    if deformer and deformer.skin then return false end
  end
  return true
end

---@param builder rast.gltf.Builder
---@param root rast.Node
return function(builder, root)
  local entries, scene, written = list_entries(root), {}, {}
  local first = is_mere_group(root, entries) and 2 or 1
  scene.name = first == 2 and root.name or nil
  builder.json.scene = builder:add("scenes", scene)
  for i = first, #entries do
    place_entry(builder, entries[i], scene)
    written[entries[i].node] = entries[i]
  end
  for i = first, #entries do
    if entries[i].visible then fill_entry(builder, entries[i], root, written) end
  end
  for _, entry in ipairs(entries) do
    local rig = Rig.of(entry.node)
    if rig then rigs.add_animations(builder, rig, written) end
  end
end
