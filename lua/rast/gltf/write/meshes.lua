-- A mesh in a material as a glTF mesh of one primitive.
local add_material = require "rast.gltf.write.materials"
local core = require "rast.core"
local terms = require "rast.gltf.terms"

local VERTICES, INDICES = 34962, 34963 -- what a buffer view is for
local NONE = {}

local function pack(builder, mesh, normals, keep_origin)
  return builder:once(
    { mesh, normals, keep_origin },
    function() return core.gltf_pack_mesh(mesh, normals, keep_origin) end
  )
end

local function add_attribute(builder, packed, semantic, type)
  return builder:once({ packed, semantic }, function()
    local accessor = { type = type, componentType = semantic == "JOINTS_0" and terms.UINT16 or nil }
    if semantic == "POSITION" then
      accessor.min, accessor.max = { packed.low:unpack() }, { packed.high:unpack() }
    end
    return builder:add_accessor(
      packed[semantic] or ("\0"):rep(8 * packed.count),
      accessor,
      VERTICES
    )
  end)
end

---glTF demands each set of UVs that the material reads, and no gap below the second.
local function add_attributes(builder, packed, uv_sets, is_skinned)
  local attributes = {}
  for _, attribute in ipairs(terms.ATTRIBUTES) do
    local semantic = attribute.semantic
    local demanded = semantic == "TEXCOORD_0" and (uv_sets > 0 or packed.TEXCOORD_1)
    if demanded or packed[semantic] and (is_skinned or not attribute.of_skin) then
      attributes[semantic] = add_attribute(builder, packed, semantic, attribute.type)
    end
  end
  if uv_sets > 1 and not packed.TEXCOORD_1 then
    attributes.TEXCOORD_1 = add_attribute(builder, packed, "TEXCOORD_1", "VEC2")
  end
  return attributes
end

local function add_target(builder, target, attributes)
  local packed, offsets = pack(builder, target, "offsets", false), {}
  for _, attribute in ipairs(terms.ATTRIBUTES) do
    local semantic, type = attribute.semantic, attribute.offset_type or attribute.type
    if packed[semantic] and attributes[semantic] then
      offsets[semantic] = add_attribute(builder, packed, semantic, type)
    end
  end
  return offsets
end

local function add_primitive(builder, packed, material, targets, is_skinned)
  local primitive = { mode = packed.mode, material = material.index }
  primitive.attributes = add_attributes(builder, packed, material.uv_sets, is_skinned)
  primitive.indices = packed.indices
    and builder:once({ packed, "indices" }, function()
      local accessor = { type = "SCALAR", componentType = packed.index_type }
      return builder:add_accessor(packed.indices, accessor, INDICES)
    end)
  for i, target in ipairs(targets) do
    primitive.targets = primitive.targets or {}
    primitive.targets[i] = add_target(builder, target, primitive.attributes)
  end
  return builder:add("meshes", { primitives = { primitive } })
end

---@param builder rast.gltf.Builder
---@param mesh rast.Mesh
---@param material rast.Material
---@param deformer? rast.Deformer to write the mesh at rest, with its morph targets and joints
---@return integer? index nil for an empty mesh
---@return rast.Vec3? origin which the positions are offsets from
return function(builder, mesh, material, deformer)
  local is_flat = material.shading == "flat" or material.shading == "faceted"
  local normals = is_flat and "flat" or "smooth"
  local packed = pack(builder, deformer and deformer.rest or mesh, normals, not deformer)
  if packed.count == 0 or packed.indices == "" then return nil end
  local written = add_material(builder, material, packed)
  local targets = deformer and deformer.targets or NONE
  local is_skinned = deformer ~= nil and deformer.skin ~= nil
  local index = builder:once(
    { packed, written, targets, is_skinned },
    function() return add_primitive(builder, packed, written, targets, is_skinned) end
  )
  return index, packed.origin
end
