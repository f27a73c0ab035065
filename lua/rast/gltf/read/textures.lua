-- Decodes, all at once and in parallel, the textures that the materials in use name.
local core = require "rast.core"
local originals = require "rast.gltf.originals"
local terms = require "rast.gltf.terms"
local warn = require "rast.warn"

local WRAP_NAMES = {}
for name, number in pairs(terms.WRAPS) do
  WRAP_NAMES[number] = name
end

local function options_for(sampler)
  if not sampler then return { filter = "anisotropic", wrap = { "repeat", "repeat" } } end
  local no_mipmaps = sampler.minFilter == terms.NEAREST or sampler.minFilter == terms.LINEAR
  local filter = no_mipmaps and "bilinear" or "anisotropic"
  return {
    filter = sampler.magFilter == terms.NEAREST and "nearest" or filter,
    wrap = { WRAP_NAMES[sampler.wrapS], WRAP_NAMES[sampler.wrapT] },
  }
end

---@return string|false bytes false after a warning
local function read_image(document, image)
  local view = image.bufferView
  if view then
    document:load_view(view)
    document:spend(image.place, view.byteLength)
    return view.bytes:sub(view.start + 1, view.start + view.byteLength)
  end
  local bytes, reason = nil, "has neither a 'uri' nor a 'bufferView'"
  if image.uri then
    bytes, reason = document:read_uri(image.place, image.uri)
  end
  if not bytes then document:warn(image.place, "%s", reason) end
  return bytes or false
end

local function name_of(document, image)
  local file = image.uri and not image.uri:find "^data:" and (" (%s)"):format(image.uri)
  return ("%s: %s%s"):format(document.path, image.place, file or "")
end

---One request serves all the textures that have the same bytes and the same options.
local function request_for(document, texture, requests, by_bytes)
  local image = texture.source
  if not image then return document:warn(texture.place, "has no image that rast can read") end
  if image.bytes == nil then image.bytes = read_image(document, image) end
  if not image.bytes then return nil end
  image.variants = image.variants or by_bytes[image.bytes] or {}
  by_bytes[image.bytes] = image.variants
  local options = options_for(texture.sampler)
  local key = options.filter .. table.concat(options.wrap)
  if not image.variants[key] then
    image.variants[key] =
      { bytes = image.bytes, name = name_of(document, image), options = options }
    table.insert(requests, image.variants[key])
  end
  return image.variants[key]
end

---Gives each texture its `loaded`, unless its image is missing or damaged, which is a warning.
---@param document rast.gltf.Document
---@param textures table[]
return function(document, textures)
  local requests, by_bytes, chosen = {}, {}, {}
  for _, texture in ipairs(textures) do
    if chosen[texture] == nil then
      chosen[texture] = request_for(document, texture, requests, by_bytes) or false
    end
  end
  for i, result in ipairs(core.decode_textures(requests)) do
    if type(result) == "string" then
      warn("%s", result)
    else
      originals.remember(result, requests[i].bytes)
      requests[i].texture = result
    end
  end
  for texture, request in pairs(chosen) do
    texture.loaded = request and request.texture or nil
  end
end
