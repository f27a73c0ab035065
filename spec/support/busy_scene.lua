-- A picture that takes most paths through the rasterizer, for comparing bytes.
local rast = require "rast"

---@param options? rast.FrameOptions
---@return rast.Frame frame, rast.Scene scene, rast.Camera camera
return function(options)
  local scene = rast.scene { background = "#30405080" }
  local texture = rast.texture { width = 2, height = 2, pixels = "zzz\255!@#\255@z!\255abc\255" }
  local tiles = rast.material { texture = texture, texture_transform = rast.mat3.scale(50) }
  scene:add { mesh = rast.mesh.plane(100), material = tiles, position = { 0, -1, 0 } }
  local ring = rast.mesh.torus(0.7, 0.3, 40)
  for i, style in ipairs {
    {},
    { opacity = 0.5 },
    { shading = "flat" },
    { shading = "gouraud" },
    { wireframe = true },
  } do
    local material = rast.material(style):clone { color = { i / 5, 0.5, 1 - i / 5 } }
    scene:add {
      mesh = ring,
      material = material,
      position = { i - 3, 0, -i / 2 },
      rotation = { i, 0, 1 },
    }
  end
  scene:add { mesh = rast.mesh { positions = { -2, 1, 0, 2, 1.5, -1 }, lines = { 1, 2 } } }
  scene:add { mesh = rast.mesh { positions = { -1, 1.4, 0, 1, 1.6, -1 } } }
  scene:add(rast.light.directional { direction = { -1, -2, -1 } })
  scene:add(rast.light.spot { position = { 0, 3, 0 }, intensity = 9 })
  local camera = rast.camera.perspective { position = { 0.3, 1, 4 } }
  return rast.framebuffer(203, 131, options):render(scene, camera), scene, camera
end
