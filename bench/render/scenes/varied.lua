-- Work of other shapes than the basic scenes', so that tuning for those cannot hide a slow corner.
local shapes, stage = require "bench.render.shapes", require "bench.render.stage"
local sin, cos = math.sin, math.cos

local function two_sided(rast, options)
  options.specular, options.shininess = { 0.2, 0.2, 0.2 }, 32
  return rast.material(options)
end

local function bricks(rast, seed)
  local pixels = shapes.bricks(512, seed)
  return rast.texture { width = 512, height = 512, pixels = pixels, filter = "trilinear" }
end

local function lit_stage(rast, eye, target)
  local scene, camera = stage.new(rast, eye, target)
  stage.two_lights(rast, scene)
  return scene, camera
end

local function interior(rast)
  local scene, camera = lit_stage(rast, { 0.5, 0, 9 }, { -1, 0, 0 })
  local wall, materials = rast.mesh(shapes.card()), {}
  for i = 0, 3 do
    materials[i] = two_sided(rast, { texture = bricks(rast, i) })
  end
  scene:add { mesh = rast.mesh(shapes.cube(6)), material = materials[0], scale = 14 }
  stage.floor(rast, scene, 14, materials[1])
  for i = 0, 59 do
    scene:add {
      mesh = wall,
      material = materials[i % 3 + 1],
      scale = 1.4,
      position = { (i % 6 - 2.5) * 4.2, 0.4, 7 - i // 6 * 2.2 },
      rotation = { 0, i % 4 * math.pi / 2 + 0.1, 0 },
    }
  end
  return scene, camera, function(t) camera.position = { 0.5 * cos(t), 0, 9 - t } end
end

local function slivers(rast)
  local scene, camera = lit_stage(rast, { 0, 0, 2.6 }, { 0, 0, 0 })
  local node =
    scene:add { mesh = rast.mesh(shapes.torus(5, 2000)), material = stage.paint(rast, 1) }
  node.scale = 1.5
  return scene, camera, function(t) node.rotation = { 0.9, t, 0.3 } end
end

local function model_on_floor(rast, scene)
  stage.floor(rast, scene, 6, stage.paint(rast, 4))
  return stage.spinner(stage.grid(rast, scene, shapes.model(), 1, 0))
end

local function eight_lights(rast)
  local scene, camera = stage.new(rast, { 0, 1.6, 3.2 }, { 0, -0.2, 0 })
  for i = 1, 8 do
    scene:add(rast.light.point {
      position = { 3 * sin(i * 0.8), 1.5 + sin(i * 2), 3 * cos(i * 0.8) },
      color = { 0.6 + 0.4 * sin(i), 0.6 + 0.4 * sin(i + 2), 0.6 + 0.4 * sin(i + 4) },
      intensity = 2.5,
    })
  end
  return scene, camera, model_on_floor(rast, scene)
end

local function rings(rast)
  local scene, camera = lit_stage(rast, { 0, 4, 8 }, { 0, -0.5, 0 })
  stage.floor(rast, scene, 12, stage.paint(rast, 0, bricks(rast, 2)))
  return scene, camera, stage.spinner(stage.grid(rast, scene, shapes.torus(64, 32), 5, 2.2), true)
end

local function inside(rast)
  local scene, camera = lit_stage(rast, { 7.2, 0, 0 }, { 5, 0, -5 })
  local material = two_sided(rast, { color = { 0.8, 0.6, 0.4 } })
  local node =
    scene:add { mesh = rast.mesh(shapes.torus(256, 96)), material = material, scale = 10 }
  scene:add(rast.light.point { position = { 6, 1, -3 }, color = { 1, 1, 1 }, intensity = 4 })
  return scene, camera, function(t) node.rotation = { 0, t, 0 } end
end

-- One mesh, listed from the back, so that neither renderer's sorting of nodes helps.
local function overdraw(rast)
  local scene, camera = lit_stage(rast, { 0, 0, 3 }, { 0, 0, 0 })
  local mesh = rast.mesh(shapes.stack(40))
  local node = scene:add { mesh = mesh, material = stage.paint(rast, 2), scale = 3 }
  return scene, camera, function(t) node.rotation = { 0.2 * sin(t), 0.2 * cos(t), t } end
end

-- Models that mostly hide each other, with the default of drawing both sides.
local function huddle(rast)
  local scene, camera = lit_stage(rast, { 0.5, 0.3, 9 }, { 0, 0, 0 })
  local nodes, material = stage.grid(rast, scene, shapes.model(), 5, 1.6), two_sided(rast, {})
  material.color = { 0.8, 0.7, 0.6 }
  for _, node in ipairs(nodes) do
    node.material = material
  end
  return scene, camera, stage.spinner(nodes)
end

local function foliage(rast)
  local scene, camera = lit_stage(rast, { 0, 1, 9 }, { 0, 0.5, 0 })
  local pixels = shapes.leaves(256)
  local texture = rast.texture { width = 256, height = 256, pixels = pixels, filter = "trilinear" }
  local material = two_sided(rast, { texture = texture, alpha_cutoff = 0.5 })
  local card = rast.mesh(shapes.card())
  stage.floor(rast, scene, 20, stage.paint(rast, 5))
  for i = 1, 400 do
    scene:add {
      mesh = card,
      material = material,
      scale = 0.7,
      position = { 7 * sin(i * 12.9), 0.9 + 1.3 * sin(i * 78.2), 5 * sin(i * 37.7) - 1 },
      rotation = { sin(i * 3), i, i * 2 },
    }
  end
  return scene, camera, function(t) camera.position = { sin(t), 1, 9 } end
end

local function changing_mesh(rast)
  local scene, camera = lit_stage(rast, { 0, 0.6, 3.4 }, { 0, 0, 0 })
  local data, poses = shapes.model(), {}
  for pose = 0, 3 do
    local parts = {}
    for i, value in ipairs(data.positions) do
      parts[i] = string.pack("f", value + 0.01 * pose * data.normals[i])
    end
    poses[pose] = table.concat(parts)
  end
  local normals = {}
  for i, value in ipairs(data.normals) do
    normals[i] = string.pack("f", value)
  end
  local mesh, packed_normals, turn = rast.mesh(data), table.concat(normals), 0
  scene:add { mesh = mesh, material = stage.paint(rast, 0) }
  return scene,
    camera,
    function()
      turn = turn + 1
      mesh:set("positions", poses[turn % 4])
      mesh:set("normals", packed_normals)
    end
end

local function points(rast)
  local scene, camera = lit_stage(rast, { 0, 1.2, 2.2 }, { 0, -0.1, 0 })
  local material = rast.material { model = "unlit", color = { 0.9, 0.7, 0.3 }, point_size = 1 }
  local node = scene:add { mesh = rast.mesh(shapes.cloud(1000000)), material = material }
  return scene, camera, function(t) node.rotation = { 0, t, 0.2 } end
end

return {
  { name = "interior", build = interior, decibels = 38 },
  { name = "slivers", build = slivers, decibels = 40 },
  { name = "eight-lights", build = eight_lights, decibels = 46 },
  { name = "4k", build = rings, decibels = 42, width = 3840, height = 2160 },
  { name = "odd-size", build = rings, decibels = 40, width = 1001, height = 707, samples = 4 },
  { name = "inside", build = inside, decibels = 46 },
  { name = "overdraw", build = overdraw, decibels = 46 },
  { name = "huddle", build = huddle, decibels = 44 },
  { name = "foliage", build = foliage, decibels = 30 },
  { name = "changing-mesh", build = changing_mesh, decibels = 46 },
  { name = "points", build = points, decibels = 30 },
  { name = "64-pixels", build = rings, decibels = 32, width = 64, height = 64, samples = 4 },
}
