-- Tumbling rings that cast shadows on a floor.
local shapes, stage = require "bench.render.shapes", require "bench.render.stage"
local sin, cos = math.sin, math.cos

-- The `build` of the rings under a wandering sun, which `adjust(rast, sun, scene)` may change.
local function under_the_sun(adjust)
  return function(rast)
    local scene, camera = stage.new(rast, { 0, 4.5, 8.5 }, { 0, -0.6, 0 })
    local sun = stage.two_lights(rast, scene, rast.shadow.map { size = 2048, filter = "pcf" })
    stage.floor(rast, scene, 7, stage.paint(rast, 4))
    local spin = stage.spinner(stage.grid(rast, scene, shapes.torus(96, 48), 3, 2.6, 0.2), true)
    if adjust then adjust(rast, sun, scene) end
    return scene,
      camera,
      function(t)
        spin(t)
        sun.direction = { -0.6 * cos(t), -1, -0.6 * sin(t) }
      end
  end
end

local function soften(_, sun)
  sun.shadow.filter, sun.radius = "pcss", 0.1
end

local function use_texture(rast, sun) sun.shadow = rast.shadow.texture {} end

local function use_lamp(rast, sun, scene)
  sun:remove()
  scene:add(rast.light.point { position = { 1.3, 1.5, 1.3 }, intensity = 5, shadow = true })
end

local function shadow_volume(rast)
  local scene, camera = stage.new(rast, { 0, 4.5, 8.5 }, { 0, -0.6, 0 })
  scene:add(rast.light.point {
    position = { 3, 7, 2 },
    color = { 1, 1, 1 },
    intensity = 60,
    shadow = rast.shadow.volume {},
  })
  stage.floor(rast, scene, 7, stage.paint(rast, 4))
  return scene,
    camera,
    stage.spinner(stage.grid(rast, scene, shapes.torus(48, 24), 3, 2.6, 0.2), true)
end

return {
  { name = "shadow-map", build = under_the_sun(), decibels = 37 },
  { name = "shadow-pcss", build = under_the_sun(soften), alone = true },
  { name = "shadow-texture", build = under_the_sun(use_texture), alone = true },
  { name = "shadow-point", build = under_the_sun(use_lamp), alone = true },
  { name = "shadow-volume", build = shadow_volume, decibels = 42 },
}
