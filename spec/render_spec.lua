local drawing, near = require "spec.support.drawing", require "spec.support.near"
local rast = require "rast"
local card, exact_frame, linear, unlit =
  drawing.card, drawing.exact_frame, drawing.linear, drawing.unlit
local vec3, QUARTER = rast.vec3, math.pi / 2

-- Both stand at z = 4, and see the point (3, 0, 0) at the centre of pixel (7, 4) of a 9 × 9 frame.
local CAMERAS = {
  perspective = rast.camera.perspective { position = { 0, 0, 4 }, fov = 2 * math.atan(4.5, 4) },
  orthographic = rast.camera.orthographic { position = { 0, 0, 4 }, height = 9 },
}

local function lit(material, light, camera, x)
  local scene = rast.scene { ambient = 0.125 }
  scene:add { mesh = card(10), material = rast.material(material) }
  scene:add(light)
  return linear(exact_frame(9, 9):render(scene, camera or CAMERAS.perspective), x or 7, 4).rgb
end

describe("Blinn-Phong", function()
  local matte = { color = 0.5, specular = 0 }

  it("has the value worked out on paper, for both cameras", function()
    local material =
      { color = { 0.5, 0.25, 0 }, specular = 0.5, shininess = 10, emissive = { 0, 0, 0.1 } }
    -- l = (0.6, 0, 0.8) from 5 away. In perspective v = (-0.6, 0, 0.8), so h = n; with parallel
    -- rays v = n, so (n·h)² = 0.9.
    for kind, highlight in pairs { perspective = 1, orthographic = 0.9 ^ 5 } do
      local light =
        rast.light.point { position = { 6, 0, 4 }, intensity = 50, color = { 1, 0.5, 1 } }
      local base, arriving = vec3(0.5, 0.25, 0), vec3(2, 1, 2)
      local expected = vec3(0, 0, 0.1) + base * 0.125 + arriving * (base * 0.8 + 0.5 * highlight)
      near(expected, lit(material, light, CAMERAS[kind]), 2e-3, kind)
    end
  end)

  it(
    "gives only ambient light from behind, in the material's ambient colour if it has one",
    function()
      local behind = rast.light.directional { direction = { 1, 0, 0.1 } }
      near(vec3(0.0625), lit({ color = 0.5, specular = 1, shininess = 1 }, behind), 1e-4)
      near({ 0.125, 0, 0 }, lit({ color = 0.5, ambient = { 1, 0, 0 } }, behind), 1e-4)
    end
  )

  it("keeps a spot within its cone", function()
    local spot = rast.light.spot {
      position = { 0, 0, 4 },
      direction = { 0, 0, -1 },
      angle = 0.6,
      intensity = 16,
    }
    near(vec3(0.5625), lit(matte, spot, nil, 4), 1e-3)
    near(vec3(0.0625), lit(matte, spot), 1e-3)
  end)

  it("sums any number of lights, carried by their parents", function()
    local rig = rast.node { rotation = { QUARTER, 0, 0 }, scale = 3 }
    for _ = 1, 40 do
      rig:add(rast.light.directional { intensity = 0.025 })
    end
    rig:add(rast.light.directional { visible = false })
    near(vec3(0.5625), lit(matte, rig), 1e-3)
  end)

  it("is worked out for each pixel, vertex or face", function()
    local lamp = rast.light.point { position = { 0, 0, 1 } }
    near(vec3(0.5625), lit(matte, lamp, nil, 4), 1e-3)
    near(
      vec3(0.0625 + 0.5 / 51 ^ 1.5),
      lit({ color = 0.5, specular = 0, shading = "gouraud" }, lamp, nil, 4),
      1e-3
    )
    local tilted = card(10)
    tilted:set("normals", { 0.6, 0, 0.8, 0.6, 0, 0.8, 0.6, 0, 0.8, 0.6, 0, 0.8 })
    for shading, expected in pairs { phong = 0.8, gouraud = 0.8, flat = 1 } do
      local material = rast.material { color = 1, specular = 0, shading = shading }
      local sun = rast.light.directional { direction = { 0, 0, -1 } }
      local frame =
        exact_frame(1, 1):draw { lights = { sun }, { mesh = tilted, material = material } }
      near(expected, linear(frame, 0, 0).x, 1e-3, shading)
    end
  end)

  it("lights a back face with its normal reversed", function()
    local behind = rast.camera.perspective { position = { 0, 0, -4 } }
    near(vec3(0.5625), lit(matte, rast.light.directional { direction = { 0, 0, 1 } }, behind), 1e-3)
  end)
end)

