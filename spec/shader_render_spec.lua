-- Shaders in the renderer: their inputs, lighting, sampling, discards and moved vertices.
local drawing, near = require "spec.support.drawing", require "spec.support.near"
local Sandbox, rast = require "spec.support.sandbox", require "rast"
local vec2, vec3, vec4 = rast.vec2, rast.vec3, rast.vec4

local SIDE = 48

local function shaded(stages, options)
  return rast.material(options or {}):clone { shader = rast.shader(stages) }
end

local function render(node, options)
  local scene = rast.scene { background = { 0, 0, 0 }, ambient = 0.1 }
  scene:add(node)
  scene:add(rast.light.directional { direction = { -1, -2, -2 }, color = { 1, 0.8, 0.6 } })
  scene:add(rast.light.point { position = { -2, 1, 3 }, intensity = 5 })
  scene:add(rast.light.spot { position = { 0, 0, 4 }, direction = { 0, 0, -1 }, angle = 0.2 })
  local camera = rast.camera.perspective { position = { 0.5, 1, 3 }, near = 0.1, far = 50 }
  return drawing.exact_frame(SIDE, SIDE, options):render(scene, camera), camera
end

local function assert_alike(expected, found, tolerance)
  expected, found = expected:texture(), found:texture()
  for i = 0, expected.width * expected.height - 1 do
    local x, y = i % expected.width, i // expected.width
    near(expected:get(x, y), found:get(x, y), tolerance or 1e-5, ("at %d, %d"):format(x, y))
  end
end

local function ball(material, options)
  return render({ mesh = rast.mesh.sphere(1), material = material }, options)
end

local function floor(material)
  return render { mesh = rast.mesh.plane(20), material = material, position = { 0, -0.5, 0 } }
end

