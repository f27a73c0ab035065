-- Shadow volumes beyond the basic scene, planar shadows and area shadows.
local shapes, stage = require "bench.render.shapes", require "bench.render.stage"

-- `choose(rast)` gives the shadow. `detail` is the number of segments around a ring.
local function rings(choose, options)
  local detail = options.detail or 48
  return function(rast)
    local scene, camera = stage.new(rast, options.eye or { 0, 4.5, 8.5 }, { 0, -0.6, 0 })
    scene:add(rast.light.point {
      position = options.light or { 3, 7, 2 },
      color = { 1, 1, 1 },
      intensity = 60,
      radius = options.radius,
      shadow = choose(rast),
    })
    local catcher = options.catcher and rast.material { model = "shadow" }
    stage.floor(rast, scene, 7, catcher or stage.paint(rast, 4))
    local nodes = stage.grid(rast, scene, shapes.torus(detail, detail // 2), 3, 2.6, 0.2)
    return scene, camera, stage.spinner(nodes, true)
  end
end

local function z_fail(rast) return rast.shadow.volume {} end
local function z_pass(rast) return rast.shadow.volume { method = "z-pass" } end
local function planar(rast) return rast.shadow.planar { plane = { 0, 1, 0, 1 } } end
local function area(rast) return rast.shadow.area {} end

-- The light shines through the rings at the camera.
local inside = { eye = { 0, -0.2, 7 }, light = { 0, 0.6, -9 } }

return {
  { name = "volume-msaa", build = rings(z_fail, {}), samples = 4, decibels = 42 },
  { name = "volume-dense", build = rings(z_fail, { detail = 192 }), decibels = 42 },
  { name = "volume-inside", build = rings(z_fail, inside), alone = true },
  { name = "volume-inside-z-pass", build = rings(z_pass, inside), alone = true },
  { name = "volume-catcher", build = rings(z_fail, { catcher = true }), alone = true },
  { name = "shadow-planar", build = rings(planar, {}), alone = true },
  {
    name = "shadow-area",
    build = rings(area, { radius = 0.5 }),
    width = 960,
    height = 540,
    alone = true,
  },
}
