-- glTF and GLB. Random bytes seldom leave JSON valid, so most changes are made to its values.
local cjson, rast, trial = require "cjson.safe", require "rast", require "fuzz.trial"

local NUMBERS =
  { -1, 0, 1, 2, 3, 4, 5, 6, 12, 0.5, 255, 65536, 2 ^ 31, 2 ^ 32, 1e38, -1e300, 1e-44 }
local OTHERS = { 5120, 5121, 5122, 5123, 5125, 5126, "", "MAT4", "STEP", true, cjson.null }
local WORDS = { 0, 1, 0xFF, 0xFFFF, 0xFFFFFFFF, 0x7F800000, 0x7F7FFFFF, 0xFF7FFFFF, 0x3F800000 }

local function any(list) return list[math.random(#list)] end

local function list_places(holder, places)
  for key, value in pairs(holder) do
    places[#places + 1] = { holder, key }
    if type(value) == "table" then list_places(value, places) end
  end
  return places
end

local function copy(value) return cjson.decode(cjson.encode(value)) end

local JSON_CHANGES = {
  function(holder, key) holder[key] = any(NUMBERS) end,
  function(holder, key) holder[key] = any(OTHERS) end,
  function(holder, key) holder[key] = (tonumber(holder[key]) or 0) + any { -4, -1, 1, 4 } end,
  function(holder, key) holder[math.type(key) and #holder or key] = nil end,
  function(holder, key, other) holder[key] = copy(other[1][other[2]]) end,
  function(holder, key, other)
    local from, name = table.unpack(math.type(key) and { holder, key } or other)
    holder[math.type(key) and #holder + 1 or tostring(name)] = copy(from[name])
  end,
}

local function change_word(bytes)
  local at = 4 * math.random(0, #bytes // 4 - 1)
  return bytes:sub(1, at) .. string.pack("<I4", any(WORDS)) .. bytes:sub(at + 5)
end

local function mutate(bytes, seed)
  math.randomseed(seed)
  local json, binary = bytes, ""
  if #bytes > 20 and bytes:find "^glTF" then
    local size = string.unpack("<I4", bytes, 13)
    json, binary = bytes:sub(21, 20 + size), bytes:sub(29 + size)
  end
  local document = cjson.decode(json)
  if type(document) ~= "table" or not next(document) or math.random(10) == 1 then return nil end
  if #binary >= 4 and math.random(3) == 1 then
    binary = change_word(binary)
  else
    local places = list_places(document, {})
    local holder, key = table.unpack(any(places))
    any(JSON_CHANGES)(holder, key, any(places))
  end
  json = cjson.encode(document) or json
  local chunks = ("<I4c4"):pack(#json, "JSON") .. json .. ("<I4c4"):pack(#binary, "BIN") .. binary
  return ("<c4I4I4"):pack("glTF", 2, 12 + #chunks) .. chunks
end

local function use(model)
  trial.draw(model)
  for index, animation in ipairs(model.animations) do
    trial.draw(model:pose(index, animation.duration * 0.4))
  end
end

local function run(bytes)
  local path = trial.write("input.gltf", bytes)
  trial.run("input.gltf", function() return rast.load(path) end, use)
end

return { run = run, mutate = mutate }
