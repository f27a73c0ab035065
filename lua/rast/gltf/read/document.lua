-- An open glTF file: its checked JSON, the bytes behind it, and a budget for what they expand to.
local cjson = require "cjson"
local core = require "rast.core"
local schema = require "rast.gltf.read.schema"
local terms = require "rast.gltf.terms"
local warn = require "rast.warn"

local MAX_JSON_DEPTH = 200

-- Sparse and shared accessors let a small file describe any amount of data.
local FREE_BYTES, BYTES_PER_BYTE_READ = 128 << 20, 64

local SUPPORTED = {
  KHR_lights_punctual = true,
  KHR_materials_emissive_strength = true,
  KHR_materials_unlit = true,
  KHR_mesh_quantization = true,
  KHR_texture_transform = true,
}

---@class rast.gltf.Document
---@field path string
---@field files rast.SideFiles
---@field header table
---@field saved_by_rast boolean
---@field json table as rast.gltf.read.schema leaves it
---@field binary? { bytes: string, start: integer, size: integer } a GLB's second chunk
---@field budget number the bytes that may still be decoded
---@field side_files table<string, string> by path
local Document = {}
Document.__index = Document

---@param place string
---@param message string a format for the rest
function Document:fail(place, message, ...)
  error(("%s: %s: %s"):format(self.path, place, message:format(...)), 0)
end

---@param place string
---@param message string a format for the rest
function Document:warn(place, message, ...)
  warn("%s: %s: %s", self.path, place, message:format(...))
end

local function pass_on(prefix, succeeded, ...)
  if succeeded then return ... end
  error(prefix .. tostring((...)), 0)
end

---Calls one of rast's own functions, and names this file in any error.
---@param place? string unless the function's own messages have it
---@param callee any a function, or a table that can be called
function Document:call(place, callee, ...)
  return pass_on(self.path .. ": " .. (place and place .. ": " or ""), pcall(callee, ...))
end

---@param place string
---@param bytes number about to be allocated
function Document:spend(place, bytes)
  self.budget = self.budget - bytes
  if self.budget >= 0 then return end
  local limit = ("%d MiB plus %d times its size"):format(FREE_BYTES >> 20, BYTES_PER_BYTE_READ)
  self:fail(place, "the file expands past the limit of %s", limit)
end

