-- Solid wood: growth rings around an axis, bent by noise. The pattern is a function of the object's
-- own coordinates, so it needs no UVs and stays put when the object moves.
local rast = require "rast"

local EARLY, LATE = rast.color("#d9a566").rgb, rast.color("#7a431c").rgb

local function turbulence(p)
  local sum = 0
  for octave = 0, 2 do
    sum = sum + rast.noise(p * 2 ^ octave) / 2 ^ octave
  end
  return sum
end

local wood = rast.shader {
  vertex = function(v) v.place = v.position end,
  fragment = function(f, u)
    local p = f.place
    local radius = (p.xy - u.pith):length() + 0.06 * turbulence(p * { 1.5, 1.5, 0.4 })
    local year = rast.fract(radius * 9)
    local late = rast.smoothstep(0.3, 0.85, year) - rast.smoothstep(0.85, 1, year)
    local fibres = 1 + 0.2 * rast.noise(p * { 70, 70, 3 })
    return f:light { color = rast.mix(EARLY, LATE, late) * fibres, specular = 0.15, shininess = 60 }
  end,
}

local scene = rast.scene { background = "#20242c", ambient = 0.2 }
scene:add(rast.light.directional { direction = { -1, -2, -1.5 }, shadow = true })
scene:add { mesh = rast.mesh.plane(60), material = rast.material { color = "#565c68" } }
scene:add {
  mesh = rast.mesh.box { 1.6, 1.2, 2.6 },
  material = rast.material { shader = wood, uniforms = { pith = rast.vec2(-0.3, -0.1) } },
  position = { -1.2, 0.6, 0 },
  rotation = { 0, -0.5, 0 },
}
scene:add {
  mesh = rast.mesh.sphere(0.9, 96),
  material = rast.material { shader = wood, uniforms = { pith = rast.vec2(0.4, -0.2) } },
  position = { 1.4, 0.9, 0 },
  rotation = { 0, 0.6, 0 },
}

local camera =
  rast.camera.perspective { position = { 0, 3.6, 6.5 }, target = { -0.1, 0.5, 0 }, fov = 0.5 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "wood.png")
