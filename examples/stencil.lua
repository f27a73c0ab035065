-- A mirror made with the stencil buffer: the floor marks its pixels, the objects are drawn upside
-- down only there, and the floor is blended over them.
local rast = require "rast"
local mat4 = rast.mat4

local objects = {
  { rast.mesh.sphere(0.7), "#ff6b4a", mat4.translate(-1.6, 0.7, 0.6) },
  {
    rast.mesh.torus(0.8, 0.28),
    "#ffc23e",
    mat4.translate(0, 1.08, -0.4) * mat4.euler(math.pi / 2, 0, 0.3),
  },
  { rast.mesh.cone(0.6, 1.8), "#3ec6ff", mat4.translate(1.6, 0.9, 0.9) },
}
local floor = rast.mesh.cylinder(2.8, 0.001, 128)

local eye, target = { 0, 2.8, 7.5 }, { 0, 0.4, 0 }
local pass = {
  camera = rast.camera.perspective { position = eye, target = target, fov = 0.5 },
  lights = { rast.light.directional { direction = { 1, -1, -2 } } },
  ambient = 0.15,
  clear = "#20242c",
}

local function add_objects(placement, stencil)
  for _, object in ipairs(objects) do
    local material = rast.material { color = object[2], specular = 0.4 }
    pass[#pass + 1] =
      { mesh = object[1], material = material, matrix = placement * object[3], stencil = stencil }
  end
end

pass[1] =
  { mesh = floor, color_write = false, depth = false, stencil = { value = 1, pass = "replace" } }
add_objects(mat4.scale(1, -1, 1), { test = "equal", value = 1 })
pass[#pass + 1] =
  { mesh = floor, material = rast.material { color = "#5a6c8c", opacity = 0.7, cull = "back" } }
add_objects(mat4())

rast.framebuffer(960, 540):draw(pass):save(arg[1] or "stencil.png")
