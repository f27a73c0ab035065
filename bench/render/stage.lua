-- What many scenes share. `rast` is either renderer.
local shapes = require "bench.render.shapes"
local sin = math.sin

local stage = {}

function stage.new(rast, eye, target)
  local scene = rast.scene { background = { 0.02, 0.025, 0.04 }, ambient = { 0.12, 0.12, 0.14 } }
  return scene,
    rast.camera.perspective {
      position = eye,
      target = target,
      fov = math.rad(45),
      near = 0.1,
      far = 200,
    }
end

function stage.two_lights(rast, scene, shadow)
  local sun = scene:add(rast.light.directional {
    direction = { -0.5, -1, -0.6 },
    color = { 1, 0.96, 0.9 },
    intensity = 0.8,
    shadow = shadow,
  })
  scene:add(rast.light.point { position = { -4, 4, 5 }, color = { 0.7, 0.8, 1 }, intensity = 18 })
  return sun
end

function stage.paint(rast, i, texture)
  local color = texture and { 1, 1, 1 }
    or { 0.5 + 0.35 * sin(i), 0.5 + 0.35 * sin(i + 2), 0.5 + 0.35 * sin(i + 4) }
  return rast.material {
    model = "blinn-phong",
    color = color,
    texture = texture,
    specular = { 0.4, 0.4, 0.4 },
    shininess = 64,
    cull = "back",
  }
end

function stage.floor(rast, scene, size, material)
  scene:add {
    mesh = rast.mesh(shapes.ground(size / 4)),
    material = material,
    scale = size,
    position = { 0, -1, 0 },
    cast_shadow = false,
  }
end

function stage.spinner(nodes, tumble)
  return function(t)
    for i, node in ipairs(nodes) do
      node.rotation = { tumble and i + t or 0, t + i - 1, 0 }
    end
  end
end

function stage.grid(rast, scene, data, side, spacing, height)
  local mesh, nodes, paints = rast.mesh(data), {}, {}
  for i = 0, side * side - 1 do
    paints[i % 8] = paints[i % 8] or stage.paint(rast, i)
    nodes[i + 1] = scene:add {
      mesh = mesh,
      material = paints[i % 8],
      position = {
        (i % side - (side - 1) / 2) * spacing,
        height or 0,
        (i // side - (side - 1) / 2) * spacing,
      },
    }
  end
  return nodes
end

-- The `build` of a scene that is one card filling the picture, shaded by `fragment(rast)`.
function stage.shaded_card(fragment)
  return function(rast)
    local scene, camera = stage.new(rast, { 0, 0, 2.3 }, { 0, 0, 0 })
    local material =
      rast.material { shader = rast.shader { fragment = fragment(rast) }, uniforms = { time = 0 } }
    scene:add { mesh = rast.mesh(shapes.card()), material = material, scale = 1.8 }
    return scene, camera, function(t) material.uniforms.time = t end
  end
end

return stage
