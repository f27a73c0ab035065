-- A glTF file in the making: its JSON, and the pieces of its one buffer.
local cjson = require "cjson"
local core = require "rast.core"
local files = require "rast.model.files"
local rast = require "rast"
local terms = require "rast.gltf.terms"
local warn = require "rast.warn"

local MAX_BYTES = 0xFFFFFFFF

---@class rast.gltf.Builder
---@field path string
---@field json table
---@field pieces string[]
---@field size integer of the pieces together
---@field memos table<any, any>
local Builder = {}
Builder.__index = Builder

---@param path string
---@return rast.gltf.Builder
function Builder.new(path)
  local json = { asset = { version = "2.0", generator = terms.GENERATOR .. " " .. rast.version } }
  return setmetatable({ path = path, json = json, pieces = {}, size = 0, memos = {} }, Builder)
end

local VALUE = {}

---What `make` returned the first time that it was asked for with these keys, none of them nil.
---@generic T
---@param keys any[]
---@param make fun(): T
---@return T
function Builder:once(keys, make)
  local memo = self.memos
  for _, key in ipairs(keys) do
    memo[key] = memo[key] or {}
    memo = memo[key]
  end
  if memo[VALUE] == nil then memo[VALUE] = make() or false end
  return memo[VALUE]
end

---@param message string a format for the rest; each distinct warning is given once
function Builder:warn(message, ...)
  local text = self.path .. ": " .. message:format(...)
  self:once({ "warning", text }, function() return warn("%s", text) end)
end

---@param collection string
---@param object any
---@return integer index from 0
function Builder:add(collection, object)
  local list = self.json[collection] or {}
  self.json[collection], list[#list + 1] = list, object
  return #list - 1
end

---Gives `owner` an extension, and declares that the file uses it.
---@param owner table
---@param name string
---@param value table
function Builder:extend(owner, name, value)
  owner.extensions = owner.extensions or {}
  owner.extensions[name] = value
  self:once({ "extension", name }, function() return self:add("extensionsUsed", name) end)
end

local function padding(size, filler) return filler:rep(-size % 4) end

---@param bytes string
---@param target? integer
---@return integer index
function Builder:add_view(bytes, target)
  local view = { buffer = 0, byteOffset = self.size, byteLength = #bytes, target = target }
  table.insert(self.pieces, bytes)
  table.insert(self.pieces, padding(#bytes, "\0"))
  self.size = self.size + #bytes + -#bytes % 4
  return self:add("bufferViews", view)
end

---@param bytes string
---@param accessor table with its `type`, and its `componentType` unless that is float
---@param target? integer
---@return integer index
function Builder:add_accessor(bytes, accessor, target)
  accessor.componentType = accessor.componentType or terms.FLOAT
  local component_bytes = accessor.componentType == terms.UINT16 and 2 or 4
  accessor.count = #bytes // (component_bytes * terms.WIDTHS[accessor.type])
  accessor.bufferView = self:add_view(bytes, target)
  return self:add("accessors", accessor)
end

---A name that is not UTF-8 is taken to be Latin-1.
local function as_utf8(text)
  if utf8.len(text) then return text end
  return (text:gsub("[\128-\255]", function(byte) return utf8.char(byte:byte()) end))
end

---cjson spells each value, but would order keys differently on each run.
local function encode(value, spell)
  if type(value) ~= "table" then
    return spell(type(value) == "string" and as_utf8(value) or value)
  end
  local items = {}
  for i, item in ipairs(value) do
    items[i] = encode(item, spell)
  end
  if #items > 0 then return "[" .. table.concat(items, ",") .. "]" end
  for key in pairs(value) do
    items[#items + 1] = key
  end
  table.sort(items, Builder.in_byte_order)
  for i, key in ipairs(items) do
    items[i] = '"' .. key .. '":' .. encode(value[key], spell)
  end
  return "{" .. table.concat(items, ",") .. "}"
end

---Unlike `<`, whatever the locale.
function Builder.in_byte_order(a, b)
  for i = 1, math.min(#a, #b) do
    if a:byte(i) ~= b:byte(i) then return a:byte(i) < b:byte(i) end
  end
  return #a < #b
end

function Builder:write_glb()
  if self.size > 0 then self:add("buffers", { byteLength = self.size }) end
  local json = encode(self.json, cjson.new().encode)
  json = json .. padding(#json, " ")
  local length = 20 + #json + (self.size > 0 and 8 + self.size or 0)
  if length > MAX_BYTES then error(self.path .. ": a GLB file cannot hold more than 4 GiB", 0) end
  local start = string.pack("<c4I4I4I4c4", terms.GLB_MAGIC, 2, length, #json, terms.JSON_CHUNK)
  local chunk = self.size > 0 and string.pack("<I4c4", self.size, terms.BINARY_CHUNK) or ""
  table.insert(self.pieces, 1, start .. json .. chunk)
  core.write_file(self.path, table.concat(self.pieces))
end

local function percent_encode(name)
  return (name:gsub("[^A-Za-z0-9._~-]", function(byte) return ("%%%02X"):format(byte:byte()) end))
end

---NAME.gltf, with all its binary data in NAME.bin.
function Builder:write_gltf()
  local folder, stem = files.split(self.path)
  local buffer = { byteLength = self.size, uri = percent_encode(stem .. ".bin") }
  if self.size > 0 then self:add("buffers", buffer) end
  local json = encode(self.json, cjson.new().encode)
  if self.size > 0 then
    core.write_file(folder .. "/" .. stem .. ".bin", table.concat(self.pieces))
  end
  core.write_file(self.path, json)
end

return Builder
