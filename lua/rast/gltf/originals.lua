-- The files that textures were decoded from, so that saving one loses no quality and no time.
local core = require "rast.core"

local originals = {}

---@type table<rast.Texture, { bytes: string, revision: integer }>
local known = setmetatable({}, { __mode = "k" })

---@param bytes string
---@return string? type nil for a format that glTF does not allow
function originals.media_type(bytes)
  if bytes:sub(1, 4) == "\137PNG" then return "image/png" end
  return bytes:sub(1, 3) == "\255\216\255" and "image/jpeg" or nil
end

---@param texture rast.Texture
---@param bytes string
function originals.remember(texture, bytes)
  if not originals.media_type(bytes) then return end
  known[texture] = { bytes = bytes, revision = core.texture_revision(texture) }
end

---@param texture rast.Texture
---@return string? bytes nil if there was no file, or the texture has changed since
function originals.recall(texture)
  local original = known[texture]
  return original and original.revision == core.texture_revision(texture) and original.bytes or nil
end

return originals
