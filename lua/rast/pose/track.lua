-- The value of one animated property at a time.
local rast = require "rast"

local unpack = string.unpack

local track = {}

---Keys as glTF has them. A cubic key is three values: its way in, itself, and its way out.
---@class rast.Track
---@field times string packed floats that never decrease
---@field values string packed floats
---@field width integer floats in a value
---@field interpolation "STEP"|"LINEAR"|"CUBICSPLINE"

local function time_of(times, key) return (unpack("f", times, 4 * key + 1)) end

---@return integer key the last at or before t, counted from 0
---@return number share of the way to the next; 0 outside the keys
---@return number span in seconds
local function locate(times, t)
  local low, high = 0, #times // 4 - 1
  if t >= time_of(times, high) then return high, 0, 0 end
  if t <= time_of(times, low) then return low, 0, 0 end
  while high - low > 1 do
    local middle = (low + high) // 2
    if unpack("f", times, 4 * middle + 1) <= t then
      low = middle
    else
      high = middle
    end
  end
  local start = time_of(times, low)
  local span = time_of(times, high) - start
  return low, (t - start) / span, span
end

---The sum of the values from number `first` on, each times its factor.
local function combine(self, first, factors)
  local values, width, sum = self.values, self.width, {}
  for k = 1, width do
    local total, at = 0, 4 * (first * width + k) - 3
    for i = 1, #factors do
      total = total + factors[i] * unpack("f", values, at + 4 * width * (i - 1))
    end
    sum[k] = total
  end
  return sum
end

local ALONE = { 1 }

local function numbers_at(self, key, s, span)
  local is_cubic = self.interpolation == "CUBICSPLINE"
  local first = is_cubic and 3 * key + 1 or key
  if s == 0 or self.interpolation == "STEP" then return combine(self, first, ALONE) end
  if not is_cubic then return combine(self, first, { 1 - s, s }) end
  local rest, eased = 1 - s, s * s * (3 - 2 * s)
  return combine(self, first, { 1 - eased, span * s * rest * rest, -span * s * s * rest, eased })
end

---@param self rast.Track
---@param t number
---@return number[]
function track.numbers(self, t) return numbers_at(self, locate(self.times, t)) end

local function unit_quat(x, y, z, w)
  local length = math.sqrt(x * x + y * y + z * z + w * w)
  return length > 0 and rast.quat(x / length, y / length, z / length, w / length) or rast.quat()
end

---@param self rast.Track
---@param t number
---@return rast.Quat
function track.rotation(self, t)
  local key, s, span = locate(self.times, t)
  if s == 0 or self.interpolation ~= "LINEAR" then
    return unit_quat(table.unpack(numbers_at(self, key, s, span)))
  end
  local from = unit_quat(unpack("ffff", self.values, 16 * key + 1))
  return from:slerp(unit_quat(unpack("ffff", self.values, 16 * key + 17)), s)
end

return track
