-- Checks that a value is a number, vector or colour, by the rules of rast's own functions, and
-- turns known values back into real ones.
local core = require "rast.core"
local tables = require "rast.shader.tables"
local values = require "rast.shader.values"

local rast, kind, tuple = core.public, values.kind, values.tuple

local MAX_EXPORT_DEPTH = 4

local convert = {}

local function check_number(context, value, what)
  if values.is_number(value) then return value end
  return type(value) == "string" and tonumber(value)
    or context:fail("%s must be a number, got %s", what, context:a_value(value))
end

---@return rast.shader.Number
function convert.number(context, value, what) return context:split(check_number, value, what) end

---The numbers of a table that is a list of `low` to `high` of them, or nil.
function convert.list(context, value, low, high, what)
  local length = tables.is_table(value) and tables.length(context, value)
  if kind(length) == "node" then length = #value.fields end
  if not length or length < low or length > high then return nil end
  local parts = {}
  for i = 1, length do
    parts[i] = convert.number(context, tables.get(context, value, i), "each item of " .. what)
  end
  return parts
end

local function to_vector(context, value, what)
  if values.is_vector(value) then return value end
  local parts = convert.list(context, value, 2, 4, what)
  return parts and tuple(parts)
end

local function check_vector(context, value, what, size)
  local vector = to_vector(context, value, what)
  if vector and #vector == (size or #vector) then return vector end
  local expected = size and "vec" .. size or "vector"
  context:fail("%s must be a %s, got %s", what, expected, context:a_value(vector or value))
end

---A vector or a list of numbers, of any size unless one is given.
---@return rast.shader.Tuple
function convert.vector(context, value, what, size)
  return context:split(check_vector, value, what, size)
end

---The same, or a number for each component.
function convert.spread(context, value, what, size)
  if not values.is_number(value) then return convert.vector(context, value, what, size) end
  return tuple(table.move({ value, value, value, value }, 1, size, 1, {}))
end

local function check_color(context, value, what)
  if values.is_number(value) then return tuple { value, value, value, 1 } end
  local color = type(value) == "string" and { core.to_color(value) }
    or to_vector(context, value, what)
  if color and #color >= 3 then return tuple { color[1], color[2], color[3], color[4] or 1 } end
  local forms = 'a vec3, a vec4, a number, { r, g, b[, a] } or "#rrggbb"'
  context:fail("%s must be a colour (%s), got %s", what, forms, context:a_value(value))
end

---@return rast.shader.Tuple vec4
function convert.color(context, value, what) return context:split(check_color, value, what) end

local export

local function export_table(context, object, depth)
  if depth > MAX_EXPORT_DEPTH then return false end
  local real = {}
  for _, key in ipairs(tables.keys(context, object)) do
    local known, field = export(context, tables.get(context, object, key), depth + 1)
    if not known or type(key) == "table" then return false end
    real[key] = field
  end
  return true, real
end

---Returns true and the real value, or false if it is not wholly known.
function export(context, value, depth)
  if type(value) ~= "table" then return true, value end
  if tables.is_table(value) then return export_table(context, value, depth or 1) end
  if value.kind ~= "tuple" then return false end
  for i = 1, #value do
    if type(value[i]) ~= "number" then return false end
  end
  return true, rast[value.type](table.move(value, 1, #value, 1, {}))
end

convert.export = export

return convert
