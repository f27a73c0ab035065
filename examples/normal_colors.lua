-- Normals as colours: red grows towards +X, green towards +Y and blue towards +Z.
local rast = require "rast"

local shader = rast.shader {
  -- A shader's result is linear, so this makes the saved pixels about equal to 0.5 + n / 2.
  fragment = function(f) return (0.5 + f.normal / 2) ^ 2.2 end,
}

local scene = rast.scene { background = "#20242c" }
local material = rast.material { shader = shader }
for i, mesh in ipairs { rast.mesh.sphere(1), rast.mesh.torus(0.8, 0.35), rast.mesh.box(1.4) } do
  scene:add {
    mesh = mesh,
    material = material,
    position = { 2.5 * (i - 2), 0, 0 },
    rotation = { 0.7, 0.6, 0 },
  }
end

local camera = rast.camera.orthographic { position = { 0, 0, 5 }, height = 4.5 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "normal_colors.png")
