-- A material's maps as glTF's textures.
local core = require "rast.core"
local originals = require "rast.gltf.originals"
local terms = require "rast.gltf.terms"

local function add_image(builder, texture, is_data, opacity_map)
  local keys = { "image", texture or false, is_data, opacity_map or false }
  local bytes = not opacity_map and originals.recall(texture)
    or builder:once(keys, function()
      local conformed <close> = core.gltf_conform_texture(texture, is_data, opacity_map)
      return core.encode_png(conformed)
    end)
  return builder:once({ "image", bytes }, function()
    local image = { bufferView = builder:add_view(bytes), mimeType = originals.media_type(bytes) }
    return builder:add("images", image)
  end)
end

local function add_sampler(builder, texture)
  local wrap, filter = texture.wrap, texture.filter
  if type(wrap) == "string" then wrap = { wrap, wrap } end
  return builder:once({ "sampler", filter, wrap[1], wrap[2] }, function()
    local magnify = filter == "nearest" and terms.NEAREST or terms.LINEAR
    local no_mipmaps = filter == "nearest" or filter == "bilinear" or filter == "bicubic"
    return builder:add("samplers", {
      magFilter = magnify,
      minFilter = no_mipmaps and magnify or terms.MIPMAPPED,
      wrapS = terms.WRAPS[wrap[1]],
      wrapT = terms.WRAPS[wrap[2]],
    })
  end)
end

local function transform_extension(builder, transform)
  local a, b, u, c, d, v = (terms.FLIP_V * transform * terms.FLIP_V):unpack()
  local rotation = (a ~= 0 or c ~= 0) and math.atan(-c, a) or math.atan(b, d)
  local cos, sin = math.cos(rotation), math.sin(rotation)
  local scale = { a * cos - c * sin, b * sin + d * cos }
  if math.abs(b * cos - d * sin) > 1e-5 * math.abs(scale[2]) then
    builder:warn "glTF has no form for the shear in a texture's transform"
  end
  return { offset = { u, v }, rotation = rotation, scale = scale }
end

---@param builder rast.gltf.Builder
---@param material rast.Material
---@param map { field: string, data?: boolean }
---@return table? info glTF's `textureInfo`, or nil if the material has no such map
return function(builder, material, map)
  local texture, field = material[map.field], map.field
  local opacity_map = field == "texture" and material.opacity_map or nil
  if not (texture or opacity_map) then return nil end
  if not texture then field = "opacity_map" end
  local image = add_image(builder, texture, map.data or false, opacity_map)
  local sampler = add_sampler(builder, material[field])
  local info = { texCoord = material[field .. "_uv_set"] == 2 and 1 or nil }
  info.index = builder:once(
    { "texture", image, sampler },
    function() return builder:add("textures", { source = image, sampler = sampler }) end
  )
  local transform = material[field .. "_transform"]
  if transform then
    builder:extend(info, "KHR_texture_transform", transform_extension(builder, transform))
  end
  return info
end
