-- A whole ray tracer as one shader, written as for plain Lua: records, ipairs, nil and recursion.
local rast = require "rast"
local vec3 = rast.vec3

local SUN = vec3(1, 2, 1):normalize()
local BALLS = {
  { centre = vec3(0, 0, -5), radius = 1, color = vec3(0.9, 0.15, 0.1), mirror = 0.25 },
  { centre = vec3(1.9, -0.3, -4.6), radius = 0.7, color = vec3(0.8), mirror = 0.8 },
  { centre = vec3(-1.7, -0.5, -4.2), radius = 0.5, color = vec3(0.1, 0.3, 0.9), mirror = 0 },
  { centre = vec3(0, -101, -5), radius = 100, color = vec3(0.5), mirror = 0.15 },
}

local function first_hit(origin, direction)
  local nearest, distance = nil, math.huge
  for _, ball in ipairs(BALLS) do
    local offset = origin - ball.centre
    local along = offset:dot(direction)
    local inside = along ^ 2 - offset:dot(offset) + ball.radius ^ 2
    local t = inside > 0 and -along - math.sqrt(inside)
    if t and t > 0.01 and t < distance then
      nearest, distance = ball, t
    end
  end
  return nearest, distance
end

local function trace(origin, direction, bounces)
  local ball, distance = first_hit(origin, direction)
  if not ball then return rast.mix(vec3(0.8), vec3(0.2, 0.4, 0.9), math.abs(direction.y) ^ 0.5) end
  local point = origin + direction * distance
  local normal = (point - ball.centre):normalize()
  local sunlight = first_hit(point, SUN) and 0 or math.max(0, normal:dot(SUN))
  local color = ball.color * (0.12 + sunlight)
  if bounces == 0 or ball.mirror == 0 then return color end
  return rast.mix(color, trace(point, direction:reflect(normal), bounces - 1), ball.mirror)
end

local function fragment(f)
  local direction = vec3((f.uv - 0.5) * { 16 / 9, 1 } - { 0, 0.15 }, -1.3):normalize()
  return trace(vec3(0, 0.5, 0), direction, 3)
end

rast.framebuffer(960, 540):apply(fragment):save(arg[1] or "ray_tracing.png")
