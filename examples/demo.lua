-- A golden knot, a marble ball and a Menger sponge under a procedural sky. The knot is a tube round
-- a curve, the marble and the floor are shaders, and the sponge is a distance field.
local rast = require "rast"
local sin, cos, pi = math.sin, math.cos, math.pi
local mix, smoothstep, vec3 = rast.mix, rast.smoothstep, rast.vec3

local function sky(u, v)
  local panels =
    smoothstep(0.7, 0.8, sin(6 * pi * u + 1) * sin(pi * rast.clamp(4 * v - 2.25, 0, 1)))
  local air = mix(vec3(0.75, 0.55, 0.42), vec3(0.14, 0.16, 0.24), smoothstep(0.5, 0.72, v))
  local ground = mix(vec3(0.2, 0.22, 0.27), vec3(0.02, 0.03, 0.05), smoothstep(0.05, 0.48, v))
  return mix(ground, air, smoothstep(0.49, 0.51, v)) + 2.5 * panels
end

local scene = rast.scene {
  background = "#10151f",
  environment = rast.texture { width = 512, height = 256, fill = sky },
  ambient = 0,
  tonemap = "aces",
}
scene:add(rast.light.directional {
  direction = { 0.55, -1, -0.35 },
  color = "#fff0da",
  intensity = 1.7,
  radius = 0.07,
  shadow = true,
})

-- Tiles in a pool of light, which fades into the background.
local function tiles(f)
  local p = f.position.xz
  local light = sin(2.4 * (p.x + p.y)) * sin(2.4 * (p.x - p.y)) > 0
  local color = light and vec3(0.09, 0.13, 0.18) or vec3(0.05, 0.08, 0.12)
  local lit = f:light { color = color, specular = 0 }
  return rast.vec4(lit.rgb, (1 - smoothstep(0.5, 7.5, p:length())) ^ 2)
end
scene:add {
  mesh = rast.mesh.plane(16),
  material = rast.material { shader = rast.shader { fragment = tiles }, alpha_mode = "blend" },
  cast_shadow = false,
}

local function stand(x, z, turn, node)
  node.rotation = { 0, turn, 0 }
  node = scene:add(node)
  node.position = { x, -node:bounds().y, z }
end

local function polished(color, metallic, roughness)
  return rast.material { model = "pbr", color = color, metallic = metallic, roughness = roughness }
end

local trefoil = {}
for i = 1, 60 do
  local a = 2 * pi * i / 60
  trefoil[i] = vec3(sin(a) + 2 * sin(2 * a), 2 * cos(2 * a) - cos(a), -1.1 * sin(3 * a)) * 0.42
end
local knot = rast.curve
  .catmull_rom(trefoil, { closed = true })
  :mesh { radius = 0.25, segments = 400, sides = 48 }
stand(0, -0.1, -0.1, { mesh = knot, material = polished("#ffd27a", 1, 0.16) })

local function marble(f)
  local p = f.position * 1.6
  local swirl = rast.noise(p)
    + rast.noise(p * 2.1) / 2
    + rast.noise(p * 4.3) / 4
    + rast.noise(p * 9) / 8
  local vein = math.abs(sin(3.5 * (p.x + p.y) + 2.2 * swirl))
  return f:light {
    color = mix(vec3(0.005, 0.09, 0.12), vec3(0.62, 0.66, 0.64), vein ^ 0.8),
    roughness = 0.1,
  }
end
stand(-2.15, 0.8, 0, {
  mesh = rast.mesh.sphere(0.66, 96),
  material = rast.material { model = "pbr", shader = rast.shader { fragment = marble } },
})

stand(
  2.05,
  0.6,
  0.35,
  { sdf = rast.sdf.menger(3), scale = 0.52, material = polished("#b8301f", 0, 0.45) }
)

local camera =
  rast.camera.perspective { position = { 0, 3, 8 }, target = { 0, 0.95, 0 }, fov = math.rad(27) }
rast.framebuffer(1280, 720, { supersample = 2 }):render(scene, camera):save(arg[1] or "demo.png")
