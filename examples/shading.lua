-- Shading frequency. From left to right, light is worked out for each face, each vertex and each
-- pixel; the lower row has a finer mesh, on which the three come closer together.
local rast = require "rast"

local scene = rast.scene()
scene:add(rast.light.point { position = { -6, 8, 14 }, intensity = 290 })
scene:add(
  rast.light.directional { direction = { -1, 0.4, 0.3 }, color = "#6fa8ff", intensity = 0.5 }
)
for row, segments in ipairs { 14, 40 } do
  for column, shading in ipairs { "flat", "gouraud", "phong" } do
    scene:add {
      mesh = rast.mesh.sphere(1, segments),
      material = rast.material {
        color = "#e2603c",
        specular = 0.6,
        shininess = 60,
        shading = shading,
      },
      position = { 2.6 * (column - 2), 2.3 * (1.5 - row), 0 },
      rotation = { 0.4, 0, 0 },
    }
  end
end

local camera = rast.camera.orthographic { position = { 0, 0, 5 }, height = 4.9 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "shading.png")
