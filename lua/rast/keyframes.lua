-- rast.keyframes: a function of time through given values.
local core, rast = require "rast.core", require "rast"

local EASE_NAMES = { "linear", "step", "smooth" }
local EASES = {
  function(s) return s end,
  function() return 0 end,
  function(s) return s * s * (3 - 2 * s) end,
}
local VECTORS = { [2] = "vec2", [3] = "vec3", [4] = "vec4" }

local function is_finite(x) return type(x) == "number" and x - x == 0 end

-- A key's value, with lists and colours made vectors, and its kind; nothing if it is none of them.
local function read_value(value)
  if is_finite(value) then return value, "number" end
  if type(value) == "string" and core.to_color(value) then return rast.color(value), "vec4" end
  local kind = core.type_of(value)
  if kind == "quat" then return value, kind end
  local parts = kind == "vector" and { value:unpack() } or value
  if type(parts) ~= "table" or not VECTORS[#parts] then return end
  for i = 1, #parts do
    if not is_finite(parts[i]) then return end
  end
  return rast[VECTORS[#parts]](table.unpack(parts)), VECTORS[#parts]
end

local function read_keys(keys)
  local function refuse(i, problem) error(("keyframes: key %d %s"):format(i, problem), 4) end
  local times, values, first_kind = {}, {}, nil
  for i = 1, math.max(#keys, 1) do
    local key = keys[i]
    if type(key) ~= "table" or not is_finite(key[1]) then refuse(i, "must be { time, value }") end
    local value, kind = read_value(key[2])
    if not kind then refuse(i, "must hold a finite number, a vector, a colour or a quat") end
    first_kind = first_kind or kind
    if kind ~= first_kind then
      refuse(i, ("holds a %s, but key 1 a %s"):format(kind, first_kind))
    end
    if i > 1 and key[1] < times[i - 1] then refuse(i, "is earlier than the key before it") end
    times[i], values[i] = key[1], value
  end
  return times, values, first_kind
end

local function read_ease(keys)
  local named = {}
  for key, value in pairs(keys) do
    if not (math.type(key) == "integer" and key >= 1 and key <= #keys) then named[key] = value end
  end
  core.check_keys(named, { "ease" }, "keyframes")
  return EASES[core.check_choice(keys.ease or "linear", EASE_NAMES, "keyframes: 'ease'")]
end

-- The last key at or before t, which lies from the first time up to, but not at, the last.
local function key_before(times, t)
  local low, high = 1, #times
  while high - low > 1 do
    local middle = (low + high) // 2
    if times[middle] <= t then
      low = middle
    else
      high = middle
    end
  end
  return low
end

---@param keys rast.Keys
---@return fun(t: number): any
return function(keys)
  if type(keys) ~= "table" then
    error("keyframes: expected a list of keys, got " .. type(keys), 2)
  end
  local ease = read_ease(keys)
  local times, values, kind = read_keys(keys)
  return function(t)
    if type(t) ~= "number" or t ~= t then error("keyframes: the time must be a number", 2) end
    if t >= times[#times] then return values[#values] end
    if t < times[1] then return values[1] end
    local i = key_before(times, t)
    local from, to, share =
      values[i], values[i + 1], ease((t - times[i]) / (times[i + 1] - times[i]))
    if share == 0 then return from end
    return kind == "quat" and from:slerp(to, share) or from + (to - from) * share
  end
end
