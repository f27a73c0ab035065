local meshes = require "spec.support.meshes"
local rast = require "rast"
local vec3 = rast.vec3

local CATCHER = rast.material { model = "shadow" }

---A floor whose alpha is the share of the light that is hidden, and a light over it.
local function stage(light, size)
  local scene = rast.scene { background = "#00000000", ambient = 0 }
  scene:add { mesh = rast.mesh.plane(size or 40), material = CATCHER }
  return scene, scene:add(light)
end

local function sun(shadow, options)
  options = options or {}
  options.shadow = shadow
  return rast.light.directional(options)
end

---Looks down on a square of the floor, from below every caster.
local function floor_view(side, x, z, height)
  height = height or 0.01
  return rast.camera.orthographic {
    position = { x or 0, height, z or 0 },
    target = { x or 0, 0, z or 0 },
    up = { 0, 0, -1 },
    height = side,
    near = height / 2,
    far = 2 * height,
  }
end

local function alphas(scene, camera, pixels)
  local bytes = rast.framebuffer(pixels, pixels, { samples = 1 }):render(scene, camera):pixels()
  local list = {}
  for i = 1, pixels * pixels do
    list[i] = bytes:byte(4 * i) / 255
  end
  return list
end

local function shadow_area(scene, side, x, z, height)
  local sum = 0
  for _, alpha in ipairs(alphas(scene, floor_view(side, x, z, height), 128)) do
    sum = sum + alpha
  end
  return sum * (side / 128) ^ 2
end

local function add_square(scene, side, height, material)
  local position = { 0, height, 0 }
  return scene:add { mesh = rast.mesh.plane(side), position = position, material = material }
end

---The greatest difference that the light's shadow makes to a picture.
local function darkening(scene, light, camera)
  local frame, shadow = rast.framebuffer(96, 96, { samples = 1 }), light.shadow
  local shaded = frame:render(scene, camera):pixels()
  light.shadow = false
  local plain, worst = frame:render(scene, camera):pixels(), 0
  light.shadow = shadow
  for i = 1, #plain, 4 do
    worst = math.max(worst, plain:byte(i) - shaded:byte(i))
  end
  return worst
end

describe("a shadow's area matches geometry", function()
  for name, technique in pairs {
    ["a hard map"] = function() return rast.shadow.map { filter = "hard" } end,
    ["a filtered map"] = function() return true end,
    ["a texture"] = function() return rast.shadow.texture {} end,
  } do
    it("with " .. name, function()
      local scene = stage(sun(technique(), { direction = { 1, -1, 0 } }))
      scene:add { mesh = rast.mesh.sphere(1, 64), position = { -2, 2, 0 } }
      assert.near(math.pi * math.sqrt(2), shadow_area(scene, 4), 0.1)
      for _, kind in ipairs { "point", "spot" } do
        scene = stage(rast.light[kind] { position = { 0, 4, 0 }, shadow = technique() })
        add_square(scene, 1, 2)
        assert.near(4, shadow_area(scene, 3), 0.1)
      end
    end)
  end

  it("across the faces of a point light's cube", function()
    local scene = stage(rast.light.point { position = { 0, 2, 0 }, shadow = true })
    add_square(scene, 5, 1)
    assert.near(100, shadow_area(scene, 12.8), 2)
  end)
end)

