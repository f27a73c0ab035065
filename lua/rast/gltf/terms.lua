-- What glTF calls things, and how its conventions differ from rast's. Reading and writing share it.
local rast = require "rast"

local terms = {}

terms.GLB_MAGIC, terms.JSON_CHUNK, terms.BINARY_CHUNK = "glTF", "JSON", "BIN\0"

terms.UINT8, terms.UINT16, terms.UINT32, terms.FLOAT = 5121, 5123, 5125, 5126
terms.WIDTHS = { SCALAR = 1, VEC2 = 2, VEC3 = 3, VEC4 = 4, MAT2 = 4, MAT3 = 9, MAT4 = 16 }

terms.NEAREST, terms.LINEAR, terms.MIPMAPPED = 9728, 9729, 9987
terms.WRAPS = { ["repeat"] = 10497, clamp = 33071, mirror = 33648 }

---Each attribute that rast has, in the order of writing, with its accessor's type.
terms.ATTRIBUTES = {
  { semantic = "POSITION", type = "VEC3" },
  { semantic = "NORMAL", type = "VEC3" },
  { semantic = "TANGENT", type = "VEC4", offset_type = "VEC3" },
  { semantic = "TEXCOORD_0", type = "VEC2" },
  { semantic = "TEXCOORD_1", type = "VEC2" },
  { semantic = "COLOR_0", type = "VEC4", other_type = "VEC3" },
  { semantic = "JOINTS_0", type = "VEC4", of_skin = true },
  { semantic = "WEIGHTS_0", type = "VEC4", of_skin = true },
}

---Each of a material's textures: its field in rast, its key in glTF, and whether that is in
---`pbrMetallicRoughness`.
terms.MAPS = {
  { field = "texture", key = "baseColorTexture", in_pbr = true },
  {
    field = "metallic_roughness_map",
    key = "metallicRoughnessTexture",
    in_pbr = true,
    data = true,
  },
  { field = "normal_map", key = "normalTexture", data = true },
  { field = "occlusion_map", key = "occlusionTexture", data = true },
  { field = "emissive_map", key = "emissiveTexture" },
}

---The paths that an animation drives, with the node's field for each.
terms.PATHS =
  { translation = "position", rotation = "rotation", scale = "scale", weights = "weights" }

---The type of accessor that holds each path's values.
terms.PATH_TYPES = { translation = "VEC3", rotation = "VEC4", scale = "VEC3", weights = "SCALAR" }

---Holds a factor to the range that glTF gives it.
---@param value number
---@return number
function terms.share(value) return math.max(0, math.min(value, 1)) end

---Takes glTF's texture coordinates to rast's, and back.
terms.FLIP_V = rast.mat3 { 1, 0, 0, 0, -1, 1, 0, 0, 1 }

---A white matte surface under one lux has a luminance of 1/π, and in rast's unit light it has 1.
terms.LUX_PER_INTENSITY = math.pi

---What a Blinn-Phong material keeps in its `extras.rast`, so that rast reads it back as it was.
terms.BLINN_PHONG_FIELDS = { "specular", "ambient", "shininess", "reflectivity", "shading" }

terms.GENERATOR = "rast"

return terms
