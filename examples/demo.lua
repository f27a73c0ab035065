-- A golden knot, a marbled ball and a subdivided stone under a procedural sky.
local rast = require "rast"
local sin, cos, pi = math.sin, math.cos, math.pi

local zenith, horizon = rast.vec3(0.16, 0.22, 0.36), rast.vec3(0.85, 0.7, 0.55)
local sky = rast.texture {
  width = 512,
  height = 256,
  fill = function(u, v)
    local panels =
      rast.smoothstep(0.6, 0.8, sin(6 * pi * u + 1) * sin(pi * rast.clamp(4 * v - 2.3, 0, 1)))
    local air = rast.mix(horizon, zenith, rast.smoothstep(0.5, 0.75, v))
    return rast.mix(rast.vec3(0.1, 0.09, 0.09), air, rast.smoothstep(0.46, 0.52, v)) + 3 * panels
  end,
}
local scene =
  rast.scene { background = "#161a22", environment = sky, ambient = 0, tonemap = "neutral" }
scene:add(rast.light.directional {
  direction = { 0.7, -1, 0.25 },
  color = "#fff1dc",
  intensity = 1.3,
  radius = 0.06,
  shadow = true,
})

local floor = rast.shader {
  fragment = function(f)
    local pool = 1 - rast.smoothstep(1.5, 7, f.position.xz:length())
    local lit = f:light { color = rast.vec3(0.2, 0.23, 0.28), specular = 0 }
    return rast.mix(rast.color("#161a22").rgb, lit.rgb, pool)
  end,
}
scene:add {
  mesh = rast.mesh.plane(16),
  material = rast.material { shader = floor },
  cast_shadow = false,
}

local function spine(angle)
  local reach = 0.85 + 0.38 * cos(3 * angle)
  return rast.vec3(reach * sin(2 * angle), reach * cos(2 * angle), 0.42 * sin(3 * angle))
end
local knot = rast.mesh.parametric(function(u, v)
  local centre = spine(2 * pi * u)
  local along = (spine(2 * pi * u + 0.01) - centre):normalize()
  local side = along:cross(rast.vec3(0, 0, 1)):normalize()
  return centre + (side * cos(2 * pi * v) - along:cross(side) * sin(2 * pi * v)) * 0.24
end, 400, 48)
scene:add {
  mesh = knot,
  material = rast.material { model = "pbr", color = "#ffc865", metallic = 1, roughness = 0.25 },
  position = { 0, -knot:bounds().y, 0 },
  rotation = { 0, 0.35, 0 },
}

local marble = rast.shader {
  fragment = function(f)
    local p = f.position * 2.5
    local vein = math.abs(sin(3 * p.x + 2 * p.y + 5 * rast.noise(p) + 2 * rast.noise(p * 3)))
    local color = rast.mix(rast.vec3(0.02, 0.16, 0.2), rast.vec3(0.8, 0.8, 0.76), vein ^ 0.5)
    return f:light { color = color, roughness = 0.15 }
  end,
}
scene:add {
  mesh = rast.mesh.sphere(0.6, 96),
  material = rast.material { model = "pbr", shader = marble },
  position = { -2.05, 0.6, 0.9 },
}

local stone = rast.mesh.box(1.25):subdivide { levels = 5 }
scene:add {
  mesh = stone,
  material = rast.material { model = "pbr", color = "#c2302a", roughness = 0.2 },
  position = { 2.05, -stone:bounds().y, 1 },
  rotation = { 0, 0.5, 0 },
}

local camera =
  rast.camera.perspective { position = { 0, 2.5, 7.8 }, target = { 0, 1.1, 0 }, fov = math.rad(28) }
rast.framebuffer(1280, 720):render(scene, camera):save(arg[1] or "demo.png")
