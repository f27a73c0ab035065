-- One height map twice. As a bump map (left) it only tilts the normals, so the outline and the
-- shadow stay round; as a displacement map (right) it moves the surface.
local rast = require "rast"

local function ridges(u, v)
  local waves = math.sin(2 * math.pi * 12 * u) * math.sin(2 * math.pi * 6 * v)
  return 0.5 + 0.5 * waves * math.sin(math.pi * v)
end
local heights = rast.texture { width = 1024, height = 512, fill = ridges }

local scene = rast.scene { background = "#20242c", ambient = { 0.22, 0.24, 0.3 } }
scene:add { mesh = rast.mesh.plane(60), material = rast.material { color = "#d9d4ca" } }
scene:add(rast.light.directional { direction = { 0.9, -1.3, -0.35 }, radius = 0.02, shadow = true })

local function add_ball(x, radius, material)
  material.color, material.specular, material.shininess = "#d9703c", 0.2, 60
  scene:add {
    mesh = rast.mesh.sphere(radius, 256),
    material = rast.material(material),
    position = { x, 1.08, 0 },
  }
end
add_ball(-1.35, 1, { bump_map = heights, bump_scale = 0.2 })
add_ball(1.35, 0.9, { displacement_map = heights, displacement_scale = 0.2 })

local camera =
  rast.camera.perspective { position = { 0, 4.4, 7 }, target = { 0.25, 0.85, 0 }, fov = 0.44 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "displacement.png")