local function percent_decode(text)
  return (text:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

local function read_data_uri(uri)
  local comma = uri:find(",", 1, true)
  if not comma then return nil end
  if uri:sub(comma - 7, comma) ~= ";base64," then return percent_decode(uri:sub(comma + 1)) end
  return core.decode_base64(uri, comma + 1)
    or core.decode_base64((percent_decode(uri:sub(comma + 1)):gsub("[ \t\r\n]", "")), 1)
end

---@param place string
---@param uri string
---@return string? bytes
---@return string? reason if there are none
function Document:read_uri(place, uri)
  if uri:find "^[Dd][Aa][Tt][Aa]:" then
    local bytes = read_data_uri(uri)
    return bytes, not bytes and "its data URI is damaged" or nil
  end
  -- Some exporters write names as they are, percent signs and all.
  local name = percent_decode(uri)
  if name ~= uri and not self.files:find(name) and self.files:find(uri) then name = uri end
  local bytes, path = self.files:read(name)
  if not bytes then return nil, ('cannot read "%s": %s'):format(name, path) end
  if not self.side_files[path] then
    self.side_files[path] = bytes
    self.budget = self.budget + BYTES_PER_BYTE_READ * #bytes
  end
  self:spend(place, #bytes)
  return self.side_files[path]
end

function Document:load_buffer(buffer)
  local source = buffer == self.json.buffers[1] and self.binary
  if buffer.uri then
    local bytes, reason = self:read_uri(buffer.place, buffer.uri)
    if not bytes then self:fail(buffer.place, "%s", reason) end
    ---@cast bytes -nil
    source = { bytes = bytes, start = 0, size = #bytes }
  end
  if not source then self:fail(buffer.place, "has no 'uri', and is not a GLB's binary chunk") end
  ---@cast source table
  if source.size < buffer.byteLength then
    self:fail(buffer.place, "is cut short: %d of %d bytes", source.size, buffer.byteLength)
  end
  buffer.source = source
end

---Gives a buffer view the `bytes` that it lies in, and its `start` within them.
---@param view? table
function Document:load_view(view)
  if not view or view.bytes then return end
  local buffer = view.buffer
  if view.byteOffset + view.byteLength > buffer.byteLength then
    self:fail(view.place, "runs past the %d bytes of %s", buffer.byteLength, buffer.place)
  end
  if not buffer.source then self:load_buffer(buffer) end
  view.bytes, view.start = buffer.source.bytes, buffer.source.start + view.byteOffset
end

---Makes an accessor ready for the C core.
---@param accessor table
---@param use string for messages
---@param type string what it must be
---@param other_type? string
function Document:load_accessor(accessor, use, type, other_type)
  if accessor.type ~= type and accessor.type ~= other_type then
    self:fail(accessor.place, "must be %s to serve as %s, not %s", type, use, accessor.type)
  end
  accessor.width = terms.WIDTHS[accessor.type]
  self:load_view(accessor.bufferView)
  if accessor.sparse then
    self:load_view(accessor.sparse.indices.bufferView)
    self:load_view(accessor.sparse.values.bufferView)
    self:spend(accessor.place, 4 * accessor.sparse.count)
  end
end

---@param accessor table
---@param use string
---@param type string
---@return string floats packed
function Document:read_floats(accessor, use, type)
  self:load_accessor(accessor, use, type)
  if not accessor.floats then
    self:spend(accessor.place, 16 * accessor.count * accessor.width)
    accessor.floats = self:call(nil, core.gltf_read_floats, accessor)
  end
  return accessor.floats
end

---@return string json
function Document:split_glb(bytes)
  if #bytes < 20 then self:fail("offset " .. #bytes, "the GLB header is cut short") end
  local version, length = string.unpack("<I4I4", bytes, 5)
  if version ~= 2 then self:fail("offset 4", "rast reads GLB version 2, not %d", version) end
  if length > #bytes then
    self:fail("offset " .. #bytes, "the file is cut short: its header says %d bytes", length)
  end
  local json, at = nil, 12
  while at + 8 <= length and not self.binary do
    local size, kind = string.unpack("<I4c4", bytes, at + 1)
    if at + 8 + size > length then self:fail("offset " .. at, "a chunk runs past the end") end
    if not json and kind ~= terms.JSON_CHUNK then break end
    json = json or bytes:sub(at + 9, at + 8 + size)
    if kind == terms.BINARY_CHUNK then
      self.binary = { bytes = bytes, start = at + 8, size = size }
    end
    at = at + 8 + size
  end
  if not json then self:fail("offset 12", "the first chunk is not JSON") end
  ---@cast json string
  return json:sub(1, (json:find("\0", 1, true) or 0) - 1) -- some writers pad it with zeros
end

function Document:parse_json(text)
  local parser = cjson.new() -- its settings are ours alone, and it notes the current locale
  parser.decode_max_depth(MAX_JSON_DEPTH)
  parser.decode_invalid_numbers(false)
  local parsed, result = pcall(parser.decode, text)
  if parsed then return result end
  local offset = tonumber(result:match "at character (%d+)" or 1)
  local _, breaks = text:sub(1, offset - 1):gsub("\n", "")
  self:fail("line " .. breaks + 1, "not valid JSON: %s", result)
end

function Document:check_support()
  local asset = self.header.asset
  if not asset.version:find "^2%." or (asset.minVersion or "2.0") ~= "2.0" then
    self:fail("asset", "rast reads glTF 2.0, not %s", asset.minVersion or asset.version)
  end
  local lacking = {}
  for _, name in ipairs(self.header.extensionsRequired) do
    if not SUPPORTED[name] then lacking[#lacking + 1] = name end
  end
  if #lacking > 0 then
    self:fail("extensionsRequired", "rast does not support %s", table.concat(lacking, ", "))
  end
  for _, name in ipairs(self.header.extensionsUsed) do
    if not SUPPORTED[name] then lacking[#lacking + 1] = name end
  end
  if #lacking > 0 then self:warn("extensionsUsed", "ignoring %s", table.concat(lacking, ", ")) end
end

---@param path string
---@param files rast.SideFiles
---@return rast.gltf.Document
function Document.open(path, files)
  local bytes, reason = core.read_file(path)
  if not bytes then error(reason, 0) end
  local budget = FREE_BYTES + BYTES_PER_BYTE_READ * #bytes
  local self =
    setmetatable({ path = path, files = files, budget = budget, side_files = {} }, Document)
  if bytes:sub(1, 4) == terms.GLB_MAGIC then bytes = self:split_glb(bytes) end
  local json = self:parse_json(core.decode_text(path, bytes))
  self.header = schema.header(self, json)
  self.saved_by_rast = (self.header.asset.generator or ""):match "^[^ ]*" == terms.GENERATOR
  self:check_support()
  self.json = schema.body(self, json)
  return self
end

return Document
