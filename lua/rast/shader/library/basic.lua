-- Lua's basic, table and string functions.
local Context = require "rast.shader.context"
local convert = require "rast.shader.convert"
local define = require "rast.shader.library.define"
local operators = require "rast.shader.operators"
local tables = require "rast.shader.tables"
local values = require "rast.shader.values"

local error, getmetatable, rawget, select, type = error, getmetatable, rawget, select, type
local METATABLE = values.METATABLE

local function check_table(context, value)
  if not tables.is_table(value) then
    context:fail("table expected, got %s", context:a_value(value))
  end
  return value
end

local function check_known(context, value, what)
  value = convert.number(context, value, what)
  if type(value) ~= "number" then context:refuse("%s must be known when compiling", what) end
  return math.tointeger(value) or context:fail("%s must be a whole number", what)
end

define.builtin(type, function(_, value) return values.type(value) end)
define.builtin(rawequal, function(context, a, b)
  if not values.is_number(a) then return rawequal(a, b) end
  return values.boolean(operators.compare(context, "eq", a, b))
end)
define.builtin(
  rawget,
  function(context, object, key) return tables.get(context, check_table(context, object), key) end
)
define.builtin(
  rawlen,
  function(context, object)
    return type(object) == "string" and #object
      or tables.length(context, check_table(context, object))
  end
)
define.builtin(rawset, function(context, object, key, value)
  tables.set(context, check_table(context, object), key, value)
  return object
end)
define.builtin(setmetatable, function(context, object, metatable)
  if metatable ~= nil then check_table(context, metatable) end
  tables.set(context, check_table(context, object), METATABLE, metatable)
  return object
end)
define.builtin(getmetatable, function(context, object)
  if values.type(object) == "userdata" or type(object) == "string" then
    context:refuse "a shader can get only a table's metatable: use 'type'"
  end
  if not tables.is_table(object) then return nil end
  return operators.metamethod(context, object, "__metatable") or tables.metatable(context, object)
end)

define.builtin(select, function(context, which, ...)
  if which == "#" then return select("#", ...) end
  return operators.natively(context, select, check_known(context, which, "select's index"), ...)
end, true)

define.builtin(error, function(context, message, level)
  if type(message) ~= "string" then message = "the shader raised " .. context:a_value(message) end
  level = math.type(level) == "integer" and level or 1
  Context.raise("error", (level > 0 and context:where(level) or "") .. message)
end)

define.in_lua(function(holds, ...)
  if not holds then error(... or "assertion failed!") end
  return holds, ...
end, assert)

local function next_in_list(list, i)
  i = i + 1
  local value = list[i]
  if value ~= nil then return i, value end
end
define.in_lua(next_in_list)
define.in_lua(function(list) return next_in_list, list, 0 end, ipairs)

local key_after = define.intrinsic(function(context, object, key)
  local keys = tables.keys(context, check_table(context, object))
  if values.kind(key) == "node" then
    context:refuse "'pairs' must know each key when compiling: count with a numeric 'for'"
  end
  local place = key == nil and 0 or object.places[key] or context:fail "invalid key to 'next'"
  return keys[keys[place + 1] == METATABLE and place + 2 or place + 1]
end)

local function next_pair(object, key)
  repeat
    key = key_after(object, key)
    if key == nil then return nil end
  until rawget(object, key) ~= nil
  return key, rawget(object, key)
end
define.in_lua(next_pair, next)

local metamethod = define.intrinsic(operators.metamethod)

define.in_lua(function(object)
  local handler = metamethod(object, "__pairs")
  if handler then return handler(object) end
  return next_pair, object, nil
end, pairs)

define.in_lua(function(...) return { n = select("#", ...), ... } end, table.pack)

define.builtin(table.unpack, function(context, list, first, last)
  first = check_known(context, first or 1, "the start of table.unpack")
  last = check_known(context, last or operators.length(context, list), "the end of table.unpack")
  if last - first > 10000 then context:fail "too many results to unpack" end
  local items = {}
  for i = first, last do
    items[i - first + 1] = operators.index(context, list, i)
  end
  return table.unpack(items, 1, last - first + 1)
end)

define.in_lua(function(list, ...)
  local last, place, value = #list + 1, ...
  if select("#", ...) == 1 then
    list[last] = ...
    return
  elseif place < 1 or place > last then
    error "bad argument #2 to 'insert' (position out of bounds)"
  end
  for i = last, place + 1, -1 do
    list[i] = list[i - 1]
  end
  list[place] = value
end, table.insert)

define.in_lua(function(list, place)
  local last = #list
  place = place or last
  local value = list[place]
  for i = place, last - 1 do
    list[i] = list[i + 1]
  end
  if place <= last then list[last] = nil end
  return value
end, table.remove)

-- Which pairs are compared does not depend on the values, so every index is known.
define.in_lua(function(list, before)
  for last = 2, #list do
    for i = last, 2, -1 do
      local a, b = list[i - 1], list[i]
      if before and before(b, a) or not before and b < a then
        list[i - 1], list[i] = b, a
      end
    end
  end
end, table.sort)

local NO_STRINGS = "a shader cannot make a string from a varying number: use the number itself"

for name in ("byte char find format len lower match rep reverse sub upper"):gmatch "%S+" do
  define.pure(string[name], nil, NO_STRINGS)
end
define.pure(table.concat, nil, NO_STRINGS)
define.pure(tostring, nil, NO_STRINGS)
define.pure(tonumber, function(_, value) return values.is_number(value) and value or nil end)
