local Sandbox, cjson, rast = require "spec.support.sandbox", require "cjson", require "rast"

local SPIN = [[
local rast = require "rast"
local scene, frame = rast.scene(), rast.framebuffer(48, 32)
local ring = scene:add { mesh = rast.mesh.torus(1, 0.3) }
local camera = rast.camera.perspective { position = { 0, 1, 4 } }
rast.animate { output = arg[1], seconds = 1, fps = 10, draw = function(t)
  ring.rotation = { t, 0, t }
  return frame:render(scene, camera)
end }]]

describe("the rast command", function()
  local box
  before_each(function()
    box = Sandbox.new()
    rast.mesh.box(1):transform(rast.mat4.scale { 1, 4, 1 }):save(box:path "post.stl")
    rast.mesh.box(2):save(box:path "cube.obj")
  end)
  after_each(function() box:remove() end)

  local function succeeds(...)
    local status, output, log = box:rast(...)
    assert.same({ 0, "" }, { status, log })
    return output
  end

  local function fails(expected_status, message, ...)
    local status, output, log = box:rast(...)
    assert.matches("^rast: [^\n]*\n$", log)
    assert.matches(message, log, 1, true)
    assert.not_matches("rast/[%w/]+%.lua", log)
    assert.equal(expected_status, status)
    return output
  end

  local function picture(name) return rast.texture.load(box:path(name)) end

  -- The width and height of what is opaque, and the number of pixels that only a shadow darkens.
  local function measure(name)
    local image, low, high, shaded = picture(name), rast.vec2(math.huge), rast.vec2(0), 0
    for y = 0, image.height - 1 do
      for x = 0, image.width - 1 do
        local color = image:get(x, y)
        if color.a == 1 then
          low, high = low:min { x, y }, high:max { x + 1, y + 1 }
        end
        if color.a > 0.05 and color.rgb:length() == 0 then shaded = shaded + 1 end
      end
    end
    assert.is_true(low.x > 0 and low.y > 0 and high.x < image.width and high.y < image.height)
    return high.x - low.x, high.y - low.y, shaded
  end

  it("has help and a version", function()
    assert.equal("rast " .. rast.version .. "\n", succeeds "--version")
    assert.matches("turntable", succeeds "--help")
    assert.matches("--transparent", succeeds("render", "--help"), 1, true)
  end)

  it("refuses wrong arguments in one line", function()
    fails(2, "a command is required")
    fails(2, "Did you mean 'render'", "rendr")
    fails(2, "800x600, got '0x4'", "render", "cube.obj", "--size", "0x4")
    fails(2, "up to 16384", "render", "cube.obj", "--size", "16385")
    fails(2, "a whole number", "convert", "cube.obj", "a.obj", "--subdivide", "1.5")
    fails(2, "a colour", "render", "cube.obj", "--color", "blue")
    fails(2, "1:100, got '5:2'", "run", "a.lua", "--frames", "5:2")
    fails(1, "no animation 'walk'", "render", "cube.obj", "--animation", "walk")
    fails(1, "need a folder", "render", "cube.obj", "post.stl", "-o", "a.png")
  end)

  describe("render", function()
    it("frames the whole model, upright or laid down", function()
      succeeds("render", "post.stl", "--size", "80x60", "--transparent")
      local width, height = measure "post.png"
      assert.is_true(height >= 46 and height > 2 * width)
      succeeds("render", "post.stl", "--size=80x60", "--transparent", "--up=z", "--azimuth=90")
      width, height = measure "post.png"
      assert.is_true(width >= 62 and width > 2 * height)
    end)

    it("grounds the model with a shadow", function()
      succeeds("render", "cube.obj", "--size", "96", "--transparent")
      assert.is_true(select(3, measure "cube.png") > 100)
      succeeds("render", "cube.obj", "--size", "96", "--transparent", "--no-shadow")
      assert.equal(0, select(3, measure "cube.png"))
    end)

    it("puts the shadow under what is near the ground, wherever that is", function()
      local ball = rast.mesh.sphere(0.2)
      local raised = ball:transform(rast.mat4.translate { -1.6, 1.2, 1.6 })
      rast.mesh.merge({ ball, raised }):save(box:path "balls.obj")
      local from_above = { "--size=64", "--transparent", "--azimuth=0", "--elevation=90" }
      succeeds("render", "balls.obj", table.unpack(from_above))
      local image, darkness = picture "balls.png", { 0, 0, 0, 0 }
      for at = 0, 64 * 64 - 1 do
        local color, quarter = image:get(at % 64, at // 64), 1 + at % 64 // 32 + at // 2048 * 2
        if color.rgb:length() == 0 then darkness[quarter] = math.max(darkness[quarter], color.a) end
      end
      local far_left, far_right, near_left, near_right = table.unpack(darkness)
      assert.is_true(far_right > near_left and near_left > 0.05)
      assert.is_true(far_left + near_right < 0.1 * far_right)
    end)

    it("takes a colour and a background", function()
      succeeds("render", "cube.obj", "--size=32", "--color=ff0000", "--background=#102030")
      assert.same({ 16, 32, 48, 255 }, { picture("cube.png"):pixels():byte(1, 4) })
      local middle = picture("cube.png"):get(14, 18)
      assert.is_true(middle.r > 0.2 and middle.r > 4 * middle.g)
    end)

    it("keeps a model's vertex colours, and an unlit material's exactly", function()
      local corners = { -1, -1, 0, 1, -1, 0, 0, 1, 0 }
      local green = { "#00ff00", "#00ff00", "#00ff00" }
      local mesh = rast.mesh { positions = corners, triangles = { 1, 2, 3 }, colors = green }
      mesh:save(box:path "green.ply")
      local flat = rast.material { model = "unlit", color = "#c06030" }
      rast.node({ mesh = rast.mesh.box(1), material = flat }):save(box:path "flat.glb")
      succeeds("render", "green.ply", "flat.glb", "--size=16")
      local middle = picture("green.png"):get(8, 8)
      assert.is_true(middle.g > 0.5 and middle.b < 0.1)
      assert.equal("\xc0\x60\x30", picture("flat.png"):pixels():sub(545, 547))
    end)

    it("shades a model whose triangles share no positions as if they did", function()
      local ball, lines = rast.mesh.sphere(1, 24), {}
      local positions = ball:get "positions"
      for corner, index in ipairs(ball:get "triangles") do
        lines[#lines + 1] = ("v %.9g %.9g %.9g"):format(
          table.unpack(positions, 3 * index - 2, 3 * index)
        )
        if corner % 3 == 0 then lines[#lines + 1] = "f -3 -2 -1" end
      end
      box:write("apart.obj", table.concat(lines, "\n"))
      ball:save(box:path "joined.stl")
      succeeds("render", "apart.obj", "joined.stl", "--size=48")
      local apart, joined = picture "apart.png", picture "joined.png"
      for x = 12, 36 do
        assert.near(joined:get(x, 20).b, apart:get(x, 20).b, 0.01)
      end
    end)

    it("goes on past a bad model, and keeps models of one name apart", function()
      box:write("bad.obj", "v 0 0 0\nf 1 2 3\n")
      rast.mesh.sphere(1):save(box:path "cube.ply")
      local written =
        fails(1, "bad.obj", "render", "cube.obj", "bad.obj", "cube.ply", "-o", "out", "--size=16")
      assert.equal("out/cube.png\nout/cube-2.png\n", written)
      assert.same({ "cube-2.png", "cube.png" }, box:list "out")
    end)

    it("takes a folder of models, and a name without an extension for a folder", function()
      assert.equal("a/cube.png\na/post.png\n", succeeds("render", ".", "-o", "a", "--size=16"))
      assert.equal("b/cube.png\n", succeeds("render", "cube.obj", "-o", "b", "--size=16"))
      fails(1, "cannot load b", "render", "b")
    end)

    it("takes negative angles", function()
      succeeds("render", "post.stl", "--size=24", "--up=z", "--azimuth", "-60", "-o", "a.png")
      succeeds("render", "post.stl", "--size=24", "--up=z", "--azimuth=-60", "-o", "b.png")
      succeeds("render", "post.stl", "--size=24", "--up=z", "--azimuth=60", "-o", "c.png")
      assert.is_true(box:read "a.png" == box:read "b.png" and box:read "a.png" ~= box:read "c.png")
    end)

    it("reads materials outside the model's folder only under --root", function()
      box:run "mkdir inner"
      box:write("red.mtl", "newmtl a\nKd 1 0 0\n")
      box:write("inner/card.obj", "mtllib ../red.mtl\nusemtl a\n" .. box:read "cube.obj")
      assert.matches("outside", select(3, box:rast("render", "inner/card.obj", "--size=16")))
      succeeds("render", "inner/card.obj", "--size=16", "--root=.")
      local middle = picture("card.png"):get(7, 9)
      assert.is_true(middle.r > 4 * middle.b)
    end)

    it("never overwrites a model's texture", function()
      box:write(
        "card.obj",
        "mtllib card.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
      )
      box:write("card.mtl", "newmtl a\nmap_Kd card.png\n")
      rast.texture({ width = 1, height = 1, pixels = "abc\255" }):save(box:path "card.png")
      assert.equal("card-2.png\n", succeeds("render", "card.obj", "--size=16"))
      fails(1, "is an input", "render", "card.obj", "-o", "./card.png")
      rast.mesh.box(1):save(box:path "card.stl")
      local written = succeeds("render", "card.stl", "card.obj", "--size=16")
      assert.equal("card-2.png\ncard-3.png\n", written)
      assert.equal("abc\255", picture("card.png"):pixels())
    end)
  end)

  it("turntable turns once in equal steps", function()
    local options = { "--size=40", "--seconds=2", "--fps=4", "--no-shadow", "--transparent" }
    succeeds(
      "turntable",
      "post.stl",
      "-o",
      "%d.png",
      "--up=z",
      "--azimuth=0",
      table.unpack(options)
    )
    local end_on, side_on = measure "1.png", measure "3.png"
    assert.is_true(side_on > 2 * end_on)
    assert.same({ end_on, side_on }, { (measure "5.png"), (measure "7.png") })
    assert.same({ true, false }, { box:read "8.png" ~= nil, box:read "9.png" ~= nil })
  end)

  describe("convert", function()
    it("keeps the shape in every format", function()
      for _, name in ipairs { "a.glb", "a.obj", "a.ply", "a.stl" } do
        succeeds("convert", "post.stl", name)
        assert.near(4, rast.mesh.load(box:path(name)):volume(), 1e-6)
      end
    end)

    it("subdivides, simplifies and remeshes", function()
      succeeds("convert", "cube.obj", "fine.obj", "--subdivide", "3")
      assert.equal(6 * 64, rast.mesh.load(box:path "fine.obj").face_count)
      succeeds("convert", "fine.obj", "coarse.glb", "--simplify", "0.25")
      assert.near(192, rast.mesh.load(box:path "coarse.glb").triangle_count, 2)
      succeeds("convert", "fine.obj", "even.ply", "--remesh")
      local even, fine = rast.mesh.load(box:path "even.ply"), rast.mesh.load(box:path "fine.obj")
      assert.equal(even.triangle_count, even.face_count)
      assert.near(1, even:volume() / fine:volume(), 0.05)
    end)

    it("never overwrites its input, under any name", function()
      local before = box:read "cube.obj"
      box:run "ln -s cube.obj link.obj"
      fails(1, "is an input", "convert", "cube.obj", "link.obj", "--subdivide", "1")
      assert.equal(before, box:read "cube.obj")
    end)
  end)

  it("info describes models, as text or as JSON", function()
    assert.matches("faces +6\n +triangles +12\n.*size +2 2 2\n", succeeds("info", "cube.obj"))
    box:run { "mv", "post.stl", 'a "post".stl' }
    local line = fails(1, "gone.stl", "info", "--json", "gone.stl", 'a "post".stl')
    local facts = cjson.decode(line)
    assert.same({ 'a "post".stl', 8, 12 }, { facts.file, facts.vertices, facts.triangles })
    assert.same({ { -0.5, -2, -0.5 }, { 1, 4, 1 } }, { facts.low, facts.size })
    assert.matches('"animations":[]', line, 1, true)
  end)

  describe("run", function()
    it("passes arguments, and shows an error's line", function()
      box:write("a.lua", "print(arg[0], ...)\nerror 'no luck'")
      assert.equal(
        "a.lua\tx\t-y\n",
        fails(1, "rast: a.lua:2: no luck", "run", "a.lua", "x", "--", "-y")
      )
    end)

    it("refuses shards that would replace each other", function()
      box:write("spin.lua", SPIN)
      fails(1, "numbered pictures", "run", "spin.lua", "a.apng", "--frames", "1:2")
    end)

    local function assert_shards_equal_the_whole(run_shards)
      box:write("spin.lua", SPIN)
      box:run "mkdir whole shards"
      succeeds("run", "spin.lua", "whole/%02d.png")
      run_shards()
      assert.equal(10, #box:list "whole")
      assert.same(box:list "whole", box:list "shards")
      assert.not_equal(box:read "whole/01.png", box:read "whole/02.png")
      for _, name in ipairs(box:list "whole") do
        assert.equal(box:read("whole/" .. name), box:read("shards/" .. name))
      end
    end

    it("gives shards that equal the whole run", function()
      assert_shards_equal_the_whole(function()
        succeeds("run", "spin.lua", "shards/%02d.png", "--frames", "8:20")
        assert.same({ "08.png", "09.png", "10.png" }, box:list "shards")
        succeeds("run", "spin.lua", "shards/%02d.png", "--frames", "21:30")
        succeeds("run", "spin.lua", "shards/%02d.png", "--frames", "1:7")
      end)
    end)

    local it_with_parallel = Sandbox.has "parallel" and it or pending
    it_with_parallel("gives them under GNU parallel too", function()
      assert_shards_equal_the_whole(function()
        local command =
          Sandbox.line { Sandbox.LUA, Sandbox.RAST, "run", "spin.lua", "shards/%02d.png" }
        local line = "RAST_THREADS=1 PARALLEL_HOME=$PWD parallel -q %s --frames {} ::: 1:4 5:8 9:12"
        assert.equal(0, (box:run(line:format(command))))
      end)
    end)
  end)
end)
