-- Shadow volumes, planar shadows and area shadows.
local drawing, rast, stage =
  require "spec.support.drawing", require "rast", require "spec.support.shadow_stage"
local shadow = rast.shadow

local SIDE = 96
local frame = drawing.exact_frame(SIDE, SIDE)

local HARD = {
  ["z-fail"] = shadow.volume {},
  ["z-pass"] = shadow.volume { method = "z-pass" },
  planar = shadow.planar { plane = { 0, 1, 0, 0 } },
  area = shadow.area {},
}

local function sun(direction) return rast.light.directional { direction = direction } end

---The shadow's area on the 8 by 8 middle of the floor.
local function area_on_floor(scene, light, technique)
  return stage.darkness(stage.shares(frame, scene, stage.plan(8), light, technique))
    * (8 / SIDE) ^ 2
end

local function with_caster(light, options, floor_material)
  local scene = stage.floor(light, floor_material)
  options.mesh = options.mesh or rast.mesh.plane(2)
  options.position = options.position or { 0, 2, 0 }
  return scene, scene:add(options)
end

for name, technique in pairs(HARD) do
  describe("a hard shadow by " .. name, function()
    it("has the area that geometry gives, under each kind of light", function()
      local ball, above = rast.mesh.sphere(1, 48), { 0, 6, 0 }
      local spot = { position = above, direction = { 0, -1, 0 }, angle = 1.2 }
      for _, case in ipairs {
        { sun { 1, -2, 0 }, 4, math.pi * math.sqrt(5) / 2 },
        { rast.light.point { position = above }, 9, math.pi * 36 / 15 },
        { rast.light.spot(spot), 9, math.pi * 36 / 15 },
      } do
        local light, square, round = table.unpack(case)
        local scene, caster = with_caster(light, {})
        assert.near(square, area_on_floor(scene, light, technique), 0.02 * square)
        caster.mesh = ball
        assert.near(round, area_on_floor(scene, light, technique), 0.02 * round)
      end
    end)

    it("is the same at any scale, and far from the origin", function()
      local function picture(scale, offset)
        local scene = rast.scene { ambient = 0 }
        local group = scene:add { scale = scale, position = { offset, 0, 0 } }
        group:add { mesh = rast.mesh.plane(20) }
        group:add { mesh = rast.mesh.box(1), position = { 0, 1, 0 }, rotation = { 0.3, 0.5, 0 } }
        local function at(x, y, z) return { offset + x * scale, y * scale, z * scale } end
        local light = scene:add(rast.light.point { position = at(2, 4, 1), intensity = scale ^ 2 })
        local camera = rast.camera.perspective { position = at(-1, 4, 4), target = at(0, 0, 0) }
        return stage.shares(frame, scene, camera, light, technique)
      end
      local expected = picture(1, 0)
      assert.is_true(stage.darkness(expected) > 200)
      for _, case in ipairs { { 0.001, 0 }, { 10000, 0 }, { 1, 5e6 } } do
        assert.near(0, stage.differences(expected, picture(table.unpack(case))), 2)
      end
    end)

    it("obeys cast_shadow and receive_shadow", function()
      local light = sun { 0, -1, 0 }
      local scene, caster = with_caster(light, { cast_shadow = false })
      assert.equal(0, area_on_floor(scene, light, technique))
      caster.cast_shadow, scene:find("floor").receive_shadow = true, false
      assert.equal(0, area_on_floor(scene, light, technique))
    end)

    it("falls on a translucent floor and on the shadow material", function()
      local light = sun { 0, -1, 0 }
      local scene = with_caster(light, {}, stage.matte:clone { opacity = 0.5 })
      scene.background = 0
      assert.near(4, area_on_floor(scene, light, technique), 0.05)
      scene:find("floor").material, scene.background = rast.material { model = "shadow" }, 1
      assert.near(4, area_on_floor(scene, light, technique), 0.05)
    end)

    it("takes away a light once, however many casters overlap, and keeps the ambient", function()
      local light = sun { 0, -1, 0 }
      local scene = with_caster(light, {})
      scene:add { mesh = rast.mesh.box(1), position = { 0, 4, 0 } }
      scene.ambient, light.shadow = 0.25, technique
      frame:render(scene, stage.plan(8))
      assert.near(0.25, drawing.linear(frame, 48, 48).x, 1e-6)
      assert.near(0.25, drawing.linear(frame, 58, 48).x, 1e-6)
      assert.near(1.25, drawing.linear(frame, 70, 48).x, 1e-5)
    end)

    it("is not cast from beyond the light or from under the floor", function()
      local light = rast.light.point { position = { 0, 3, 0 } }
      local scene = with_caster(light, { position = { 0.5, 5, 0 } })
      scene:add { mesh = rast.mesh.box(1), position = { 1, -2, 0 } }
      assert.near(0, area_on_floor(scene, light, technique), 1e-4)
      local camera = rast.camera.perspective { position = { 0, 1, 6 }, fov = 2 }
      scene.children[3].receive_shadow = false
      assert.near(0, stage.darkness(stage.shares(frame, scene, camera, light, technique)), 0.01)
    end)

    it("is cast by the part of a wall that lies between the floor and the light", function()
      local light = rast.light.point { position = { 0, 3, 0 } }
      local scene = with_caster(light, { mesh = drawing.rectangle(-1, 9, 1, -9) })
      scene.children[3].position = { 0, 0, 2 }
      assert.near(6, area_on_floor(scene, light, technique), 0.12)
    end)

    it("follows moved vertices and changed meshes", function()
      local light = sun { 0, -1, 0 }
      local grow = rast.shader { vertex = function(v, u) v.position = v.position * u.size end }
      local material = rast.material { shader = grow, uniforms = { size = 2 } }
      local scene, caster = with_caster(light, { material = material })
      assert.near(16, area_on_floor(scene, light, technique), 0.1)
      caster.material = stage.matte
      assert.near(4, area_on_floor(scene, light, technique), 0.1)
      local positions = caster.mesh:get "positions"
      for i, value in ipairs(positions) do
        positions[i] = value / 2
      end
      caster.mesh:set("positions", positions)
      assert.near(1, area_on_floor(scene, light, technique), 0.1)
    end)

    it("works in frame:draw, and under a shader that discards", function()
      local fragment = function(f)
        local color = f:light { color = 1, specular = 0 }
        if f.position.x > 0 then return rast.discard end
        return color
      end
      local on_warning = rast.on_warning
      rast.on_warning = function() end
      finally(function() rast.on_warning = on_warning end)
      local described = drawing.exact_frame(32, 32, { buffers = { "depth" } })
      local material = rast.material { shader = rast.shader { fragment = fragment } }
      for _, depth in ipairs { { test = "less" }, { test = "lequal" } } do
        described:draw {
          camera = stage.plan(8),
          lights = { rast.light.directional { direction = { 0, -1, 0 }, shadow = technique } },
          ambient = 0,
          clear = 0,
          { mesh = rast.mesh.plane(20), material = material, depth = depth },
          { mesh = rast.mesh.plane(2), matrix = rast.mat4.translate(0, 2, 0) },
        }
        assert.near(16 * 32 - 4 * 8, drawing.coverage(described), 0.01)
      end
    end)

    it("says that it cannot cut holes", function()
      local warnings, on_warning = {}, rast.on_warning
      rast.on_warning = function(message) warnings[#warnings + 1] = message end
      finally(function() rast.on_warning = on_warning end)
      local texture = rast.texture { width = 2, height = 1, pixels = "zzz\0zzz\255" }
      local light = rast.light.directional { shadow = technique }
      local leaf = rast.material { texture = texture, alpha_cutoff = 0.5 }
      rast.framebuffer(8, 8):render((with_caster(light, { material = leaf })))
      assert.equal(1, #warnings)
      assert.matches(technique.technique .. " shows no holes", warnings[1])
    end)
  end)
end

describe("shadow volumes", function()
  local function random_view(round)
    local function any(reach) return (2 * math.random() - 1) * reach end
    local position = { any(3), 0.2 + 3 * math.random(), any(3) }
    local options = { position = position, target = { any(1), 0.5, any(1) } }
    if round % 2 == 0 then
      options.near, options.far = 0.6, 12
    end
    if round % 5 == 0 then
      options.height = 6
      return rast.camera.orthographic(options)
    end
    options.fov = 1.3
    return rast.camera.perspective(options)
  end

  it("agree with traced rays from any view, on open and non-manifold meshes too", function()
    math.randomseed(4)
    for round = 1, 24 do
      local light = round % 3 == 0 and sun { 0.4, -1, -0.3 }
        or rast.light.point { position = { 0.3, round % 3 == 1 and 6 or 2.2, 0.2 } }
      local scene, camera = stage.floor(light), random_view(round)
      stage.scatter(scene, 8)
      local traced = stage.shares(frame, scene, camera, light, HARD.area)
      for _, method in ipairs { "z-fail", "z-pass" } do
        local counted = stage.shares(frame, scene, camera, light, HARD[method])
        assert.near(0, stage.differences(traced, counted), 6, method .. " in round " .. round)
      end
    end
  end)

  it("are right with the camera in a volume, or half in it", function()
    local light = sun { 0, -1, 0 }
    local scene = with_caster(light, {})
    for _, x in ipairs { 0, 1 } do
      local camera = rast.camera.perspective {
        position = { x, 1, 0 },
        target = { x, 0, 0 },
        up = { 0, 0, -1 },
        fov = 2 * math.atan(3),
      }
      for _, method in ipairs { "z-fail", "z-pass" } do
        local shares = stage.shares(frame, scene, camera, light, HARD[method])
        assert.near(32 * 32, stage.darkness(shares), 0.01)
      end
    end
  end)

  it("keep a light inside a closed room", function()
    local light = rast.light.point { position = { 0, 2, 0 } }
    local scene = with_caster(light, { mesh = rast.mesh.box(1) })
    for _, method in ipairs { "z-fail", "z-pass" } do
      assert.near(64, area_on_floor(scene, light, HARD[method]), 1e-6)
    end
  end)

  it("shade the samples of a pixel one by one", function()
    local light = sun { 0, -1, 0 }
    local scene = with_caster(light, { position = { 0.25, 2, 0 } })
    for _, samples in ipairs { 4, 8 } do
      for _, name in ipairs { "z-fail", "z-pass", "planar" } do
        local small = drawing.exact_frame(8, 8, { samples = samples })
        local shares = stage.shares(small, scene, stage.plan(8), light, HARD[name])
        assert.same({ 1, 0.25, 0, 0.75, 1 }, { table.unpack(shares, 27, 31) })
      end
    end
  end)

  it("agree with traced rays on scanned and modelled meshes", function()
    local data = os.getenv "RAST_TEST_DATA"
    for _, file in ipairs(data and { "stanford-bunny.obj", "teapot.obj" } or {}) do
      local light = rast.light.point { position = { 2, 5, 1 } }
      local scene = stage.floor(light)
      scene:add(rast.load(data .. "/models/" .. file, { size = 2 }))
      for _, position in ipairs { { 0, 2, 3 }, { -1, 0.1, -0.6 } } do
        local camera = rast.camera.perspective { position = position, fov = 1.2 }
        local traced = stage.shares(frame, scene, camera, light, HARD.area)
        local counted = stage.shares(frame, scene, camera, light, HARD["z-fail"])
        assert.near(0, stage.differences(traced, counted), 10)
      end
    end
  end)
end)

describe("a planar shadow", function()
  it("falls on a tilted plane as a volume does, and on nothing else", function()
    local light = rast.light.point { position = { 1, 6, 2 } }
    local scene = with_caster(light, { mesh = rast.mesh.torus(1, 0.3), receive_shadow = false })
    local floor = scene:find "floor"
    floor.rotation, floor.position = { 0, 0, 0.3 }, { 0, -1, 0 }
    local normal = rast.vec3(-math.sin(0.3), math.cos(0.3), 0)
    local camera = rast.camera.perspective { position = { 0, 5, 7 } }
    local expected = stage.shares(frame, scene, camera, light, HARD["z-fail"])
    assert.is_true(stage.darkness(expected) > 200)
    for _, scale in ipairs { 1, -3 } do
      local tilted = shadow.planar { plane = rast.vec4(normal, normal.y) * scale }
      local shares = stage.shares(frame, scene, camera, light, tilted)
      assert.near(0, stage.differences(expected, shares), 2)
    end
    assert.equal(0, stage.darkness(stage.shares(frame, scene, camera, light, HARD.planar)))
  end)

  it("allows a floor to lie a little off the plane, and a pebble to be small", function()
    local light = sun { 0, -1, 0 }
    local scene, caster = with_caster(light, {})
    for _, d in ipairs { -0.01, 0.01 } do
      assert.near(4, area_on_floor(scene, light, shadow.planar { plane = { 0, 1, 0, d } }), 1e-6)
    end
    caster.mesh, caster.position = rast.mesh.box { 0.01, 0.01, 0.5 }, { 0, 0.005, 0 }
    light.direction = { 100, -1, 0 }
    assert.near(0.5, area_on_floor(scene, light, HARD.planar), 0.01)
  end)

  it("draws nothing past the receiver's edge", function()
    local light = sun { 0, -1, 0 }
    local scene = with_caster(light, {})
    scene:find("floor").position, scene.background = { 10, 0, 0 }, 1
    assert.near(2, area_on_floor(scene, light, HARD.planar), 1e-6)
  end)
end)

describe("an area shadow", function()
  it("lets no light onto triangles that are thinner than a pixel", function()
    local scene = rast.scene { ambient = 0, background = "#000000" }
    scene:add { mesh = rast.mesh.cylinder(0.05, 4) }
    scene:add { mesh = rast.mesh.box { 2, 3, 0.1 }, position = { 0, -1.5, 3 } }
    scene:add(rast.light.directional { direction = { 0, 0, -1 }, shadow = rast.shadow.area {} })
    local camera =
      rast.camera.perspective { position = { 0.3, -0.7, 2 }, target = { 0, -0.7, 0 }, fov = 0.5 }
    local picture = rast.framebuffer(64, 64, { samples = 4 }):render(scene, camera)
    assert.is_true(picture:pixels() == ("\0\0\0\255"):rep(64 * 64))
  end)

  ---The share of a unit disc that lies beyond a straight edge at `offset` from its centre.
  local function beyond(offset)
    offset = math.max(-1, math.min(offset, 1))
    return (math.acos(offset) - offset * math.sqrt(1 - offset ^ 2)) / math.pi
  end

  local strip = drawing.exact_frame(64, 1)
  local function across_edge(light, turn)
    local scene = stage.floor(light)
    local holder = scene:add { rotation = { 0, turn, 0 } }
    holder:add { mesh = rast.mesh.plane(8), position = { -4, 2, 0 } }
    return stage.shares(strip, scene, stage.plan(1 / 64), light, HARD.area)
  end

  it("gives the share of the light that shows past a straight edge", function()
    for turn = 0, 1.2, 0.2 do
      local far =
        across_edge(rast.light.directional { direction = { 0, -1, 0 }, radius = 0.1 }, turn)
      local near = across_edge(rast.light.point { position = { 0, 6, 0 }, radius = 0.5 }, turn)
      for i = 1, 64 do
        local x = (i - 32.5) / 64 * math.cos(turn)
        assert.near(beyond(-x / (2 * math.tan(0.1))), far[i], 0.05)
        assert.near(
          beyond(-(math.atan(x / 2) - math.atan(x / 6)) / math.asin(0.5 / 6)),
          near[i],
          0.05
        )
      end
    end
  end)

  it("leaves a ring of light around a small ball", function()
    local light = rast.light.point { position = { 0, 6, 0 }, radius = 1 }
    local scene = with_caster(light, { mesh = rast.mesh.sphere(0.2, 48) })
    local hidden = (1 - math.sqrt(1 - 0.1 ^ 2)) / (1 - math.sqrt(1 - 1 / 36))
    local dot = drawing.exact_frame(1, 1)
    assert.near(1 - hidden, stage.shares(dot, scene, stage.plan(0.01), light, HARD.area)[1], 0.02)
  end)

  it("leaves no specks in a hollow that faces the light", function()
    local light = rast.light.directional { direction = { 0, -1, 0 }, radius = 0.05 }
    local scene = rast.scene { ambient = 0 }
    scene:add(light)
    scene:add { mesh = stage.bowl, material = stage.matte }
    local camera = rast.camera.perspective { position = { 0.3, 3, 0.5 } }
    local multisampled = drawing.exact_frame(SIDE, SIDE, { samples = 4 })
    assert.equal(0, stage.darkness(stage.shares(multisampled, scene, camera, light, HARD.area)))
  end)
end)

describe("several lights", function()
  it("each keep their own shadow", function()
    local scene = rast.scene { ambient = 0 }
    scene:add { mesh = rast.mesh.plane(20), material = stage.matte }
    scene:add { mesh = rast.mesh.plane(1), position = { 0, 2, 0 } }
    local lit = 0
    for i, name in ipairs { "z-fail", "planar", "area", "z-pass" } do
      local direction = rast.vec3(i - 2.5, -1, 0)
      scene:add(rast.light.directional { direction = direction, shadow = HARD[name] }).intensity = i
        * direction:length()
      lit = lit + i
    end
    frame:render(scene, stage.plan(8))
    for i = 1, 4 do
      assert.near(lit - i, drawing.linear(frame, 24 * i - 12, 48).x, 1e-4)
    end
  end)
end)

describe("mesh:shadow_volume", function()
  local function is_closed(mesh)
    local balance, corners = {}, mesh:get "triangles"
    for i, from in ipairs(corners) do
      local to = corners[i % 3 == 0 and i - 2 or i + 1]
      local edge = math.min(from, to) << 32 | math.max(from, to)
      balance[edge] = (balance[edge] or 0) + (from < to and 1 or -1)
    end
    for _, count in pairs(balance) do
      if count ~= 0 then return false end
    end
    return #corners > 0
  end

  it("is closed and faces outwards, for any mesh and light", function()
    for _, mesh in ipairs { rast.mesh.box(1), rast.mesh.torus(1, 0.3), stage.fins, stage.bowl } do
      for _, light in ipairs { { 1, 2, 0.5, 0 }, { 1, -3, 0.5, 1 }, { 0.01, 0.1, 0, 1 } } do
        local volume = mesh:shadow_volume(light)
        assert.is_true(is_closed(volume))
        assert.is_true(volume:volume() > 0)
      end
    end
  end)

  it("is a prism of the given length under a parallel light", function()
    for _, mesh in ipairs { rast.mesh.plane(2), rast.mesh.box(2) } do
      for _, y in ipairs { 1, -1 } do
        assert.near(40, mesh:shadow_volume({ 0, y, 0, 0 }, 10):volume(), 0.02)
      end
    end
  end)

  it("counts in the stencil buffer to the built-in shadow", function()
    local light = rast.light.point { position = { 1, 6, 0.5 } }
    local camera = rast.camera.perspective { position = { 0.1, 1, 0.7 }, fov = 2 }
    local lift = rast.mat4.translate(0, 2, 0)
    for _, mesh in ipairs { rast.mesh.torus(0.7, 0.3), stage.fins, stage.bowl } do
      local scene = with_caster(light, { mesh = mesh, receive_shadow = false })
      local expected = stage.shares(frame, scene, camera, light, HARD["z-fail"])
      local floor = rast.mesh.plane(20)
      frame:draw {
        camera = camera,
        clear = 1,
        { mesh = floor, material = drawing.unlit(1) },
        {
          mesh = mesh:transform(lift):shadow_volume { 1, 6, 0.5, 1 },
          color_write = false,
          depth = { write = false },
          stencil = { front = { depth_fail = "decrement" }, back = { depth_fail = "increment" } },
        },
        {
          mesh = floor,
          material = drawing.unlit(0),
          depth = { test = "equal" },
          stencil = { test = "notequal", value = 0 },
        },
      }
      assert.is_true(stage.darkness(expected) > 200)
      assert.near(0, stage.differences(expected, drawing.reds(frame)), 3)
    end
  end)

  it("refuses what is no light, no length or no surface", function()
    local box, points = rast.mesh.box(1), rast.mesh { positions = { 0, 0, 0 } }
    assert.error_matches(function() box:shadow_volume { 0, 1, 0 } end, "vec4")
    assert.error_matches(function() box:shadow_volume { 0, 0, 0, 0 } end, "direction")
    assert.error_matches(function() box:shadow_volume { 0 / 0, 0, 0, 1 } end, "bad argument")
    assert.error_matches(function() box:shadow_volume({ 0, 1, 0, 0 }, 0) end, "length")
    assert.error_matches(function() points:shadow_volume { 0, 1, 0, 0 } end, "no faces")
  end)
end)
