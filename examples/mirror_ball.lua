-- A panorama as the background, in a mirror, in rough gold, and as the only light on plaster.
local rast = require "rast"
local vec3 = rast.vec3

local function sunset(u, v)
  local longitude, latitude = (u - 0.5) * 2 * math.pi, (v - 0.5) * math.pi
  local ring = math.cos(latitude)
  local d = vec3(ring * math.sin(longitude), math.sin(latitude), -ring * math.cos(longitude))
  local haze = vec3(1.1, 0.62, 0.36)
  if d.y < 0 then
    -- The tiles' edges are as soft as a texel is wide, which keeps them from aliasing.
    local across, along = math.sin(6 * d.x / d.y), math.sin(6 * d.z / d.y)
    local sharpness = 45 * d.y * d.y
    local tile = 0.5
      + 0.5 * rast.clamp(across * sharpness, -1, 1) * rast.clamp(along * sharpness, -1, 1)
    local ground = rast.mix(vec3(0.03, 0.035, 0.05), vec3(0.4, 0.34, 0.3), tile)
    return rast.mix(ground, haze, math.exp(14 * d.y))
  end
  local sun = math.max(0, d:dot(vec3(-0.75, 0.35, 0.56):normalize()))
  local cloud = rast.smoothstep(
    0.2,
    1,
    math.sin(24 * d.y + 2 * math.sin(4 * d.x)) * math.sin(5 * d.z + 3 * d.x)
  )
  local sky = rast.mix(vec3(0.08, 0.22, 0.6), haze, math.exp(-5 * d.y))
  return rast.mix(sky, vec3(1.1, 0.85, 0.8), 0.6 * cloud) + vec3(60, 45, 28) * sun ^ 400
end

local scene = rast.scene {
  environment = rast.texture { width = 2048, height = 1024, fill = sunset },
  background = "environment",
  ambient = 0,
  tonemap = "neutral",
}
local ball = rast.mesh.sphere(1, 96)
for i, options in ipairs {
  { model = "pbr", color = "#ffcf70", metallic = 1, roughness = 0.35 },
  { model = "pbr", color = "#f4f4f4", metallic = 1, roughness = 0 },
  { model = "pbr", color = "#e8e4dc", metallic = 0, roughness = 1 },
} do
  local size = i == 2 and 1.25 or 0.8
  scene:add {
    mesh = ball,
    material = rast.material(options),
    position = { 2.3 * (i - 2), 0, 0 },
    scale = size,
  }
end
local camera = rast.camera.perspective { position = { 0, 0.5, 5.6 }, target = { 0, 0, 0 } }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "mirror_ball.png")
