-- A picture beside its depth, normal and id buffers. The depth buffer sorts out the linked rings,
-- and the floor's checks stay straight because attributes are interpolated with perspective.
local rast = require "rast"

local light, dark = "\200\205\215\255", "\90\100\120\255"
local checks = rast.texture {
  width = 2,
  height = 2,
  pixels = light .. dark .. dark .. light,
  filter = "nearest",
}
local scene = rast.scene()
scene:add {
  mesh = rast.mesh.plane(8),
  material = rast.material { texture = checks, texture_transform = rast.mat3.scale(4) },
}
for i, color in ipairs { "#ff6b4a", "#ffc23e", "#3ec6ff" } do
  scene:add {
    mesh = rast.mesh.torus(0.9, 0.25),
    material = rast.material { color = color },
    position = { 1.25 * (i - 2), 1.15, 0 },
    rotation = { i * math.pi / 2 - 0.3, 0, 0 },
  }
end

local camera = rast.camera.perspective { position = { 2.5, 3, 4.5 }, target = { 0, 0.8, 0 } }
local view = rast.framebuffer(480, 270, { supersample = 2, buffers = { "depth", "normal", "id" } })
view:render(scene, camera)

local panels = {
  function(x, y) return ("#%02x%02x%02x"):format(view:get(x, y)) end,
  function(x, y) return (3.5 / view:depth(x, y)) ^ 3 end,
  function(x, y) return view:pick(x, y) and (view:normal(x, y) / 2 + 0.5) ^ 2.2 or 0 end,
  function(x, y)
    local node = view:pick(x, y)
    return node and (node.material.color or 0.2) or 0
  end,
}
local frame = rast.framebuffer(960, 540)
for y = 0, 539 do
  for x = 0, 959 do
    frame:set(x, y, panels[1 + x // 480 + y // 270 * 2](x % 480, y % 270))
  end
end
frame:save(arg[1] or "buffers.png")
