local drawing = require "spec.support.drawing"
local near = require "spec.support.near"
local rast = require "rast"

local sdf, mat4, vec3 = rast.sdf, rast.mat4, rast.vec3

local WHITE, BOUNDS = drawing.unlit(1), { vec3(-1.5), vec3(1.5) }
local BALLS = {
  sdf = sdf.sphere(1),
  implicit = rast.implicit(function(p) return 50 * (p:dot(p) - 1) end, { bounds = BOUNDS }),
}

local function scene_of(items)
  local scene = rast.scene { background = 0, ambient = 0 }
  for _, item in ipairs(items) do
    scene:add(item)
  end
  return scene
end

-- 80 pixels span 4 units.
local function front() return rast.camera.orthographic { position = { 0, 0, 5 }, height = 4 } end

local function draw(items, camera, options)
  return drawing.exact_frame(80, 80, options):render(scene_of(items), camera or front())
end

local function mean_difference(a, b)
  local first, second, sum = drawing.reds(a), drawing.reds(b), 0
  for i = 1, #first do
    sum = sum + math.abs(first[i] - second[i])
  end
  return sum / #first
end

for name, ball in pairs(BALLS) do
  describe("a traced " .. name, function()
    it("covers the samples within its outline, to a twentieth of a pixel", function()
      local reds = drawing.reds(draw({ { sdf = ball, material = WHITE } }, nil, { samples = 4 }))
      local function share_within(radius, x, y)
        local count = 0
        for _, at in ipairs { { 3, 1 }, { 7, 3 }, { 1, 5 }, { 5, 7 } } do
          if rast.vec2(x + at[1] / 8, y + at[2] / 8):length() < radius then count = count + 1 end
        end
        return count / 4
      end
      for i, red in ipairs(reds) do
        local x, y = (i - 1) % 80 - 40, (i - 1) // 80 - 40
        near(rast.clamp(red, share_within(19.95, x, y), share_within(20.05, x, y)), red)
      end
    end)

    it("fills the buffers with its exact depths and normals", function()
      local node =
        rast.node { sdf = ball, position = { 1, 2, 3 }, scale = 2, rotation = { 1, 2, 3 } }
      local camera =
        rast.camera.perspective { position = { 1, 2, 11 }, target = { 1, 2, 3 }, fov = math.pi / 2 }
      local frame = draw({ node }, camera, { samples = 4, buffers = { "depth", "normal", "id" } })
      for x = 33, 46 do
        local ray = vec3((x + 0.5) / 40 - 1, 1 - 36.5 / 40, -1)
        local depth = (8 - math.sqrt(64 - 60 * ray:dot(ray))) / ray:dot(ray)
        near(depth, frame:depth(x, 36), 2e-3)
        near((vec3(0, 0, 8) + ray * depth) / 2, frame:normal(x, 36), 0.01)
        assert.equal(node, (frame:pick(x, 36)))
      end
      assert.equal(math.huge, frame:depth(2, 2))
    end)

    it("meets a mesh where their depths are equal", function()
      local wall = { mesh = drawing.card(9), position = { 0, 0, 0.8 }, material = drawing.unlit(0) }
      local frame = draw({ { sdf = ball, material = WHITE }, wall }, nil, { samples = 4 })
      near(1, drawing.coverage(frame) / (144 * math.pi), 0.007)
    end)

    it("is lit as a fine mesh is", function()
      local camera = rast.camera.perspective { position = { 1, 2, 4 } }
      for _, model in ipairs { "blinn-phong", "pbr" } do
        local frames, material = {}, rast.material { model = model }
        for i, item in ipairs { { sdf = ball }, { mesh = rast.mesh.sphere(1, 128) } } do
          item.material, item.scale = material, { -1.5, 0.7, 1 }
          local lamp = rast.light.point { position = { 3, 3, 3 }, intensity = 20 }
          frames[i] = draw({ item, lamp }, camera, { samples = 4 })
        end
        assert.is_true(drawing.coverage(frames[1]) > 200)
        near(0, mean_difference(frames[1], frames[2]), 1e-3)
      end
    end)

    it("shows its inside to a camera within it", function()
      local camera = rast.camera.perspective { position = { 0, 0, 0.5 }, fov = 0.1 }
      local frame = draw({ { sdf = ball } }, camera, { buffers = { "depth", "normal" } })
      near(1.5, frame:depth(40, 40), 1e-3)
      near({ 0, 0, 1 }, frame:normal(40, 40), 0.01)
    end)

    -- The floor is the picture's plane, and the ball is out of view.
    local function shadow_under(light, cast)
      light.direction, light.intensity = { -1, 0, -1 }, math.sqrt(2)
      local floor = { mesh = drawing.card(9), material = rast.material { color = 1, specular = 0 } }
      return draw {
        floor,
        { sdf = ball, position = { 4, 0, 4 }, cast_shadow = cast },
        rast.light.directional(light),
      }
    end

    it("casts an ellipse under every technique", function()
      local shadows = rast.shadow
      for _, shadow in ipairs {
        true,
        shadows.volume(),
        shadows.area(),
        shadows.planar { plane = { 0, 0, 1, 0 } },
      } do
        near(
          1,
          (6400 - drawing.coverage(shadow_under { shadow = shadow }))
            / (400 * math.pi * math.sqrt(2)),
          0.06
        )
      end
      near(6400, drawing.coverage(shadow_under({ shadow = true }, false)), 1)
    end)

    it("casts a penumbra as wide as the light's size says", function()
      local frame = shadow_under { shadow = true, radius = 0.08 } -- 9 pixels to each side of y = 20
      near({ 1, 0 }, { drawing.linear(frame, 40, 6).x, drawing.linear(frame, 40, 30).x }, 0.01)
      near(0.5, drawing.linear(frame, 40, 19).x, 0.15)
    end)

    it("receives a mesh's shadow, and none from itself", function()
      local function lit(shadow)
        local blind = { mesh = drawing.rectangle(-2, 2, 0, -2, 6) }
        local camera = front()
        camera.near = 1
        return draw({
          { sdf = ball },
          blind,
          rast.light.directional { direction = { 0, 0, -1 }, shadow = shadow },
        }, camera)
      end
      local function red(frame, x) return drawing.linear(frame, x, 40).x end
      for _, shadow in ipairs { true, rast.shadow.volume(), rast.shadow.area() } do
        local frame, plain = lit(shadow), lit(false)
        for x = 44, 57 do
          near({ red(plain, x), 0 }, { red(frame, x), red(frame, 79 - x) }, 1e-3)
        end
      end
    end)
  end)
