-- One scene under every shadow technique. Top row: planar, which leaves the dome and the casters
-- unshaded; a shadow texture, which reaches the dome; stencil volumes. Bottom row: a hard map of
-- few texels; the default; the true penumbra.
local rast = require "rast"

local scene = rast.scene { background = "#20242c", ambient = 0.15 }
local function add(mesh, color, options)
  options.mesh, options.material = mesh, rast.material { color = color }
  scene:add(options)
end
add(rast.mesh.plane(40), "#d8d4cc", { cast_shadow = false })
add(rast.mesh.sphere(1.2), "#d8d4cc", { position = { 1.3, -0.7, 0.9 }, cast_shadow = false })
add(rast.mesh.torus(0.7, 0.18), "#ffb02e", { position = { 0.1, 1.6, 0 }, rotation = { 0, 0, 0.2 } })
add(rast.mesh.cone(0.5, 1.3), "#3ea6ff", { position = { -1.5, 0.65, 0.6 } })
add(rast.mesh.sphere(0.25), "#ff6b4a", { position = { -2.1, 1.6, 0.45 } })
local sun = scene:add(rast.light.directional { direction = { 0.6, -1, 0.4 }, radius = 0.08 })

local camera =
  rast.camera.perspective { position = { -0.5, 4.5, 7 }, target = { -0.2, 0.5, 0.4 }, fov = 0.6 }
local frame = rast.framebuffer(960, 540)
for i, shadow in ipairs {
  rast.shadow.planar { plane = { 0, 1, 0, 0 } },
  rast.shadow.texture {},
  rast.shadow.volume {},
  rast.shadow.map { size = 96, filter = "hard" },
  true,
  rast.shadow.area {},
} do
  sun.shadow = shadow
  frame:render(scene, camera, { viewport = { (i - 1) % 3 * 320, (i - 1) // 3 * 270, 320, 270 } })
end
frame:save(arg[1] or "shadow_techniques.png")
