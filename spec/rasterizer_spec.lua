local drawing, near = require "spec.support.drawing", require "spec.support.near"
local rast, reference = require "rast", require "spec.support.reference_rasterizer"
local draw, rectangle, unlit = drawing.draw, drawing.rectangle, drawing.unlit
local exact_frame, sketch, vec3 = drawing.exact_frame, drawing.sketch, rast.vec3
local WHITE, QUARTER_GREY = unlit(1), unlit(0.25)

local function signed() return 2 * math.random() - 1 end

local function white(mesh, width, height, options)
  return draw(exact_frame(width, height, options), { { mesh = mesh, material = WHITE } })
end

describe("coverage", function()
  it("is decided at pixel centres, with ties going to top and left edges", function()
    assert.equal(".... .##. ....", sketch(white(rectangle(0.6, 1.4, 3.4, 1.6), 4, 3)))
    assert.equal("##.. ##.. ....", sketch(white(rectangle(0.5, 0.5, 2.5, 2.5), 4, 3)))
    assert.equal("##.. ##.. ....", sketch(white(rectangle(2.5, 0.5, 0.5, 2.5), 4, 3)))
    local corner = rast.mesh { positions = { 0, 0, 0, 0, 3, 0, 3, 0, 0 }, triangles = { 1, 2, 3 } }
    assert.equal("##. #.. ...", sketch(white(corner, 3, 3)))
  end)

  ---Every sample adds a quarter for each triangle that covers it.
  local function assert_covered_once(mesh, camera, width, height)
    for _, samples in ipairs { 1, 4, 8 } do
      local frame = exact_frame(width, height, { samples = samples })
      frame:draw {
        camera = camera,
        { mesh = mesh, material = QUARTER_GREY, blend = "add", depth = false },
      }
      for i, red in ipairs(drawing.reds(frame)) do
        if math.abs(red - 0.25) > 1e-3 then
          assert.equal(0.25, red, ("pixel %d at %d samples"):format(i, samples))
        end
      end
    end
  end

  local function fan(center, rim)
    local positions, triangles = { center }, {}
    for i = 1, 17 do
      positions[i + 1] = center + rim((i + 0.4 * signed()) * 2 * math.pi / 17)
      table.move({ 1, i + 1, i % 17 + 2 }, 1, 3, #triangles + 1, triangles)
    end
    return rast.mesh { positions = positions, triangles = triangles }
  end

  it("counts each sample once where triangles share edges", function()
    math.randomseed(1)
    for _, cell in ipairs { 1.5, 7, 40 } do
      local positions, faces, side = {}, {}, math.ceil(90 / cell) + 4
      for i = 0, side * side - 1 do
        local jittered = (vec3(i % side, i // side, 0) - 1.5 + 0.15 * vec3(signed(), signed(), 0))
          * cell
        positions[i + 1] = (jittered * 16):floor() / 16 * { 1, 1, 0 } -- edges often meet samples
        if i % side > 0 and i >= side then
          faces[#faces + 1] = { i - side, i, i + 1, i + 1 - side }
        end
      end
      assert_covered_once(
        rast.mesh { positions = positions, faces = faces },
        drawing.pixel_camera(exact_frame(90, 70)),
        90,
        70
      )
    end
  end)

  it("does so for triangles far larger than the frame", function()
    math.randomseed(2)
    for _, radius in ipairs { 200, 3e3, 1e5, 1e7 } do
      local mesh = fan(
        vec3(40.5, 30.5, 0),
        function(a) return radius * vec3(math.cos(a), math.sin(a), 0) end
      )
      assert_covered_once(mesh, drawing.pixel_camera(exact_frame(90, 70)), 90, 70)
    end
  end)

  it("does so for triangles that the near plane cuts", function()
    math.randomseed(3)
    for _ = 1, 4 do
      local floor = fan(
        vec3(signed(), 0, signed() - 1),
        function(a) return 500 * vec3(math.cos(a), 0, math.sin(a)) end
      )
      local camera =
        rast.camera.perspective { position = { signed() / 4, 1, 1 }, near = 0.3, far = 1000 }
      assert_covered_once(floor, camera, 70, 50)
    end
  end)

  it("leaves out what lies outside near and far", function()
    local ramp =
      rast.mesh { positions = { 0, 0, -2, 0, 1, -2, 8, 1, 2, 8, 0, 2 }, faces = { { 1, 2, 3, 4 } } }
    assert.equal("..####..", sketch(white(ramp, 8, 1)))
  end)

  it("culls by winding, which a mirroring transform does not reverse", function()
    local function shows(cull, scale)
      local node =
        rast.node { mesh = drawing.card(1), material = unlit(1, { cull = cull }), scale = scale }
      local camera = rast.camera.perspective { position = { 0, 0, 2 } }
      return exact_frame(3, 3):render(node, camera):get(1, 1) == 255
    end
    for _, scale in ipairs { vec3(1, 1, 1), vec3(-1, 1, 1), vec3(-1, 1, -1), vec3(1, 1, -1) } do
      assert.same(
        { true, scale.z > 0, scale.z < 0 },
        { shows("none", scale), shows("back", scale), shows("front", scale) }
      )
    end
  end)
end)

describe("random triangles", function()
  local lens = { fov = 1, near = 0.5, far = 6, width = 70, height = 37 }

  ---Snapping moves a vertex by up to 1/512 of a pixel, so the truth is looked for nearby too.
  local function expectation(positions, colors, x, y)
    local seen, slack = reference.look(lens, positions, colors, x + 0.5, y + 0.5), 1e-4
    for _, step in ipairs { { 0.51, 0.51 }, { 0.49, 0.51 }, { 0.51, 0.49 }, { 0.49, 0.49 } } do
      local beside = reference.look(lens, positions, colors, x + step[1], y + step[2])
      if beside.face ~= seen.face then return end
      if seen.face then
        slack =
          math.max(slack, math.abs(beside.depth - seen.depth), (beside.color - seen.color):length())
      end
    end
    return seen, slack
  end

  it("match a ray caster in face, depth and perspective-correct colour", function()
    math.randomseed(4)
    local compared = 0
    for _, size in ipairs { 0.3, 0.6, 1, 2, 3, 5, 8, 20 } do
      local positions, colors, triangles = {}, {}, {}
      for i = 1, 24 do
        local center = i % 3 == 1 and vec3(2 * signed(), signed(), 2 * signed() - 3)
          or positions[i - 1]
        positions[i] = center + size * vec3(signed(), signed(), signed())
        colors[i], triangles[i] = vec3(math.random(), math.random(), math.random()), i
      end
      local scene = rast.scene { background = 0 }
      scene:add {
        mesh = rast.mesh { positions = positions, colors = colors, triangles = triangles },
        material = WHITE,
      }
      local frame = exact_frame(lens.width, lens.height, { buffers = { "depth", "id" } })
      frame:render(
        scene,
        rast.camera.perspective { fov = lens.fov, near = lens.near, far = lens.far }
      )
      local picture = frame:texture()
      for i = 0, lens.width * lens.height - 1, 3 do
        local x, y = i % lens.width, i // lens.width
        local seen, slack = expectation(positions, colors, x, y)
        if seen then
          local where = ("pixel %d, %d at size %g"):format(x, y, size)
          near(seen.face or 0, select(2, frame:pick(x, y)) or 0, 0, where)
          near(seen.color, picture:get(x, y).rgb, slack, where)
          near(math.min(seen.depth, 99), math.min(frame:depth(x, y), 99), slack, where)
          compared = compared + (seen.face and 1 or 0)
        end
      end
    end
    assert.is_true(compared > 500)
  end)
end)

describe("antialiasing", function()
  it("puts samples at Vulkan's standard positions", function()
    for samples, sixteenths in pairs {
      [4] = { "6,2", "14,6", "2,10", "10,14" },
      [8] = { "15,1", "5,3", "9,5", "1,7", "13,9", "7,11", "3,13", "11,15" },
    } do
      local list, found = {}, {}
      for i = 0, 255 do -- each pixel tries one place
        local x, y = i % 16 * 17 / 16, i // 16 * 17 / 16
        list[i + 1] =
          { mesh = rectangle(x - 1 / 64, y - 1 / 64, x + 1 / 64, y + 1 / 64), material = WHITE }
      end
      for i, red in ipairs(drawing.reds(draw(exact_frame(16, 16, { samples = samples }), list))) do
        if red > 0 then
          near(1 / samples, red, 1e-3)
          found[#found + 1] = (i - 1) % 16 .. "," .. (i - 1) // 16
        end
      end
      assert.same(sixteenths, found)
    end
  end)

  it("averages in linear light", function()
    local half = { { mesh = rectangle(0, 0, 0.5, 1), material = WHITE } }
    assert.same({ 188, 188, 188, 255 }, { draw(rast.framebuffer(1, 1), half):get(0, 0) })
  end)

  it("supersamples with filters that keep the area and spread ever wider", function()
    near(
      { 1, 1 / 3, 0 },
      drawing.reds(white(rectangle(0, 0, 1.3, 1), 3, 1, { supersample = 3 })),
      1e-3
    )
    for _, filter in ipairs { "box", "tent", "gaussian" } do
      local frame = white(rectangle(4, 4.25, 9, 9.25), 13, 13, { supersample = 4, filter = filter })
      near(25, drawing.coverage(frame), 0.01, filter)
      near(1, drawing.linear(frame, 6, 6).x, 1e-3, filter)
      assert.equal(filter ~= "box", drawing.linear(frame, 3, 6).x > 0.01, filter)
      near(
        { 1, 1, 1, 1 },
        drawing.linear(
          white(rectangle(0, 0, 2, 2), 2, 2, { supersample = 2, filter = filter }),
          0,
          0
        ),
        1e-3
      )
    end
  end)

  it("leaves no fringe on a clear background", function()
    for _, options in ipairs { { samples = 4 }, { samples = 1, supersample = 2 } } do
      local list =
        { clear = "#00ff0000", { mesh = rectangle(0, 0, 0.5, 1), material = unlit "#ff8000" } }
      near({ 255, 128, 0, 127.5 }, { draw(rast.framebuffer(1, 1, options), list):get(0, 0) }, 0.5)
    end
  end)
end)

describe("the state of a draw", function()
  local OUTCOMES = {
    never = "...",
    less = "#..",
    equal = ".#.",
    lequal = "##.",
    greater = "..#",
    notequal = "#.#",
    gequal = ".##",
    always = "###",
  }
  local function column(i, z) return rectangle(i - 1, 0, i, 1, z) end

  it("has every depth test", function()
    for test, expected in pairs(OUTCOMES) do
      local list = {}
      for i = 1, 3 do
        list[i] = { mesh = column(i, (i - 2) / 2), color_write = false }
      end
      list[4] = { mesh = rectangle(0, 0, 3, 1), material = WHITE, depth = { test = test } }
      assert.equal(expected, sketch(draw(exact_frame(3, 1), list)), test)
    end
  end)

  it("finds the same depths on a redraw, and can leave them unwritten", function()
    local ring, camera = rast.mesh.torus(1, 0.4), rast.camera.perspective { position = { 1, 2, 3 } }
    local plain =
      rast.framebuffer(80, 60):draw { camera = camera, { mesh = ring, material = WHITE } }
    local twice = rast.framebuffer(80, 60):draw {
      camera = camera,
      { mesh = ring, color_write = false },
      { mesh = ring, material = WHITE, depth = { test = "equal" } },
    }
    assert.is_true(drawing.coverage(plain) > 500 and plain:pixels() == twice:pixels())
    local list = {
      { mesh = column(1, 0.5), depth = { write = false } },
      { mesh = column(1), material = WHITE },
    }
    assert.equal("#", sketch(draw(exact_frame(1, 1), list)))
  end)

  local function mark(mesh, stencil)
    return { mesh = mesh, color_write = false, depth = false, stencil = stencil }
  end

  it("has every stencil test", function()
    for test, expected in pairs(OUTCOMES) do
      local list = {}
      for i = 1, 3 do
        list[i] = mark(column(i), { value = 7 - i, pass = "replace" })
      end
      list[4] =
        { mesh = rectangle(0, 0, 3, 1), material = WHITE, stencil = { test = test, value = 5 } }
      assert.equal(expected, sketch(draw(exact_frame(3, 1), list)), test)
    end
  end)

  local function stencil_ends_as(value, ...)
    local list = { ... }
    list[#list + 1] = {
      mesh = column(1),
      material = WHITE,
      depth = false,
      stencil = { test = "equal", value = value },
    }
    return drawing.coverage(draw(exact_frame(1, 1, { samples = 4 }), list)) == 1
  end

  it("has every stencil operation, for each outcome", function()
    for _, case in ipairs {
      { "keep", 9, 9 },
      { "zero", 9, 0 },
      { "replace", 9, 3 },
      { "increment", 255, 0 },
      { "decrement", 0, 255 },
      { "invert", 9, 246 },
    } do
      local operation, before, after = table.unpack(case)
      local start = mark(column(1), { value = before, pass = "replace" })
      local hidden = mark(column(1), { value = 3, depth_fail = operation, pass = "invert" })
      hidden.depth = { test = "never" }
      assert(
        stencil_ends_as(after, start, mark(column(1), { value = 3, pass = operation })),
        operation
      )
      assert(
        stencil_ends_as(
          after,
          start,
          mark(column(1), { value = 3, test = "never", fail = operation })
        ),
        operation
      )
      assert(stencil_ends_as(after, start, hidden), operation)
    end
    assert.is_false(stencil_ends_as(1))
  end)

  it("treats front and back faces apart", function()
    local sides = { front = { pass = "increment" }, back = { pass = "decrement" } }
    local camera, card = rast.camera.orthographic { position = { 0, 0, 1 } }, drawing.card(4)
    for value, turn in pairs { [1] = 0, [255] = math.pi } do
      local marking = mark(card, sides)
      marking.matrix = rast.mat4.euler(0, turn, 0)
      local showing = { mesh = card, material = WHITE, stencil = { test = "equal", value = value } }
      assert.equal("#", sketch(exact_frame(1, 1):draw { camera = camera, marking, showing }))
    end
  end)

  it("blends in linear light, over what is there if asked to", function()
    for blend, expected in pairs {
      none = { 0.5, 2, 0 },
      add = { 0.7, 2.4, 0.6 },
      multiply = { 0.1, 0.8, 0 },
    } do
      local frame = exact_frame(1, 1):set(0, 0, { 0.2, 0.4, 0.6 })
      draw(
        frame,
        { clear = false, { mesh = column(1), material = unlit { 0.5, 2, 0 }, blend = blend } }
      )
      near(expected, drawing.linear(frame, 0, 0).rgb, 1e-3, blend)
    end
    local veil = { mesh = column(1), material = unlit { 1, 0, 0, 0.25 } }
    near(
      { 0.25, 0.75, 0, 1 },
      drawing.linear(draw(exact_frame(1, 1), { clear = { 0, 1, 0 }, veil }), 0, 0),
      1e-3
    )
    near(
      { 0.4, 0.6, 0, 0.625 },
      drawing.linear(draw(exact_frame(1, 1), { clear = { 0, 1, 0, 0.5 }, veil }), 0, 0),
      1e-3
    )
  end)
end)

describe("lines and points", function()
  it("are as wide as the material says", function()
    local line = rast.mesh { positions = { 4, 10, 0, 36, 10, 0 }, lines = { 1, 2 } }
    local frame = draw(
      exact_frame(40, 20),
      { clear = { 0, 0, 0, 0 }, { mesh = line, material = unlit(1, { line_width = 4 }) } }
    )
    local left, top, right, bottom = drawing.covered_box(frame)
    assert.same({ 8, 11 }, { top, bottom })
    near({ 3, 36 }, { left, right }, 1)
    for _, supersample in ipairs { 1, 2 } do
      local dot =
        { mesh = rast.mesh { positions = { 10, 10, 0 } }, material = unlit(1, { point_size = 6 }) }
      frame =
        draw(exact_frame(20, 20, { supersample = supersample }), { clear = { 0, 0, 0, 0 }, dot })
      assert.same({ 7, 7, 12, 12 }, { drawing.covered_box(frame) })
    end
  end)

  it("survive the near plane", function()
    local line = rast.mesh { positions = { 0, -1, 5, 0, -1, -50 }, lines = { 1, 2 } }
    local camera = rast.camera.perspective { near = 0.1, far = 100 }
    local frame = exact_frame(3, 4):draw { camera = camera, { mesh = line, material = WHITE } }
    assert.equal("... ... .#. .#.", sketch(frame))
  end)

  it("outline a polygon, and not the triangles in it", function()
    local material = unlit({ 0, 0, 1 }, { wireframe = { 1, 0, 0 }, line_width = 3 })
    local frame =
      draw(exact_frame(20, 20), { { mesh = rectangle(2, 2, 18, 18), material = material } })
    near({ 1, 0, 0, 1 }, drawing.linear(frame, 2, 10), 1e-3)
    near({ 0, 0, 1, 1 }, drawing.linear(frame, 10, 10), 1e-3)
    near({ 0, 0, 1, 1 }, drawing.linear(frame, 10, 9), 1e-3)
  end)
end)
