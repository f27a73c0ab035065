-- The built-in shapes, a parametric shell, and a concave polygon with vertex colours.
local rast = require "rast"

local pi, sin, cos = math.pi, math.sin, math.cos

local shell = rast.mesh.parametric(function(u, v)
  local around, along = 2 * pi * u, 5.6 * pi * v
  local size = 0.42 * math.exp(3.2 * (v - 1))
  local ridge = size * (1 + 0.04 * sin(16 * along))
  local reach = size + ridge * cos(around)
  return rast.vec3(reach * sin(along), 1.9 - 3.5 * size - ridge * sin(around), reach * cos(along))
end, 48, 400)

local points, colors, outline = {}, {}, {}
for i = 1, 14 do
  local angle, radius = 2 * pi * i / 14, i % 2 == 0 and 0.75 or 0.35
  points[i], outline[i] = { radius * sin(angle), 0.01, radius * cos(angle) }, i
  colors[i] = i % 2 == 0 and "#e8503a" or "#f6c445"
end
local star = rast.mesh { positions = points, faces = { outline }, colors = colors }

local scene = rast.scene { background = "#e9e6e0", ambient = 0.35 }
local paper = rast.material { color = "#dedad2", specular = 0 }
scene:add { mesh = rast.mesh.plane(60), material = paper }
scene:add { mesh = star, position = { 0, 0, 1.9 } }
for _, item in ipairs {
  { shell, "#e9b895", { 0, 0, -0.3 } },
  { rast.mesh.box(1), "#3d7ea6", { -2.9, 0.5, -0.4 } },
  { rast.mesh.cone(0.6, 1.5), "#e2a93b", { -1.6, 0.75, -1.4 } },
  { rast.mesh.cylinder(0.5, 1.3), "#4f9d69", { 1.7, 0.65, -1.3 } },
  { rast.mesh.sphere(0.6), "#c8473c", { 2.6, 0.6, 0.4 } },
  { rast.mesh.torus(0.55, 0.22), "#7d5ba6", { -1.8, 0.22, 1.2 } },
} do
  local material = rast.material { color = item[2], specular = 0.25, shininess = 80 }
  scene:add { mesh = item[1], material = material, position = item[3] }
end
scene:add(rast.light.directional {
  direction = { 1, -1.6, -1.2 },
  intensity = 0.85,
  radius = 0.05,
  shadow = true,
})

local camera =
  rast.camera.perspective { position = { 0, 4, 8 }, target = { 0, 0.35, 0 }, fov = 0.49 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "shapes.png")