local function checks(options)
  options = options or {}
  options.width, options.height = 128, 128
  function options.fill(u, v) return vec3((u * 32 // 1 + v * 32 // 1) % 2, u, v) end
  return rast.texture(options)
end

describe("a fragment", function()
  local function seen(field, rotation)
    local material = shaded { fragment = field }
    local frame, camera = render {
      mesh = rast.mesh.plane(4),
      material = material,
      rotation = rotation or { math.pi / 2, 0, 0 },
    }
    return drawing.linear(frame, 20, 30).rgb, frame, camera
  end

  it("knows where it is", function()
    local position, frame, camera = seen(function(f) return f.position end)
    local x, y = camera:project(position, frame)
    near({ 20.5, 30.5, 0 }, { x, y, position.z }, 0.01)
    near({ 20.5, 30.5, 0 }, seen(function(f) return vec3(f.pixel, 0) end), 0)
    near(vec3(position.xy / 4 + 0.5, 0), seen(function(f) return vec3(f.uv, 0) end), 1e-5)
    near((camera.position - position):normalize(), seen(function(f) return f.view end), 1e-5)
    near(-camera:view_matrix():point(position).z, seen(function(f) return f.depth end).x, 1e-4)
  end)

  it("knows which way it faces", function()
    local back = { -math.pi / 2, 0, 0 }
    near({ 1, 0, 0 }, seen(function(f) return f.tangent end), 1e-5)
    near({ 0, 0, 1 }, seen(function(f) return f.normal end, back), 1e-5)
    local function facing(f) return f.front and 1 or 2 end
    assert.same({ 1, 2 }, { seen(facing).x, seen(facing, back).x })
  end)

  it("has its corners' weights and colours", function()
    local mesh = rast.mesh {
      positions = { -1, -1, 0, 1, -1, 0, 0, 1, -1 },
      triangles = { 1, 2, 3 },
      colors = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
    }
    local function show(material) return (render { mesh = mesh, material = material }) end
    local expected = show(rast.material { model = "unlit" })
    assert_alike(expected, show(shaded { fragment = function(f) return f.color.rgb end }))
    assert_alike(expected, show(shaded { fragment = function(f) return f.barycentric end }))
  end)

  it("blends by its alpha", function()
    local glass = shaded { fragment = function(f) return vec4(1, 0, 0, f.pixel.x / 4) end }
    local frame = drawing.draw(drawing.exact_frame(4, 1), {
      clear = { 0, 0, 1 },
      { mesh = drawing.rectangle(0, 0, 4, 1), material = glass, blend = "alpha" },
    })
    near({ 0.375, 0, 0.625, 1 }, drawing.linear(frame, 1, 0), 1e-6)
  end)

  it("can be discarded, from the depth and id buffers too", function()
    local scene = rast.scene { background = { 0, 0, 0 } }
    local bars =
      shaded { fragment = function(f) return f.pixel.x % 2 < 1 and rast.discard or 1 end }
    local front = scene:add { mesh = drawing.rectangle(0, 0, 6, 1, 0.5), material = bars }
    local back =
      scene:add { mesh = drawing.rectangle(0, 0, 6, 1), material = drawing.unlit { 0, 1, 0 } }
    local frame = drawing.exact_frame(6, 1, { samples = 4, buffers = { "id" } })
    assert.equal(".#.#.#", drawing.sketch(frame:render(scene, drawing.pixel_camera(frame))))
    assert.equal(back, (frame:pick(2, 0)))
    assert.equal(front, (frame:pick(3, 0)))
  end)

  it("reports its error from a render", function()
    local broken =
      shaded { fragment = function(f) return f.normal.y < 0.5 and 1 or error "too high" end }
    local ok, message = pcall(ball, broken)
    assert.is_false(ok)
    assert.matches("shader_render_spec.lua:%d+: too high$", message)
  end)
end)

describe("f:light", function()
  for name, options in pairs {
    plain = { color = "#c08040", specular = 0.5, shininess = 20, emissive = { 0, 0, 0.1 } },
    pbr = { model = "pbr", color = "#c08040", metallic = 0.5, roughness = 0.3 },
  } do
    it("is the " .. name .. " material, by default and by its keys", function()
      local expected = ball(rast.material(options))
      assert_alike(
        expected,
        (ball(shaded({ fragment = function(f) return f:light() end }, options)))
      )
      assert_alike(expected, (ball(shaded { fragment = function(f) return f:light(options) end })))
    end)
  end

  it("uses the material's texture", function()
    local options = { texture = checks() }
    assert_alike(
      ball(rast.material(options)),
      (ball(shaded({ fragment = function(f) return f:light {} end }, options)))
    )
  end)

  it("takes a normal of any length", function()
    local material = shaded { fragment = function(f) return f:light { normal = f.normal * 3 } end }
    assert_alike(ball(rast.material {}), (ball(material)))
  end)

  it("is what f:lights adds up to", function()
    local by_hand = shaded {
      fragment = function(f)
        local sum = vec3(0.1)
        for direction, radiance in f:lights() do
          sum = sum + radiance * math.max(0, f.normal:dot(direction))
        end
        return sum
      end,
    }
    assert_alike(ball(rast.material { color = 1, specular = 0 }), (ball(by_hand)))
  end)

  it("names a key that it does not know", function()
    local material = shaded { fragment = function(f) return f:light { colour = 1 } end }
    assert.error_matches(function() ball(material) end, "colour.*color")
  end)
end)

describe("sampling in a shader", function()
  for _, filter in ipairs { "trilinear", "anisotropic" } do
    local image = checks { filter = filter }
    local function built_in(transform)
      return (
        floor(rast.material { model = "unlit", texture = image, texture_transform = transform })
      )
    end
    local function sampling(fragment)
      return (floor(shaded({ fragment = fragment }, { uniforms = { image = image } })))
    end

    it("is the material's " .. filter .. " filter", function()
      assert_alike(built_in(), sampling(function(f, u) return u.image:sample(f.uv) end))
    end)

    it(
      "picks the " .. filter .. " level for computed coordinates, in a branch and a loop",
      function()
        local expected = built_in(rast.mat3.scale(4))
        assert_alike(
          expected,
          sampling(function(f) return image:sample(rast.fract(f.uv * 4)) end),
          2e-3
        )
        assert_alike(
          expected,
          sampling(function(f)
            if f.pixel.x % 2 < 1 then return image:sample(f.position.xz * vec2(0.2, -0.2)) end
            local uv, n = f.uv, f.pixel.y
            while n < f.pixel.y + 2 do
              uv, n = uv * 2, n + 1
            end
            return image:sample(uv)
          end),
          5e-3
        )
      end
    )
  end

  it("takes a level, a direction and a size", function()
    local image = checks()
    local function fn(f)
      return image:sample(f.uv, 2.5) + image:sample(vec3(f.uv, 0.3), 0) + image.width
    end
    near(
      fn { uv = vec2(0.375, 0.5) },
      drawing.linear(
        drawing.exact_frame(4, 1):apply(function(f) return vec4(fn(f).rgb, 1) end),
        1,
        0
      ) + vec4(0, 0, 0, 129),
      1e-3
    )
  end)

  it("sees a texture change, and raises once it is closed", function()
    local frame, uniforms = drawing.exact_frame(1, 1), {}
    local function show(f, u) return u.image:sample(f.uv) end
    for red = 1, 2 do
      uniforms.image = rast.texture { width = 1, height = 1, fill = function() return red end }
      near({ red }, drawing.reds(frame:apply(show, uniforms)), 1e-6)
    end
    uniforms.image:close()
    assert.error_matches(function() frame:apply(show, uniforms) end, "closed texture")
  end)
end)

describe("a vertex shader", function()
  it("moves and turns what is drawn, in object space", function()
    local matrix, mesh =
      rast.mat4.trs({ 40, 0, 0 }, rast.quat.rotate(1, { 1, 0, 0 }), 1), rast.mesh.torus(1, 0.3)
    local material = shaded({
      vertex = function(v, u)
        v.position, v.normal = u.matrix:point(v.position), u.matrix:direction(v.normal)
      end,
    }, { uniforms = { matrix = matrix } })
    local moved = render { mesh = mesh, material = material, position = { -40, 0, 0 } }
    assert_alike(render { mesh = mesh, rotation = { 1, 0, 0 } }, moved, 2e-3)
  end)

  it("hands on new fields, colours and UVs", function()
    local expected =
      ball(shaded { fragment = function(f) return f.position * 4 + vec3(f.uv, 1) end })
    local material = shaded {
      vertex = function(v)
        v.place, v.height, v.wanted = v.position, v.position.y, true
        v.across, v.color, v.uv = v.position.xz, vec3(v.uv, 1), v.position.xz
      end,
      fragment = function(f)
        local twice = vec3(f.across.x + f.uv.x, 2 * f.height, f.across.y + f.uv.y)
        return f.wanted and 2 * f.place + twice + f.color.rgb
      end,
    }
    assert_alike(expected, (ball(material)), 1e-4)
  end)

  it("gives each material its own uniforms", function()
    local shader = rast.shader {
      vertex = function(v, u) v.position = v.position + vec3(u.shift, 0, 0) end,
    }
    local mesh, list = drawing.rectangle(0, 0, 1, 1), { clear = { 0, 0, 0 } }
    for i = 1, 3 do
      list[i] = {
        mesh = mesh,
        material = drawing.unlit(1, { shader = shader, uniforms = { shift = 2 * i } }),
      }
    end
    assert.equal("..#.#.#.", drawing.sketch(drawing.draw(drawing.exact_frame(8, 1), list)))
    list[1].material.uniforms.shift = 0
    assert.equal("#...#.#.", drawing.sketch(drawing.draw(drawing.exact_frame(8, 1), list)))
  end)
end)

describe("a shadow", function()
  local function seen_from_above(caster)
    local scene = rast.scene { ambient = 0 }
    scene:add(rast.light.directional { direction = { 1, -1, 0 }, shadow = true })
    scene:add { mesh = rast.mesh.plane(8), material = rast.material { specular = 0 } }
    scene:add { mesh = rast.mesh.plane(4), material = caster, position = { -9, 7, 0 } }
    local camera = rast.camera.orthographic {
      position = { 0, 5, 0 },
      up = { 0, 0, -1 },
      height = 1,
      near = 1,
      far = 9,
    }
    return drawing.sketch(drawing.exact_frame(8, 1):render(scene, camera))
  end

  it("follows moved vertices and discarded pixels", function()
    local function shift(v) v.position = v.position + vec3(3, 0, 0) end
    local function slit(f) return math.abs(f.uv.x - 0.5) < 0.25 and rast.discard or f:light() end
    assert.equal("....####", seen_from_above(rast.material {}))
    assert.equal("###....#", seen_from_above(shaded { vertex = shift }))
    assert.equal("###.##.#", seen_from_above(shaded { vertex = shift, fragment = slit }))
  end)
end)

describe("frame:apply", function()
  it("reads and writes linear colour, and keeps what is discarded", function()
    local frame = rast.framebuffer(3, 1)
    for x = 0, 2 do
      frame:set(x, 0, "#ff800080")
    end
    frame:apply(function(f)
      if f.pixel.x < 1 then return rast.discard end
      return f.uv.x < 0.6 and f.color or vec4(f.color.grb * 0.5, 1)
    end)
    assert.equal("\255\128\0\128\255\128\0\128\92\188\0\255", frame:pixels())
  end)

  it("samples the frame's own picture as it was", function()
    local frame = drawing.exact_frame(600, 9):apply(function(f) return f.uv.y end)
    local before = frame:texture()
    frame:apply(function(f) return before:sample(vec2(f.uv.x, 1 - f.uv.y)) end)
    near(before:get(5, 0), drawing.linear(frame, 5, 8), 1e-4)
  end)

  it("leaves the picture as it was after an error", function()
    local frame = rast.framebuffer(100, 100):apply(function() return 0.5 end)
    local before = frame:pixels()
    assert.error_matches(function()
      frame:apply(function(f) return f.pixel.y < 99 and 1 or error "late" end)
    end, "late")
    assert.equal(before, frame:pixels())
  end)
end)

describe("a fill or a parametric surface", function()
  it("is compiled, so Lua runs only a few of its points", function()
    local calls = 0
    local function fill(u, v) return vec3(u, v, u * v) end
    debug.sethook(
      function() calls = calls + (debug.getinfo(2, "f").func == fill and 1 or 0) end,
      "c"
    )
    local texture = rast.texture { width = 100, height = 50, fill = fill }
    debug.sethook()
    assert.is_true(calls < 50)
    near({ 0.995, 0.99, 0.995 * 0.99, 1 }, texture:get(99, 0), 1e-6)
  end)

  it("falls back to Lua for what shaders cannot do", function()
    local count = 0
    local texture = rast.texture {
      width = 4,
      height = 1,
      fill = function(u)
        count = count + 1
        return vec3(count, math.floor(u * 4) ~ 1, 0)
      end,
    }
    near({ 4, 2, 0, 1 }, texture:get(3, 0))
  end)

  it("falls back to Lua where floats are too coarse", function()
    local patch = rast.mesh.parametric(function(u, v) return vec3(5e8 + u, v, 0) end, 4)
    near(1, patch:area(), 1e-6)
  end)
end)

describe("rast.shader", function()
  it("gives the same bytes for any threads, and with AVX-512 and AVX2", function()
    local box <close> = Sandbox.new()
    local script = box:write(
      "shaded.lua",
      [[
      local rast = require "rast"
      io.write(rast.framebuffer(150, 90, { format = "float" }):apply(function(f)
        local z, n = f.uv * 3 - 1.5, 0
        while n < 30 and z:length() < 2 do
          z, n = rast.vec2(z.x ^ 2 - z.y ^ 2 - 0.8, 2 * z.x * z.y + 0.2 * rast.noise(z)), n + 1
        end
        return rast.fract(4096 * rast.vec3(math.sin(z.x), math.atan(z.y, z.x), z:length() ^ 1.3))
      end):pixels())]]
    )
    local function output(setting)
      local _, pixels = box:run { "env", setting, Sandbox.LUA, script }
      return pixels
    end
    local expected = output "RAST_THREADS=1"
    assert.equal(4 * 150 * 90, #expected)
    assert.is_true(expected == output "RAST_THREADS=3")
    if rast.simd() == "avx512" then assert.is_true(expected == output "RAST_SIMD=avx2") end
  end)

  it("checks its options", function()
    assert.error_matches(function() rast.shader { fragmnet = print } end, "fragmnet.*fragment")
    assert.error_matches(function() rast.shader { vertex = "code" } end, "must be a function")
    assert.error_matches(function() rast.material { shader = {} } end, "shader")
  end)

  it("takes a new function", function()
    local material = shaded { fragment = function() return 1 end }
    near(1, drawing.linear(ball(material), 24, 24).x)
    material.shader.fragment = function() return 2 end
    near(2, drawing.linear(ball(material), 24, 24).x)
  end)
end)
