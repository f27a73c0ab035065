-- glTF's materials as rast's.
local decode_textures = require "rast.gltf.read.textures"
local rast = require "rast"
local schema = require "rast.gltf.read.schema"
local terms = require "rast.gltf.terms"

local share = terms.share

local function info_for(material, map)
  return (map.in_pbr and material.pbrMetallicRoughness or material)[map.key]
end

local function transform_of(extension)
  local cos, sin = math.cos(extension.rotation), math.sin(extension.rotation)
  local offset, scale = extension.offset, extension.scale
  -- stylua: ignore
  local matrix = rast.mat3 {
    cos * scale[1], sin * scale[2], offset[1],
    -sin * scale[1], cos * scale[2], offset[2],
    0, 0, 1,
  }
  return terms.FLIP_V * matrix * terms.FLIP_V
end

local function add_map(document, material, map, options)
  local info = info_for(material, map)
  if not (info and info.index.loaded) then return end
  local transform = info.extensions.KHR_texture_transform
  local set = transform and transform.texCoord or info.texCoord
  if set > 1 then
    return document:warn(material.place, "ignoring %s, which reads TEXCOORD_%d", map.key, set)
  end
  options[map.field] = info.index.loaded
  options[map.field .. "_uv_set"] = set + 1
  options[map.field .. "_transform"] = transform and transform_of(transform)
end

local function restore_blinn_phong(extras, options)
  local kept = type(extras) == "table" and extras.rast
  if type(kept) ~= "table" then return end
  options.model = "blinn-phong"
  for _, field in ipairs(terms.BLINN_PHONG_FIELDS) do
    options[field] = kept[field]
  end
end

local function convert(document, material)
  local pbr, extensions = material.pbrMetallicRoughness, material.extensions
  local strength = extensions.KHR_materials_emissive_strength.emissiveStrength
  local unlit = extensions.KHR_materials_unlit
  local options = {
    name = material.name,
    model = unlit and "unlit" or "pbr",
    color = pbr.baseColorFactor,
    metallic = share(pbr.metallicFactor),
    roughness = share(pbr.roughnessFactor),
    cull = material.doubleSided and "none" or "back",
    alpha_mode = ({ OPAQUE = "opaque", BLEND = "blend" })[material.alphaMode],
    alpha_cutoff = material.alphaMode == "MASK" and share(material.alphaCutoff) or nil,
    normal_scale = material.normalTexture and material.normalTexture.scale,
    occlusion_strength = material.occlusionTexture and share(material.occlusionTexture.strength),
  }
  for _, map in ipairs(terms.MAPS) do
    if not unlit or map.field == "texture" then add_map(document, material, map, options) end
  end
  -- Without its texture, the factor would make the whole surface glow.
  if not unlit and (options.emissive_map or not material.emissiveTexture) then
    options.emissive = rast.vec3(table.unpack(material.emissiveFactor)) * strength
  end
  if document.saved_by_rast then restore_blinn_phong(material.extras, options) end
  return document:call(material.place, rast.material, options)
end

---Gives each part its `loaded_material`.
---@param document rast.gltf.Document
---@param parts rast.gltf.Part[]
return function(document, parts)
  local textures = {}
  for _, part in ipairs(parts) do
    for _, map in ipairs(terms.MAPS) do
      local info = part.material and info_for(part.material, map)
      if info then textures[#textures + 1] = info.index end
    end
  end
  decode_textures(document, textures)
  local smooth, flat = {}, {}
  for _, part in ipairs(parts) do
    local material = part.material or schema.DEFAULT_MATERIAL
    smooth[material] = smooth[material] or convert(document, material)
    if part.flat and not flat[material] then
      local shading = smooth[material].shading == "flat" and "flat" or "faceted"
      flat[material] = smooth[material]:clone { shading = shading }
    end
    part.loaded_material = (part.flat and flat or smooth)[material]
  end
end