end

describe("a traced solid", function()
  local function camera_at(options)
    options.position, options.fov = { 0, 0, 5 }, 0.5
    return rast.camera.perspective(options)
  end

  it("ends at the far plane, even if its bounds do not", function()
    local camera =
      rast.camera.orthographic { position = { 0, 0, 5 }, height = 4, near = 1, far = 4.2 }
    near(
      1,
      drawing.coverage(draw({ { sdf = BALLS.sdf, material = WHITE } }, camera, { samples = 4 }))
        / (144 * math.pi),
      0.03
    )
  end)

  it("keeps a wire that is thinner than a pixel", function()
    local wire = { sdf = sdf.cylinder(0.0125, 3), rotation = { 0, 0, 0.3 }, material = WHITE }
    near(30, drawing.coverage(draw({ wire }, nil, { samples = 8 })), 7)
  end)

  it("has true normals where functions of very different scales meet", function()
    local faint = rast.implicit(function(p) return 1e-6 * (p.y + 1) end, { bounds = BOUNDS })
    local frame = draw({ { sdf = faint | BALLS.implicit } }, nil, { buffers = { "normal" } })
    near({ 0.525, -0.025, math.sqrt(0.72375) }, frame:normal(50, 40), 0.01)
    near({ 0, 0, 1 }, frame:normal(40, 65), 1e-3)
  end)

  it("has bounds, and is framed without a camera", function()
    local node =
      rast.node { sdf = sdf.box({ 2, 4, 6 }):transform(mat4.translate { 100, 0, 0 }), scale = 2 }
    local low, high = node:clone():bounds()
    near({ 198, -4, -6, 202, 4, 6 }, { low.x, low.y, low.z, high:unpack() }, 1e-4)
    local scene = rast.scene { background = "#00000000" }
    scene:add(node)
    local left, top, right, bottom = drawing.covered_box(rast.framebuffer(64, 64):render(scene))
    assert.is_true(left > 0 and top > 0 and right < 63 and bottom < 63 and right - left > 45)
  end)

  it("follows its uniforms and what it captures", function()
    local grown = 0
    local ball = sdf(
      function(p, u) return p:length() - u.radius - grown end,
      { bounds = BOUNDS, uniforms = { radius = 1 } }
    )
    local function depth()
      return draw({ { sdf = ball } }, camera_at {}, { buffers = { "depth" } }):depth(40, 40)
    end
    near(4, depth(), 2e-3)
    ball.uniforms.radius = 0.5
    near(4.5, depth(), 2e-3)
    grown = 0.75
    near(3.75, depth(), 2e-3)
  end)

  it("blends once when it is translucent, in order with others", function()
    local veil = { sdf = BALLS.sdf, material = drawing.unlit(1, { opacity = 0.5 }) }
    local behind = {
      sdf = sdf.box(1),
      position = { 0, 0, -3 },
      material = drawing.unlit(0.4, { opacity = 0.5 }),
    }
    local frame = draw({ veil, behind }, nil, { samples = 4 })
    near({ 0.6, 0.5 }, { drawing.linear(frame, 40, 40).x, drawing.linear(frame, 55, 40).x }, 1e-5)
  end)

  it("takes shaders, with what a vertex stage hands on", function()
    local shader = rast.shader {
      vertex = function(v) v.own = v.position end,
      fragment = function(f)
        if f.own.y > 0 then return rast.discard end
        return vec3(f.own.x, f.position.x, f.uv.x)
      end,
    }
    local frame = draw {
      { sdf = sdf.box(2), position = { 0.5, 0, 0 }, material = rast.material { shader = shader } },
    }
    near({ 0.525, 1.025, 0.7625 }, drawing.linear(frame, 60, 50).rgb, 1e-4)
    near(0, drawing.linear(frame, 60, 30).x)
  end)

  it("obeys the states of frame:draw", function()
    local frame = drawing.exact_frame(80, 80, { samples = 4 }):draw {
      camera = front(),
      { sdf = BALLS.sdf, color_write = false, stencil = { pass = "increment" } },
      {
        mesh = drawing.card(9),
        material = WHITE,
        depth = false,
        stencil = { test = "equal", value = 1 },
      },
    }
    near(1, drawing.coverage(frame) / (400 * math.pi), 0.007)
  end)

  it("gives the same bytes for any thread count, and with AVX2 as with AVX-512", function()
    local box <close> = require("spec.support.sandbox").new()
    local script = box:write(
      "solids.lua",
      [[
      local rast = require "rast"
      local scene = rast.scene()
      local bounds = { { 1, -1, -1 }, { 2, 1, 1 } }
      local lumps = rast.implicit(function(p) return rast.noise(p * 2) end, { bounds = bounds })
      scene:add { sdf = rast.sdf.mandelbulb() }
      scene:add { sdf = lumps, material = rast.material { opacity = 0.7 } }
      scene:add(rast.light.directional { direction = { 2, -1, -1 }, shadow = true })
      scene:add(rast.light.point { position = { 0, 3, 3 }, radius = 0.3, shadow = true })
      local pixels = rast.framebuffer(70, 41):render(scene):pixels()
      io.write(table.concat({ pixels:byte(1, -1) }, " "))
      io.write(table.concat(lumps:mesh({ resolution = 9 }):get "positions"))
    ]]
    )
    local function output(...)
      local command = { "env", ... }
      table.move({ box.LUA, script }, 1, 2, #command + 1, command)
      local status, text, log = box:run(command)
      return assert(status == 0 and text, log)
    end
    local expected = output "RAST_THREADS=1"
    assert.is_true(#expected > 20000 and expected == output "RAST_THREADS=5")
    if rast.simd() == "avx512" then assert.is_true(expected == output "RAST_SIMD=avx2") end
  end)

  it("reports its function's error", function()
    local solid = sdf(function(p)
      if p.x > 0.5 then error "too far right" end
      return p:length() - 1
    end, { bounds = BOUNDS })
    assert.matches("too far right", select(2, pcall(draw, { { sdf = solid } })))
    assert.matches("too far right", select(2, pcall(solid.mesh, solid)))
  end)

  it("draws nothing when it is empty, flattened or has no value", function()
    local items = {
      { sdf = sdf.box() & sdf.box():transform(mat4.translate { 5, 5, 5 }) },
      { sdf = BALLS.sdf, scale = 0 },
      { sdf = sdf(function(p) return math.sqrt(-1 - p:length()) end, { bounds = BOUNDS }) },
    }
    for _, item in ipairs(items) do
      item.material = WHITE
    end
    near(0, drawing.coverage(draw(items, camera_at {}, { samples = 4 })))
  end)
end)

describe("a traced equation", function()
  it("has its true normals close to where its gradient vanishes", function()
    local function heart(p)
      local x, y, z = p:unpack()
      return (x * x + 2.25 * z * z + y * y - 1) ^ 3 - (x * x + 0.1125 * z * z) * y ^ 3
    end
    -- The same surface, with a slope at its waist.
    local function cube_root(p)
      local x, y, z = p:unpack()
      return x * x + 2.25 * z * z + y * y - 1 - (x * x + 0.1125 * z * z) ^ (1 / 3) * y
    end
    local function normals(equation)
      local solid = rast.implicit(equation, { bounds = BOUNDS })
      return draw({ { sdf = solid } }, nil, { buffers = { "normal" } })
    end
    local flat, sloping = normals(heart), normals(cube_root)
    for x = 25, 54 do
      for _, y in ipairs { 38, 41 } do
        near(sloping:normal(x, y), flat:normal(x, y), 0.03)
      end
    end
  end)
end)
