-- Builds the scene graph of an open glTF file.
local lights = require "rast.gltf.read.lights"
local list_nodes = require "rast.gltf.read.hierarchy"
local meshes = require "rast.gltf.read.meshes"
local rast = require "rast"
local read_materials = require "rast.gltf.read.materials"
local read_rig = require "rast.gltf.read.rigs"

local function read_parts(document, sources)
  local parts = {}
  for _, source in ipairs(sources) do
    if source.mesh and not source.mesh.parts then
      local more = meshes.read(document, source.mesh)
      table.move(more, 1, #more, #parts + 1, parts)
    end
  end
  read_materials(document, parts)
end

local function read_camera(document, camera)
  local lens = camera[camera.type]
  if not lens then document:fail(camera.place, "has no '%s'", camera.type) end
  local options = { near = lens.znear, far = lens.zfar, fov = lens.yfov }
  options.height = lens.ymag and 2 * math.abs(lens.ymag)
  if lens.yfov and lens.znear == 0 then options.near = nil end
  local made, result = pcall(rast.camera[camera.type], options)
  if not made then return document:warn(camera.place, "ignoring it: %s", result) end
  result.matrix = rast.mat4()
  return result
end

---The nodes for all that a glTF node holds: its mesh's parts, its camera and its light.
local function read_contents(document, source, found)
  local contents, light = {}, source.extensions.KHR_lights_punctual.light
  for i, part in ipairs(source.mesh and source.mesh.parts or contents) do
    contents[i] =
      rast.node { name = source.mesh.name, mesh = part.mesh, material = part.loaded_material }
    table.insert(found.drawn, contents[i])
  end
  source.part_nodes = contents
  local camera = source.camera and read_camera(document, source.camera)
  if camera then
    camera.name = source.camera.name
    table.insert(contents, camera)
  end
  if light then
    table.insert(contents, lights.read(document, light))
    contents[#contents].name = light.name
    table.insert(found.lights, contents[#contents])
  end
  return contents
end

local function place(node, source)
  if source.matrix then node.matrix = rast.mat4(source.matrix):transpose() end
  if source.translation then node.position = source.translation end
  if source.scale then node.scale = source.scale end
  local rotation = source.rotation and rast.quat(table.unpack(source.rotation))
  if rotation and rotation:dot(rotation) > 1e-20 then node.rotation = rotation end
end

---A glTF node that holds one thing becomes that thing, and otherwise their parent.
local function read_node(document, source, found)
  local contents = read_contents(document, source, found)
  local node = #contents == 1 and contents[1] or rast.node()
  if node ~= contents[1] then
    for _, item in ipairs(contents) do
      node:add(item)
    end
  end
  if source.name then node.name = source.name end
  place(node, source)
  return node
end

---@param document rast.gltf.Document
---@param options { max_triangles?: integer }
---@return rast.Node root whose children are the roots of the file's scene
return function(document, options)
  local sources, name = list_nodes(document, options.max_triangles)
  read_parts(document, sources)
  local root, found = rast.node { name = name }, { lights = {}, drawn = {} }
  for _, source in ipairs(sources) do
    local parent = source.parent and source.parent.loaded or root
    source.loaded = parent:add(read_node(document, source, found))
  end
  read_rig(document, root, sources)
  if not document.saved_by_rast then lights.expose(found.lights, found.drawn) end
  return root
end