describe("a render", function()
  it("draws translucent nodes last, far to near", function()
    local scene = rast.scene { background = 0 }
    for _, layer in ipairs {
      { 1, { 1, 0, 0, 0.5 } },
      { -2, { 1, 1, 1, 0.5 } },
      { 0, { 0, 1, 0, 0.5 } },
      { -1, { 0, 0, 1 } },
    } do
      scene:add { mesh = card(10), position = { 0, 0, layer[1] }, material = unlit(layer[2]) }
    end
    near(
      { 0.5, 0.25, 0.25, 1 },
      linear(exact_frame(1, 1):render(scene, CAMERAS.perspective), 0, 0),
      1e-3
    )
  end)

  it("hands materials down, skips what is hidden, and scales by the exposure", function()
    local scene = rast.scene { exposure = 3 }
    scene:add({ material = unlit(2) }):add { mesh = card(10) }
    scene:add({ visible = false }):add { mesh = card(10), position = { 0, 0, 1 } }
    near(6, linear(exact_frame(1, 1):render(scene, CAMERAS.perspective), 0, 0).x, 1e-2)
  end)

  it("fills only its viewport, with the picture that a frame of that size gets", function()
    local scene = rast.scene { background = "#405060" }
    scene:add { mesh = rast.mesh.box(1) }
    for _, options in ipairs { { samples = 1 }, { samples = 4, supersample = 2 } } do
      local alone = rast.framebuffer(70, 41, options):render(scene)
      for _, corner in ipairs { { 13, 7 }, { -20, 30 } } do
        local frame = rast
          .framebuffer(100, 60, options)
          :render(scene, nil, { viewport = { corner[1], corner[2], 70, 41 } })
        for i = 0, 100 * 60 - 1 do
          local x, y = i % 100 - corner[1], i // 100 - corner[2]
          local inside = x >= 0 and x < 70 and y >= 0 and y < 41
          near(
            inside and { alone:get(x, y) } or { 0, 0, 0, 0 },
            { frame:get(i % 100, i // 100) },
            inside and 1 or 0
          )
        end
      end
    end
  end)

  it("puts a point where an off-centre calibrated camera projects it", function()
    local scene = rast.scene { background = { 0, 0, 0, 0 } }
    scene:add { mesh = card(0.1), position = { 1, -0.5, 10 } }
    local camera = rast.camera.intrinsics { fx = 100, fy = 120, cx = 7, cy = 26 }
    assert.same(
      { 17, 20, 17, 20 },
      { drawing.covered_box(exact_frame(40, 30):render(scene, camera)) }
    )
  end)

  it("follows the scene with near and far, at any scale", function()
    for _, size in ipairs { 1e-6, 1, 1e7 } do
      local scene = rast.scene()
      scene:add { mesh = card(size), position = { 0, 0, -size }, material = unlit(0.25) }
      scene:add { mesh = card(size), position = { 0, 0, -0.999 * size }, material = unlit(1) }
      scene:add { mesh = card(1e3 * size), position = { 0, 0, -100 * size }, material = unlit(0.5) }
      local frame = exact_frame(3, 3):render(scene, rast.camera.perspective { fov = 2 })
      near({ 1, 0.5 }, { linear(frame, 1, 1).x, linear(frame, 0, 0).x }, 1e-3)
    end
  end)
end)

describe("the buffers", function()
  it("hold depth along the axis, world normals, nodes and faces, at pixel centres", function()
    local scene = rast.scene()
    local ramp = scene
      :add({ id = 7 })
      :add { mesh = card(2), rotation = { 0, -math.pi / 4, 0 }, scale = { 2, 1, 1 } }
    local box = scene:add { mesh = rast.mesh.box(1), position = { -3, 0, -0.5 } }
    for kind, depth in pairs { perspective = 3.2, orthographic = 3 } do
      for _, options in ipairs { { samples = 1 }, { samples = 8 }, { supersample = 2 } } do
        options.buffers = { "depth", "normal", "id" }
        local frame = rast.framebuffer(9, 9, options):render(scene, CAMERAS[kind])
        near({ depth, 4 }, { frame:depth(5, 4), frame:depth(1, 4) }, 2e-3, kind)
        near(vec3(-1, 0, 1):normalize(), frame:normal(5, 4), 1e-3)
        assert.same({ true, 1 }, { frame:pick(5, 4) == ramp, (select(2, frame:pick(5, 4))) })
        local node, face = frame:pick(1, 4)
        local corners, positions = box.mesh:get("faces")[face], box.mesh:get "positions"
        assert.is_true(node == box and positions[3 * corners[1]] + positions[3 * corners[3]] == 1)
        local ids = frame:texture "id"
        assert.same({ 7, box.id, 0 }, { ids:get(5, 4).x, ids:get(1, 4).x, ids:get(0, 0).x })
        assert.same({ math.huge }, { frame:depth(0, 0), frame:pick(0, 0) })
      end
    end
  end)

  it("keep what was drawn alive to be picked, and are emptied by the next render", function()
    local frame = rast.framebuffer(5, 5, { buffers = { "depth", "id" } })
    frame:render(rast.node { name = "card", mesh = card(1) })
    collectgarbage()
    assert.equal("card", frame:pick(2, 2).name)
    frame:draw { { mesh = card(1) }, { mesh = card(1), matrix = rast.mat4.translate(0, 0, 0.5) } }
    assert.same({ 2, 1 }, { frame:pick(2, 2) })
    frame:render(rast.scene())
    assert.same({ math.huge }, { frame:depth(2, 2), frame:pick(2, 2) })
  end)
end)

describe("automatic framing", function()
  local function covered_shares(options, width, height)
    local scene = rast.scene { background = { 0, 0, 0, 0 } }
    scene:add(options)
    scene:add {
      mesh = rast.mesh.plane(1e4),
      material = rast.material { model = "shadow" },
      position = { 0, -100, 0 },
    }
    local left, top, right, bottom =
      drawing.covered_box(rast.framebuffer(width, height):render(scene))
    near({ width, height }, { left + right + 1, top + bottom + 1 }, 3, "centred")
    return (right - left + 1) / width, (bottom - top + 1) / height
  end

  it("centres the model and fills the frame, at any scale and shape", function()
    for _, scale in ipairs { vec3(1e-4), vec3(1e5), vec3(1, 9, 1), vec3(1, 1, 9) } do
      for _, size in ipairs { { 160, 90 }, { 60, 150 } } do
        local model = { mesh = rast.mesh.cone(1, 2), scale = scale, position = scale * 50 }
        near(0.88, math.max(covered_shares(model, size[1], size[2])), 0.03)
      end
    end
  end)

  it("faces a flat model from its front", function()
    local one_sided = rast.material { cull = "back" }
    for _, rotation in ipairs {
      { 0, 0, 0 },
      { 0, 2 * QUARTER, 0 },
      { 0, -QUARTER, 0 },
      { -QUARTER, 0, 0 },
    } do
      near(
        { 0.88, 0.88 },
        { covered_shares({ mesh = card(1), material = one_sided, rotation = rotation }, 50, 50) },
        0.03
      )
    end
  end)
end)

describe("studio lights", function()
  local function brightness(options, position, light)
    local scene = rast.scene(options)
    scene:add { mesh = rast.mesh.box(1), material = rast.material { color = 1 } }
    if light then scene:add(light) end
    return linear(
      exact_frame(1, 1):render(scene, rast.camera.perspective { position = position }),
      0,
      0
    ).x
  end

  it("follow the camera, until the scene has a light or says no", function()
    local front, dark = brightness({}, { 0, 0, 3 }), rast.light.point { intensity = 0 }
    assert.is_true(front > 0.5 and front < 1)
    near(front, brightness({}, { -3, 0, 0 }), 1e-4)
    near(front, brightness({ studio = true }, { 0, 0, 3 }, dark), 1e-4)
    near(0.1, brightness({}, { 0, 0, 3 }, dark), 1e-4)
    near(0.1, brightness({ studio = false }, { 0, 0, 3 }), 1e-4)
  end)
end)
