-- Lit triangles: one model, many of them, a crowd of nodes, textured walls and layers of glass.
local shapes, stage = require "bench.render.shapes", require "bench.render.stage"
local sin, cos = math.sin, math.cos

local function bunny(rast)
  local scene, camera = stage.new(rast, { 0, 0.6, 3.4 }, { 0, 0, 0 })
  stage.two_lights(rast, scene)
  stage.floor(rast, scene, 6, stage.paint(rast, 4))
  return scene, camera, stage.spinner(stage.grid(rast, scene, shapes.model(), 1, 0))
end

local function dense(rast)
  local scene, camera = stage.new(rast, { 0, 5.5, 9.5 }, { 0, -0.8, 0 })
  stage.two_lights(rast, scene)
  return scene, camera, stage.spinner(stage.grid(rast, scene, shapes.model(), 4, 2.5))
end

local function crowd(rast)
  local scene, camera = stage.new(rast, { 0, 40, 95 }, { 0, 0, 25 })
  stage.two_lights(rast, scene)
  return scene, camera, stage.spinner(stage.grid(rast, scene, shapes.torus(10, 5), 70, 2.2), true)
end

local function city(rast)
  local scene, camera = stage.new(rast, { 0, 1.5, 36 }, { 6, 2, 0 })
  stage.two_lights(rast, scene)
  local walls, cube = {}, rast.mesh(shapes.cube(2))
  for i = 0, 5 do
    walls[i] = stage.paint(
      rast,
      i,
      rast.texture {
        width = 1024,
        height = 1024,
        pixels = shapes.bricks(1024, i),
        filter = "trilinear",
      }
    )
  end
  stage.floor(rast, scene, 60, walls[0])
  for i = 0, 255 do
    local size = 1.5 + 0.7 * sin(i * 7.3)
    scene:add {
      mesh = cube,
      material = walls[i % 5 + 1],
      scale = size,
      rotation = { 0, 0.3 * sin(i), 0 },
      position = { (i % 16 - 7.5) * 6.5, size - 1.01, (i // 16 - 10) * 6.5 },
    }
  end
  return scene, camera, function(t) camera.position = { 0.3 * sin(t), 1.5, 36 - t } end
end

local function glass(rast)
  local scene, camera = stage.new(rast, { 0, 0, 6 }, { 0, 0, 0 })
  stage.two_lights(rast, scene)
  local card, nodes = rast.mesh(shapes.card()), {}
  for i = 1, 12 do
    local material = rast.material {
      model = "blinn-phong",
      opacity = 0.35,
      specular = { 0.4, 0.4, 0.4 },
      shininess = 64,
      color = { 0.5 + 0.45 * sin(i), 0.5 + 0.45 * sin(i + 2), 0.5 + 0.45 * sin(i + 4) },
    }
    nodes[i] = scene:add {
      mesh = card,
      material = material,
      scale = 2.2,
      position = { 1.6 * sin(i * 2.4), 0.5 * cos(i * 2.4), -0.6 * i },
    }
  end
  return scene,
    camera,
    function(t)
      for i, node in ipairs(nodes) do
        node.rotation = { 0, 0, t + i }
      end
    end
end

return {
  { name = "bunny", build = bunny, decibels = 46 },
  { name = "bunny-msaa", build = bunny, decibels = 46, samples = 4 },
  { name = "thumbnail", build = bunny, decibels = 39, samples = 4, width = 256, height = 256 },
  { name = "dense", build = dense, decibels = 44 },
  { name = "crowd", build = crowd, decibels = 40 },
  { name = "city", build = city, decibels = 38 },
  { name = "glass", build = glass, decibels = 43 },
}
