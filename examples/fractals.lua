-- A Menger sponge and a Mandelbulb, drawn by sphere tracing.
local rast = require "rast"

local scene = rast.scene { background = "#20242c", ambient = 0.2 }
scene:add { mesh = rast.mesh.plane(80), material = rast.material { color = "#59606e" } }
scene:add(rast.light.directional { direction = { 1.2, -1.6, -1 }, shadow = true })
scene:add(
  rast.light.directional { direction = { -1, -0.3, -0.4 }, color = "#7090c0", intensity = 0.6 }
)

scene:add {
  sdf = rast.sdf.menger(4),
  material = rast.material { color = "#e8e0d0" },
  position = { -1.6, 1, 0 },
  rotation = { 0, -0.35, 0 },
}
scene:add {
  sdf = rast.sdf.mandelbulb(),
  material = rast.material { color = "#f0a050" },
  position = { 1.6, 1.25, 0 },
  scale = 1.2,
}

local camera =
  rast.camera.perspective { position = { 0, 4.4, 8 }, target = { 0, 1, 0 }, fov = 0.44 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "fractals.png")
