-- The vocabulary of rast.gltf.read.schema. A check takes a decoded JSON value and returns what the
-- loader should see in its place, or refuses the file, naming where the value is.
local null = require("cjson").null

local checks = {}

---@class rast.gltf.Walk
---@field document rast.gltf.Document
---@field trail (string|integer)[] the keys that lead to the value being checked
---@field lists table<string, table[]> the objects that an index may refer to, by collection

---@alias rast.gltf.Check fun(value: any, walk: rast.gltf.Walk, into?: table): any

local LARGEST = 1e30 -- leaves room for arithmetic in 32-bit floats

local function refuse(walk, message, ...)
  local steps = {}
  for i, key in ipairs(walk.trail) do
    steps[i] = math.type(key) and ("[%d]"):format(key - 1) or (i > 1 and "." or "") .. key
  end
  walk.document:fail(#steps > 0 and table.concat(steps) or "JSON", message, ...)
end

local function descend(walk, key, check, value, into)
  local depth = #walk.trail + 1
  walk.trail[depth] = key
  local result = check(value, walk, into)
  walk.trail[depth] = nil
  return result
end

local function is_list(value) return type(value) == "table" and (value[1] or not next(value)) end

local function of_type(name)
  return function(value, walk)
    if type(value) ~= name then refuse(walk, "must be a %s", name) end
    return value
  end
end

checks.string, checks.boolean = of_type "string", of_type "boolean"

---@type rast.gltf.Check
function checks.anything(value) return value end

---@type rast.gltf.Check
function checks.number(value, walk)
  if type(value) == "number" and math.abs(value) <= LARGEST then return value end
  refuse(walk, "must be a finite number")
end

---@param low integer
---@param high? integer
---@return rast.gltf.Check
function checks.integer(low, high)
  high = high or math.maxinteger >> 11
  return function(value, walk)
    local whole = type(value) == "number" and math.tointeger(value)
    if whole and whole >= low and whole <= high then return whole end
    refuse(walk, "must be a whole number from %d to %d", low, high)
  end
end

---@param ... string|integer
---@return rast.gltf.Check
function checks.one_of(...)
  local allowed, names = {}, table.concat({ ... }, ", ")
  for _, value in ipairs { ... } do
    allowed[value] = value
  end
  return function(value, walk) return allowed[value] or refuse(walk, "must be one of %s", names) end
end

---An index, which is replaced by the object that it refers to.
---@param collection string
---@return rast.gltf.Check
function checks.reference(collection)
  return function(value, walk)
    local list = walk.lists[collection]
    local object = type(value) == "number" and list[value + 1]
    return object or refuse(walk, "must be the index of one of the %d %s", #list, collection)
  end
end

---@param check rast.gltf.Check for each item
---@param length? integer
---@return rast.gltf.Check
function checks.list(check, length)
  return function(value, walk, into)
    if not is_list(value) then refuse(walk, "must be a list") end
    if length and #value ~= length then refuse(walk, "must have %d items", length) end
    local list = into or {}
    for i, item in ipairs(value) do
      list[i] = descend(walk, i, check, item, list[i])
    end
    return list
  end
end

---@param check rast.gltf.Check for the value of each key
---@return rast.gltf.Check
function checks.dictionary(check)
  return function(value, walk)
    if type(value) ~= "table" or value[1] ~= nil then refuse(walk, "must be an object") end
    local result = {}
    for key, item in pairs(value) do
      result[key] = descend(walk, key, check, item)
    end
    return result
  end
end

function checks.required(check) return { check = check, required = true } end
function checks.default(check, value) return { check = check, default = value } end

---An object that may be absent, and then stands for one with all its defaults.
function checks.implied(check) return { check = check, default = check({}, { trail = {} }) } end

---Keys that are not listed are dropped, and `null` counts as absent.
---@param fields table<string, rast.gltf.Check|table>
---@return rast.gltf.Check
function checks.object(fields)
  local rules = {}
  for key, field in pairs(fields) do
    local rule = type(field) == "table" and field or { check = field }
    rules[#rules + 1] = { key, rule.check, rule.default, rule.required }
  end
  table.sort(rules, function(a, b) return a[1] < b[1] end)
  return function(value, walk, into)
    if type(value) ~= "table" or value[1] ~= nil then refuse(walk, "must be an object") end
    local object = into or {}
    for i = 1, #rules do
      local rule = rules[i]
      local key = rule[1]
      local given = value[key]
      if given ~= nil and given ~= null then
        object[key] = descend(walk, key, rule[2], given, object[key])
      elseif rule[4] then
        refuse(walk, "has no '%s'", key)
      elseif rule[3] ~= nil then
        object[key] = rule[3]
      end
    end
    return object
  end
end

return checks
