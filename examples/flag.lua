-- A waving flag. The vertex stage bends a flat sheet and the fragment stage cuts its swallowtail;
-- the shadow follows both. With a second argument, such as flag.mp4, it also makes a film.
local rast = require "rast"

local function wave(x, y, time)
  local freedom = (x + 1.5) / 3 -- 0 at the pole
  local sway = 0.28 * math.sin(3.5 * x - y - 2 * math.pi * time)
  local ripple = 0.05 * math.sin(8 * x + 3 * y - 4 * math.pi * time)
  return rast.vec3(x, y - 0.25 * freedom ^ 2, freedom * (sway + ripple))
end

local cloth = rast.shader {
  vertex = function(v, u)
    local x, y = 3 * v.uv.x - 1.5, 2 * v.uv.y - 1
    local p = wave(x, y, u.time)
    v.position = p
    v.normal = (wave(x + 0.01, y, u.time) - p):cross(wave(x, y + 0.01, u.time) - p):normalize()
  end,
  fragment = function(f)
    local from_middle = math.abs(f.uv.y - 0.5)
    if f.uv.x > 0.75 + 0.5 * from_middle then return rast.discard end
    local on_cross = from_middle < 0.09 or math.abs(f.uv.x - 0.32) < 0.06
    return f:light { color = on_cross and "#f6d24a" or "#1f6fb8", specular = 0.03 }
  end,
}

local scene = rast.scene { background = "#a9cdee", ambient = 0.3 }
scene:add(rast.light.directional { direction = { 0.7, -1, -0.9 }, intensity = 0.9, shadow = true })
scene:add { mesh = rast.mesh.plane(24), material = rast.material { color = "#8fae6a" } }
scene:add { mesh = rast.mesh.cylinder(0.04, 3.2), position = { -1.53, 1.6, 0 } }
local flag = rast.material { shader = cloth, uniforms = { time = 0 } }
scene:add { mesh = rast.mesh.plane(1, 80), material = flag, position = { 0, 2.1, 0 } }

local frame = rast.framebuffer(960, 540)
local camera =
  rast.camera.perspective { position = { 1.5, 4.5, 8 }, target = { 0.6, 1.3, -0.6 }, fov = 0.5 }
local function draw(t)
  flag.uniforms.time = t / 2
  return frame:render(scene, camera)
end

draw(0):save(arg[1] or "flag.png")
if arg[2] then rast.animate { output = arg[2], seconds = 2, draw = draw } end
