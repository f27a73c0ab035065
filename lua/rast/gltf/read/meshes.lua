-- A glTF mesh's primitives as rast meshes.
local core = require "rast.core"
local terms = require "rast.gltf.terms"

local meshes = {}

local TRIANGLES = 4
local IS_INDEX_TYPE = { [terms.UINT8] = true, [terms.UINT16] = true, [terms.UINT32] = true }

---@class rast.gltf.Part
---@field mesh rast.Mesh
---@field targets rast.Mesh[] its morph targets
---@field joints_needed integer 0 if it has no joints and weights
---@field bytes number about what a copy of the mesh takes
---@field flat boolean it has no normals, which in glTF means flat faces
---@field material? table
---@field loaded_material? rast.Material

---How many vertices its faces list. A primitive without positions is not drawn.
local function listed_count(primitive)
  local positions = primitive.attributes.POSITION
  return positions and (primitive.indices or positions).count or 0
end

---@param mesh table
---@return integer triangles as the file claims them, before anything is decoded
function meshes.triangle_count(mesh)
  local total = mesh.triangle_count
  if total then return total end
  total = 0
  for _, primitive in ipairs(mesh.primitives) do
    local count = primitive.mode >= TRIANGLES and listed_count(primitive) or 0
    total = total + (primitive.mode == TRIANGLES and count // 3 or math.max(count - 2, 0))
  end
  mesh.triangle_count = total
  return total
end

---@return table accessors by semantic
---@return integer floats for each vertex
local function load_attributes(document, given, are_offsets)
  local accessors, floats = {}, 0
  for _, attribute in ipairs(terms.ATTRIBUTES) do
    local semantic = attribute.semantic
    if given[semantic] and not (are_offsets and attribute.of_skin) then
      local type = are_offsets and attribute.offset_type or attribute.type
      document:load_accessor(given[semantic], semantic, type, attribute.other_type)
      accessors[semantic], floats = given[semantic], floats + terms.WIDTHS[attribute.type]
    end
  end
  return accessors, floats
end

local function load_indices(document, indices)
  if not indices then return nil end
  document:load_accessor(indices, "indices", "SCALAR")
  if not IS_INDEX_TYPE[indices.componentType] then
    document:fail(indices.place, "indices must be unsigned integers")
  end
  return indices
end

local function load_more_influences(document, attributes)
  local sets = {}
  for n = 1, math.maxinteger do
    local set = { JOINTS_0 = attributes["JOINTS_" .. n], WEIGHTS_0 = attributes["WEIGHTS_" .. n] }
    if not (set.JOINTS_0 and set.WEIGHTS_0) then break end
    sets[n] = load_attributes(document, set)
  end
  return sets
end

---@return table[] targets
---@return integer floats for each vertex, in all of them
local function load_targets(document, primitive, place)
  local count = primitive.attributes.POSITION.count
  local zeros =
    { place = place, type = "VEC3", width = 3, componentType = terms.FLOAT, count = count }
  local targets, total = {}, 0
  for i, given in ipairs(primitive.targets) do
    local target, floats = load_attributes(document, given, true)
    targets[i], total = target, total + floats + (target.POSITION and 0 or 3)
    target.POSITION = target.POSITION or zeros
  end
  return targets, total
end

---@return rast.gltf.Part
local function read_part(document, primitive, place)
  local attributes, floats = load_attributes(document, primitive.attributes)
  if not attributes.NORMAL then attributes.TANGENT = nil end
  local targets, target_floats = load_targets(document, primitive, place)
  local request = {
    place = place,
    mode = primitive.mode,
    count = attributes.POSITION.count,
    indices = load_indices(document, primitive.indices),
    attributes = attributes,
    targets = targets,
    more_influences = load_more_influences(document, primitive.attributes),
  }
  local listed = listed_count(primitive)
  local used = math.min(listed, request.count)
  local bytes = 4 * used * floats + (primitive.mode == TRIANGLES and 4 or 16) * listed
  local other_floats = target_floats + 8 * #request.more_influences
  document:spend(place, bytes + 4.0 * used * other_floats + request.count / 4)
  local part = { bytes = bytes, material = primitive.material }
  part.flat = primitive.mode >= TRIANGLES and not attributes.NORMAL
  part.mesh, part.targets, part.joints_needed =
    document:call(nil, core.gltf_read_primitive, request)
  return part
end

---Gives the mesh its `parts`, once.
---@param document rast.gltf.Document
---@param mesh table
---@return rast.gltf.Part[]
function meshes.read(document, mesh)
  if mesh.parts then return mesh.parts end
  mesh.parts = {}
  for i, primitive in ipairs(mesh.primitives) do
    if listed_count(primitive) > 0 then
      local place = ("%s.primitives[%d]"):format(mesh.place, i - 1)
      table.insert(mesh.parts, read_part(document, primitive, place))
    end
  end
  return mesh.parts
end

return meshes
