-- A camera's place as a point that it looks at, two angles and a distance.
local rast = require "rast"

---@class rast.Orbit
---@field target rast.Vec3
---@field azimuth number from +Z towards +X
---@field elevation number
---@field distance number
---@field fov number
local Orbit = {}
Orbit.__index = Orbit

local LONG_LENS, QUARTER_TURN = math.rad(28), math.pi / 2

---@param azimuth number
---@param elevation number
---@return rast.Orbit
function Orbit.new(azimuth, elevation)
  local orbit = { azimuth = azimuth, elevation = elevation, distance = 1, fov = LONG_LENS }
  orbit.target = rast.vec3(0)
  return setmetatable(orbit, Orbit)
end

---The orbit that starts where a camera is, about the point in front of it nearest to `subject`.
---@param camera rast.Camera
---@param subject rast.Vec3
---@return rast.Orbit
function Orbit.from_camera(camera, subject)
  local to_world = camera:view_matrix():inverse()
  local eye, back = to_world:point { 0, 0, 0 }, to_world:direction({ 0, 0, 1 }):normalize()
  local orbit = Orbit.new(math.atan(back.x, back.z), math.asin(rast.clamp(back.y, -1, 1)))
  orbit.distance = math.max((eye - subject):dot(back), 0.25 * (eye - subject):length(), 1e-6)
  orbit.target = eye - back * orbit.distance
  if camera.kind == "perspective" then orbit.fov = camera.fov end
  return orbit
end

---@return rast.Vec3 right
---@return rast.Vec3 up
---@return rast.Vec3 back
function Orbit:axes()
  local right = rast.vec3(math.cos(self.azimuth), 0, -math.sin(self.azimuth))
  local level = right:cross { 0, 1, 0 }
  local back = level * math.cos(self.elevation) + rast.vec3(0, math.sin(self.elevation), 0)
  return right, back:cross(right), back
end

---Centres a shape, and comes as close as keeps it within the share `fill` of the picture: each
---side of the view is pushed in until it touches.
---@param reach fun(direction: rast.Vec3): number the shape's greatest dot product with a direction
---@param aspect number
---@param fill number
function Orbit:fit(reach, aspect, fill)
  local right, up, back = self:axes()
  local function beyond(direction) return reach(direction) - self.target:dot(direction) end
  local slope = math.tan(self.fov / 2) * fill
  self.distance = 1e-6
  for _, side in ipairs { { right, slope * aspect }, { up, slope } } do
    local axis, lean = side[1], side[2]
    local high, low = beyond(back * lean + axis), beyond(back * lean - axis)
    self.distance = math.max(self.distance, (high + low) / (2 * lean))
    self.target = self.target + axis * ((high - low) / 2)
  end
end

---Moves round the target by angles.
---@param sideways number
---@param upwards number
function Orbit:turn(sideways, upwards)
  self.azimuth = self.azimuth + sideways
  self.elevation = math.max(-QUARTER_TURN, math.min(self.elevation + upwards, QUARTER_TURN))
end

---Moves the target by shares of the picture's height.
---@param sideways number
---@param upwards number
function Orbit:pan(sideways, upwards)
  local right, up = self:axes()
  local height = 2 * self.distance * math.tan(self.fov / 2)
  self.target = self.target + (right * sideways + up * upwards) * height
end

---@return rast.Camera
function Orbit:camera()
  local _, up, back = self:axes()
  local position = self.target + back * self.distance
  return rast.camera.perspective {
    position = position,
    target = self.target,
    up = up,
    fov = self.fov,
  }
end

return Orbit