describe("a shadow map", function()
  it("shades in every direction from a point light", function()
    local scene = rast.scene { ambient = 0 }
    scene:add { mesh = rast.mesh.box(10) }
    local shade = scene:add { mesh = rast.mesh.sphere(1) }
    scene:add(rast.light.point { intensity = 25, shadow = true })
    local frame = rast.framebuffer(8, 8, { samples = 1 })
    for i = 0, 26 do
      local way = vec3(i % 3 - 1, i // 3 % 3 - 1, i // 9 - 1)
      if i ~= 13 then
        local camera = rast.camera.perspective { position = way * 2, target = way * 5, fov = 0.1 }
        shade.visible = true
        assert.equal(("\0\0\0\255"):rep(64), frame:render(scene, camera):pixels())
        shade.visible = false
        assert.is_true(frame:render(scene, camera):get(2, 3) > 50)
      end
    end
  end)

  -- The share of a disc that lies beyond a line, `t` radii from its centre.
  local function beyond(t)
    t = rast.clamp(t, -1, 1)
    return (math.acos(t) - t * math.sqrt(1 - t * t)) / math.pi
  end

  local function assert_profile(scene, side, hidden_at)
    local row = alphas(scene, floor_view(side), 129)
    for x = 0, 128 do
      assert.near(hidden_at(math.abs(x - 64) * side / 129), row[64 * 129 + x + 1], 0.1)
    end
  end

  it("gives the penumbra of a square", function()
    for _, radius in ipairs { 0.03, 0.1, 0.3 } do
      local scene = stage(sun(true, { radius = radius }))
      add_square(scene, 2, 2)
      assert_profile(scene, 4, function(x) return beyond((x - 1) / (2 * math.tan(radius))) end)
    end
    local scene = stage(rast.light.point { position = { 0, 6, 0 }, radius = 0.5, shadow = true })
    add_square(scene, 2, 3)
    assert_profile(scene, 6, function(x) return beyond((x - 2) / 0.5) end)
  end)

  it("gives the penumbra of a sphere", function()
    for _, case in ipairs {
      { 2, 0.1 },
      { 3, 0.05 },
      { 4, 0.2 },
      { 1.5, 0.15 },
      { 5, 0.2 }, -- from here on the light looks about as large as the sphere
      { 6, 0.2 },
      { 10, 0.1 },
      { 3, 0.3 },
      { 2, 0.4 },
    } do
      local height, a = table.unpack(case)
      local scene = stage(sun(true, { radius = a }))
      scene:add { mesh = rast.mesh.sphere(1, 64), position = { 0, height, 0 } }
      assert_profile(scene, 4, function(x) -- the overlap of two discs in the sky
        local b, d = math.asin(1 / vec3(x, height, 0):length()), math.atan(x, height) + 1e-9
        local chord = (d * d + a * a - b * b) / (2 * d)
        return beyond(chord / a) + beyond((d - chord) / b) * (b / a) ^ 2
      end)
    end
  end)

  it("stays close to the area shadow under a slanting light", function()
    local function shadow_of(mesh, shadow)
      local scene = stage(sun(shadow, { direction = { 0.8, -1, 0 }, radius = 0.15 }))
      scene:add { mesh = mesh, position = { -2, 2.5, 0 } }
      return alphas(scene, floor_view(5), 32)
    end
    for _, mesh in ipairs { rast.mesh.plane(2), rast.mesh.sphere(1, 32) } do
      local traced = shadow_of(mesh, rast.shadow.area { samples = 256 })
      for i, alpha in ipairs(shadow_of(mesh, true)) do
        assert.near(traced[i], alpha, 0.1)
      end
    end
  end)

  for _, scale in ipairs { 0.001, 1, 10000 } do
    it("has neither stripes nor a gap at a scale of " .. scale, function()
      local eye = rast.camera.perspective { position = vec3(1, 5, 3) * scale, target = { 0, 0, 0 } }
      for _, light in ipairs {
        sun(rast.shadow.map { filter = "hard" }, { direction = { 1, -0.3, 0.2 } }),
        sun(true, { direction = { 1, -1, 0.2 }, radius = 0.1 }),
        rast.light.point { position = vec3(1, 1, 0) * scale, intensity = scale ^ 2, shadow = true },
      } do
        local scene = rast.scene()
        scene:add { mesh = rast.mesh.box { 8, 0.1, 8 }, scale = scale, rotation = { 0.1, 0, 0.1 } }
        assert.near(0, darkening(scene, scene:add(light), eye), 2)
      end
      local scene = stage(sun(true, { direction = { 1, -1, 0 } }), 40 * scale)
      scene:add { mesh = rast.mesh.box { 0.01, 2, 2 }, scale = scale }
      local beside_wall = shadow_area(scene, 0.2 * scale, 0.11 * scale, 0, 0.01 * scale)
      assert.near(0.04, beside_wall / scale ^ 2, 0.0005)
    end)
  end

  it("shows both faults of a given bias", function()
    local scene = rast.scene()
    scene:add { mesh = rast.mesh.plane(8) }
    local shadow = rast.shadow.map { size = 64, filter = "hard", bias = 0 }
    local light = scene:add(sun(shadow, { direction = { 1, -1, 0 } }))
    assert.is_true(darkening(scene, light, floor_view(4)) > 50)
    shadow.bias = 0.5 * math.sqrt(2)
    assert.equal(0, darkening(scene, light, floor_view(4)))
    shadow.size = 1024
    scene = stage(sun(shadow, { direction = { 1, -1, 0 } }))
    scene:add { mesh = rast.mesh.box { 0.01, 2, 2 } }
    assert.near(1, shadow_area(scene, 4, 2.01), 0.08) -- the nearer half is lost
  end)

  it("keeps its edges still as the camera moves", function()
    local scene = stage(sun(rast.shadow.map { size = 64, filter = "hard" }))
    scene:add { mesh = rast.mesh.torus(20, 1, 96), position = { -20, 2, 0 } }
    local before, after = alphas(scene, floor_view(4), 64), alphas(scene, floor_view(4, 7 / 16), 64)
    local dark = 0
    for i = 0, 64 * 64 - 1 do
      if i % 64 >= 7 then assert.equal(before[i + 1], after[i - 6]) end
      dark = dark + before[i + 1] / 256
    end
    assert.near(8, dark, 0.6)
  end)

  it("stays sharp near the camera in a deep scene", function()
    local shadow = rast.shadow.map {}
    local scene = stage(sun(shadow), 4000)
    local camera = rast.camera.perspective { position = { 0, 1, 0 }, target = { 0, 0, -5 } }
    local frame = rast.framebuffer(400, 400, { samples = 1 })
    scene:add { mesh = rast.mesh.box { 1000, 1, 3000 }, position = { -500, 900, 0 } }
    frame:render(scene, camera)
    assert.is_true(shadow.texture_count > 2)
    for y = 120, 399 do
      assert.equal(255, select(4, frame:get(194, y)))
      assert.equal(0, select(4, frame:get(205, y)))
    end
  end)

  it("is reused until the light or a caster changes", function()
    local shadow = rast.shadow.map { size = 256 }
    local scene, light = stage(sun(shadow))
    local square = add_square(scene, 1, 1)
    local function check(area, reused, x)
      assert.near(area, shadow_area(scene, 4, x), 0.06)
      assert.equal(reused, shadow.reused)
    end
    check(1, false)
    check(1, true, 0.3)
    square.rotation = { 0, 0, math.pi / 3 }
    check(0.5, false)
    light.direction = { math.sin(math.pi / 3), -0.5, 0 }
    check(2, false, 1.7)
    square.cast_shadow = false
    check(0, false)
  end)

  it("follows cut-outs, discards and moved vertices", function()
    local scene = stage(sun(true))
    local pixels = "\255\255\255\255\255\255\255\0"
    local texture = rast.texture { width = 2, height = 1, pixels = pixels, filter = "nearest" }
    local square = add_square(scene, 2, 1, rast.material { texture = texture, alpha_cutoff = 0.5 })
    assert.near(2, shadow_area(scene, 4), 0.05)
    texture:set(1, 0, 1)
    assert.near(4, shadow_area(scene, 4), 0.05)
    local shader = rast.shader {
      vertex = function(v, u) v.position = v.position * u.scale end,
      fragment = function(f, u) return f.uv.x > u.kept and rast.discard or f:light {} end,
    }
    square.material = rast.material { shader = shader, uniforms = { scale = 1.5, kept = 1 } }
    assert.near(9, shadow_area(scene, 4), 0.1)
    square.material.uniforms.kept = 0.25
    assert.near(2.25, shadow_area(scene, 4), 0.1)
  end)

  it("leaves alone what does not receive", function()
    local scene = stage(sun(true))
    add_square(scene, 1, 1)
    scene.children[1].receive_shadow = false
    assert.equal(0, shadow_area(scene, 4))
  end)

  it("serves several lights at once", function()
    local shadow = rast.shadow.map { size = 256 }
    local scene = stage(sun(shadow, { direction = { 1, -1, 0 } }))
    scene:add(sun(shadow, { direction = { -1, -1, 0 } }))
    add_square(scene, 1, 1)
    assert.near(0.5, shadow_area(scene, 2, -1), 0.03)
    assert.near(0.5, shadow_area(scene, 2, 1), 0.03)
  end)

  it("shows its depths", function()
    local shadow = rast.shadow.map { size = 64 }
    meshes.assert_raises(function() shadow:texture() end, "until a frame is rendered")
    local scene = stage(sun(shadow))
    scene:add { mesh = rast.mesh.sphere(1), position = { 0, 2, 0 } }
    shadow_area(scene, 4)
    local picture = shadow:texture()
    assert.same({ 64, 64, 1 }, { picture.width, picture.height, picture:get(0, 0).x })
    assert.is_true(picture:get(32, 32).x < picture:get(54, 32).x and picture:get(54, 32).x < 1)
    meshes.assert_raises(function() shadow:texture(2) end, "only 1")
    meshes.assert_raises(function() rast.shadow.area():texture() end, "has no texture")
  end)

  it("gives the same bytes for any number of threads, and with AVX2", function()
    local source = [[
      local frame, scene, camera = require "spec.support.busy_scene"()
      for i, node in ipairs(scene.children) do
        if node.kind then node.shadow, node.radius = true, i % 2 * 0.1 end
      end
      scene:add(require "rast".light.point { position = { 1, 1, 1 }, radius = 0.1, shadow = true })
      return frame:render(scene, camera):pixels()]]
    local lower = rast.simd() == "avx512" and "avx2" or rast.simd()
    local command = "RAST_THREADS=3 RAST_SIMD=%s %s -e 'io.write((function() %s end)())'"
    local process <close> =
      assert(io.popen(command:format(lower, os.getenv "LUA" or "lua5.4", source)))
    assert.is_true(load(source)() == process:read "a")
  end)

  it("raises for each allocation that fails, and leaks nothing", function()
    local threads = rast.threads()
    finally(function() rast.threads(threads) end)
    rast.threads(1)
    meshes.assert_survives_failures(function()
      local scene = stage(sun(rast.shadow.map { size = 32 }, { radius = 0.1 }))
      add_square(scene, 1, 1)
      rast.framebuffer(8, 8):render(scene, floor_view(4))
    end)
  end)

  it("survives lights and casters of absurd sizes", function()
    math.randomseed(4)
    local values = { 0, 1e-30, 1e-6, 1, 1, 1, -1, 1e6, 1e30 }
    local function pick() return values[math.random(#values)] end
    local frame = rast.framebuffer(16, 16)
    for i = 1, 150 do
      local scene = stage(rast.light[({ "directional", "point", "spot" })[i % 3 + 1]] {
        position = { pick(), pick(), pick() },
        radius = math.abs(pick()),
        shadow = rast.shadow.map { size = 16 + i % 2 * 50 },
      })
      local scale, position = { pick(), pick(), pick() }, { pick(), pick(), pick() }
      scene:add { mesh = rast.mesh.box(1), scale = scale, position = position }
      assert.has_no_error(function() frame:render(scene, i % 4 > 0 and floor_view(4) or nil) end)
    end
  end)
end)

describe("a shadow texture", function()
  it("falls only on what casts none, and warns if there is nothing", function()
    local scene = rast.scene()
    local shadow = rast.shadow.texture { size = 64 }
    local light = scene:add(sun(shadow))
    local ball = scene:add { mesh = rast.mesh.sphere(1) }
    add_square(scene, 1, 3)
    local camera = rast.camera.perspective { position = { 0, 2.5, 2 }, target = { 0, 0, 0 } }
    local warnings, worst = meshes.warnings_of(
      function() return darkening(scene, light, camera) end
    )
    assert.equal(0, worst)
    assert.matches("cast_shadow = false", warnings[1])
    scene:add { mesh = rast.mesh.sphere(0.1), position = { 0, -2, 0 }, cast_shadow = false }
    assert.equal(0, darkening(scene, light, camera))
    ball.cast_shadow = false
    assert.is_true(darkening(scene, light, camera) > 100)
    assert.same({ 0, 1 }, { shadow:texture():get(32, 32).x, shadow:texture():get(0, 0).x })
  end)
end)
