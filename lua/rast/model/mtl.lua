-- The syntax of MTL, the material library of an OBJ file.
local core = require "rast.core"
local files = require "rast.model.files"

local mtl = {}

-- MTL gives a bump map's height no unit, so `-bm 1` is taken as this share of the model's diagonal.
mtl.BUMP_SHARE = 0.002

---@class rast.MtlMap
---@field file string
---@field options table<string, (number|string)[]> by their names, without the dash

---A material's statements by their lower-case names: a list of numbers, or a map.
---@alias rast.MtlRecord table<string, any>

-- How many numbers each statement has at most.
local NUMERIC = { kd = 4, ks = 4, ke = 4, ns = 1, d = 1, tr = 1, illum = 1, pr = 1, pm = 1 }
local MAPS = {
  map_kd = "texture",
  map_ks = "specular_map",
  map_ke = "emissive_map",
  map_d = "opacity_map",
  map_opacity = "opacity_map",
  map_bump = "bump_map",
  bump = "bump_map",
  norm = "normal_map",
  map_kn = "normal_map",
  map_normal = "normal_map",
  disp = "height_map",
  map_disp = "height_map",
  map_pr = "roughness_map",
  map_pm = "metallic_map",
}
local NUMERIC_OPTIONS = { o = 3, s = 3, t = 3, mm = 2, bm = 1, boost = 1, texres = 1 }
local WORD_OPTIONS = {
  clamp = true,
  blendu = true,
  blendv = true,
  cc = true,
  imfchan = true,
  type = true,
  colorspace = true,
}

---@param text string
---@return string
function mtl.unquote(text) return text:match '^"(.*)"$' or text end

local function trim(text) return text:match "^.*[^ \t]" or "" end

---@return string? word
---@return integer after
local function word_at(text, at) return text:match("^[ \t]*([^ \t]+)[ \t]*()", at) end

---Reads one option and returns where it ends, or nil if there is none.
local function parse_option(text, at, options)
  local word, after = word_at(text, at)
  local name = word and word:sub(1, 1) == "-" and files.lower(word:sub(2))
  if not name or not (NUMERIC_OPTIONS[name] or WORD_OPTIONS[name]) then return nil end
  local values = {}
  for k = 1, NUMERIC_OPTIONS[name] or 1 do
    local value, beyond = word_at(text, after)
    if not value then break end
    values[k] = WORD_OPTIONS[name] and files.lower(value) or core.scan_number(value)
    if not values[k] then break end
    if values[k] ~= values[k] then values[k] = 0 end
    after = beyond
  end
  options[name] = values
  return after
end

---@return rast.MtlMap?
local function parse_map(text)
  local options, at = {}, 1
  for after in function() return parse_option(text, at, options) end do
    at = after
  end
  -- Some exporters put the options after the name.
  local name = text:sub(at)
  local tail = name:match "%.[A-Za-z]+()[ \t]+[-#]"
  if tail and not name:find "%.[A-Za-z]+$" then
    at = tail
    for after in function() return parse_option(name, at, options) end do
      at = after
    end
    name = name:sub(1, tail - 1)
  end
  return name ~= "" and { file = mtl.unquote(name), options = options } or nil
end

---@return number[]? numbers nil for a form that rast passes over, such as a spectrum
---@return string? fault
local function parse_numbers(text, most)
  if text:find "1%.#" then return nil end -- how Windows once printed NaN and infinity
  local numbers = {}
  for word in text:match("^[^#]*"):gmatch "[^ \t]+" do
    local lower = files.lower(word)
    if lower == "spectral" then return nil end
    if lower ~= "xyz" and lower ~= "-halo" then
      local number = core.scan_number(word)
      if not number then return nil, ('expected a number, got "%s"'):format(word:sub(1, 32)) end
      if number ~= number then return nil end
      numbers[#numbers + 1] = number
    end
  end
  if #numbers == 0 or most > 1 and #numbers == 2 then return nil, "too few numbers" end
  return numbers
end

---Each statement with its line's number. A backslash at the end of a line continues it.
local function statements(text)
  local next_line, number = (text:gsub("\r\n?", "\n") .. "\n"):gmatch "([^\n]*)\n", 0
  return function()
    local pieces, first = {}, number + 1
    for line in next_line do
      number, line = number + 1, trim(line)
      local continued = line:sub(-1) == "\\" and not line:find "^[ \t]*#"
      pieces[#pieces + 1] = continued and line:sub(1, -2) or line
      if not continued then break end
    end
    if pieces[1] then return trim(table.concat(pieces, " ")), first end
  end
end

---@param path string for messages
---@param bytes string
---@return rast.MtlRecord[] records each with its `name`
function mtl.parse(path, bytes)
  local records = {}
  for line, number in statements(core.decode_text(path, bytes)) do
    local word, after = word_at(line, 1)
    local key, rest, fault = files.lower(word or ""), word and line:sub(after) or "", nil
    if key == "newmtl" then
      records[#records + 1] = { name = rest }
    elseif MAPS[key] and records[1] then
      records[#records][MAPS[key]] = parse_map(rest)
    elseif NUMERIC[key] and records[1] then
      records[#records][key], fault = parse_numbers(rest, NUMERIC[key])
    end
    if fault then error(("%s:%d: %s: %s"):format(path, number, word, fault), 0) end
  end
  return records
end

return mtl
