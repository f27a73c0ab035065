-- The distance functions of simple solids and of two fractals, centred on the origin.
local rast = require("rast.core").public
local shapes = require "rast.sdf.shapes"

local vec2, vec3, box_distance = rast.vec2, rast.vec3, shapes.box_distance
local abs, min, max, sin, cos = math.abs, math.min, math.max, math.sin, math.cos

local BULB_ROUNDS = 6

local function centred(half, fn) return shapes.leaf(fn, -half, half) end

local primitives = {}

---@param radius number
function primitives.sphere(radius)
  return centred(vec3(radius), function(p) return p:length() - radius end)
end

---@param size rast.Vec3
function primitives.box(size)
  local half = size / 2
  return centred(half, function(p) return box_distance(p:abs() - half) end)
end

---@param radius number
---@param height number
function primitives.cylinder(radius, height)
  return centred(vec3(radius, height / 2, radius), function(p)
    local beyond = vec2(p.xz:length() - radius, abs(p.y) - height / 2)
    return beyond:max(0):length() + min(max(beyond.x, beyond.y), 0)
  end)
end

---@param radius number
---@param tube number
function primitives.torus(radius, tube)
  local half = vec3(radius + tube, tube, radius + tube)
  return centred(half, function(p) return vec2(p.xz:length() - radius, p.y):length() - tube end)
end

---Each level bores three square tunnels through every cube that the last one left.
---@param levels integer
function primitives.menger(levels)
  return centred(vec3(1), function(p)
    local distance = box_distance(p:abs() - 1)
    for level = 0, levels - 1 do
      local side = 2 / 3 ^ level
      local off = (rast.fract(p / side + 0.5) - 0.5):abs()
      local middle = max(min(off.x, off.y), min(max(off.x, off.y), off.z))
      distance = max(distance, (1 / 6 - middle) * side)
    end
    return distance
  end)
end

-- Raises the length to the power and multiplies both spherical angles by it.
local function bulb_power(z, length, power)
  local polar, around = power * math.atan(z.xz:length(), z.y), power * math.atan(z.x, z.z)
  return vec3(sin(polar) * sin(around), cos(polar), sin(polar) * cos(around)) * length
end

-- The same for a power of 2^doublings, by squaring each angle's unit complex number.
local function bulb_doubled(z, length, doublings)
  local across = max(z.xz:length(), 1e-15)
  local polar, around = vec2(z.y, across):normalize(), z.zx / across
  for _ = 1, doublings do
    polar = vec2(polar.x * polar.x - polar.y * polar.y, 2 * polar.x * polar.y)
    around = vec2(around.x * around.x - around.y * around.y, 2 * around.x * around.y)
  end
  return vec3(polar.y * around.y, polar.x, polar.y * around.x) * length
end

---The points whose orbit under z^power + p stays small. The distance is estimated from how fast
---it escapes, which holds only nearby, so from afar it is that of the enclosing sphere.
---@param power number
function primitives.mandelbulb(power)
  local radius, doublings = 2 ^ (1 / (power - 1)), math.tointeger(math.log(power, 2))
  local escape = radius + 0.9
  return centred(vec3(radius), function(p)
    local z, length, slope = p, p:length(), 1
    for _ = 1, BULB_ROUNDS do
      if length > escape then break end
      local grown = length ^ (power - 1)
      slope = power * grown * slope + 1
      z = p
        + (
          doublings and bulb_doubled(z, grown * length, doublings)
          or bulb_power(z, grown * length, power)
        )
      length = z:length()
    end
    length = max(length, 1e-6)
    return max(min(0.5 * math.log(length / radius) * length / slope, 0.25), p:length() - radius)
  end)
end

return primitives
