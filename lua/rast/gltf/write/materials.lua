-- rast's materials as glTF's metallic-roughness ones.
local add_map = require "rast.gltf.write.textures"
local rast = require "rast"
local terms = require "rast.gltf.terms"

local LIGHT_GREY = 0.62
local WITHOUT_EQUIVALENT = { "shader", "specular_map", "bump_map", "displacement_map", "wireframe" }

local share = terms.share

local function base_color(material, has_colors)
  local plain = (material.texture or has_colors) and 1 or LIGHT_GREY
  local r, g, b, a = (material.color or rast.vec4(plain, plain, plain, 1)):unpack()
  return { share(r), share(g), share(b), share(a * material.opacity) }
end

---A Blinn-Phong lobe of exponent n is as wide as a microfacet one with alpha² = 2 / (n + 2), and
---glTF's roughness is the root of alpha.
local function metallic_and_roughness(material)
  if material.model == "pbr" then return material.metallic, material.roughness end
  local shines = math.max(material.specular.rgb:unpack()) > 0 and material.model ~= "unlit"
  return material.reflectivity, shines and (2 / (material.shininess + 2)) ^ 0.25 or 1
end

local function set_alpha(result, material, has_translucent_colors)
  if material.alpha_mode == "opaque" then
    result.alphaMode = material.opacity < 1 and "BLEND" or nil
    return
  end
  local has_alpha = result.pbrMetallicRoughness.baseColorFactor[4] < 1
    or material.opacity_map
    or material.texture and material.texture.has_alpha
    or has_translucent_colors
  if material.alpha_cutoff and material.alpha_mode ~= "blend" then
    result.alphaMode, result.alphaCutoff = "MASK", material.alpha_cutoff
  elseif has_alpha or material.alpha_mode == "blend" then
    result.alphaMode = "BLEND"
  end
end

local function blinn_phong_extras(material)
  local kept = {}
  for _, field in ipairs(terms.BLINN_PHONG_FIELDS) do
    local value = material[field]
    kept[field] = type(value) == "userdata" and { material[field].rgb:unpack() } or value
  end
  return { rast = kept }
end

local function set_emission(builder, result, emissive)
  local strength = math.max(1, emissive:unpack())
  local r, g, b = (emissive / strength):unpack()
  if r > 0 or g > 0 or b > 0 then result.emissiveFactor = { share(r), share(g), share(b) } end
  if strength > 1 then
    builder:extend(result, "KHR_materials_emissive_strength", { emissiveStrength = strength })
  end
end

---@return integer uv_sets how many sets of UVs the maps read
local function set_maps(builder, result, material)
  local uv_sets = 0
  for _, map in ipairs(terms.MAPS) do
    local info = add_map(builder, material, map)
    if info then
      local owner = map.in_pbr and result.pbrMetallicRoughness or result
      owner[map.key], uv_sets = info, math.max(uv_sets, (info.texCoord or 0) + 1)
    end
  end
  if result.normalTexture then result.normalTexture.scale = material.normal_scale end
  if result.occlusionTexture then result.occlusionTexture.strength = material.occlusion_strength end
  return uv_sets
end

local function convert(builder, material, has_colors, has_translucent_colors)
  local pbr = { baseColorFactor = base_color(material, has_colors) }
  pbr.metallicFactor, pbr.roughnessFactor = metallic_and_roughness(material)
  local result = { name = material.name, pbrMetallicRoughness = pbr }
  result.doubleSided = material.cull ~= "back" or nil
  set_alpha(result, material, has_translucent_colors)
  set_emission(builder, result, material.emissive.rgb)
  if material.model == "unlit" then builder:extend(result, "KHR_materials_unlit", {}) end
  if material.model == "blinn-phong" then result.extras = blinn_phong_extras(material) end
  for _, field in ipairs(WITHOUT_EQUIVALENT) do
    if material[field] then builder:warn("glTF has no form for a material's %s", field) end
  end
  local uv_sets = set_maps(builder, result, material)
  return { index = builder:add("materials", result), uv_sets = uv_sets }
end

---The mesh matters too: its colours decide the default base colour, and whether alpha blends.
---@param builder rast.gltf.Builder
---@param material rast.Material
---@param packed table what core.gltf_pack_mesh made of the mesh
---@return { index: integer, uv_sets: integer }
return function(builder, material, packed)
  local has_colors = not material.color and packed.COLOR_0 ~= nil
  local translucent = material.alpha_mode == "auto" and packed.translucent or false
  return builder:once(
    { material, has_colors, translucent },
    function() return convert(builder, material, has_colors, translucent) end
  )
end
