local meshes = require "spec.support.meshes"
local rast = require "rast"
local surfaces = require "spec.support.surfaces"

local near, pi = meshes.assert_numbers, math.pi
local SQUARE = { 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0 }
local TWO = { 1, 2, 3, 1, 3, 4 }

local function square(options)
  options = options or {}
  options.positions, options.triangles = SQUARE, TWO
  return rast.mesh(options)
end

describe("rast.mesh", function()
  it("takes flat lists, lists of vectors and packed strings alike", function()
    local vectors = { { 0, 0, 0 }, rast.vec3(1, 0, 0), { 1, 1, 0 }, { 0, 1, 0 } }
    local packed = string.pack(("f"):rep(12), table.unpack(SQUARE))
    local indices = { TWO, { { 1, 2, 3 }, { 1, 3, 4 } }, string.pack("IIIIII", table.unpack(TWO)) }
    for i, positions in ipairs { SQUARE, vectors, packed } do
      local mesh = rast.mesh { positions = positions, triangles = indices[i] }
      assert.same(SQUARE, mesh:get "positions")
      assert.same(TWO, mesh:get "triangles")
      assert.same({ 4, 2, 2 }, { mesh.vertex_count, mesh.face_count, mesh.triangle_count })
    end
  end)

  it("keeps polygons, lines and points", function()
    local faces = { { 1, 2, 3, 4 }, { 1, 2, 3 } }
    local polygons = rast.mesh { positions = SQUARE, faces = faces }
    assert.same(faces, polygons:get "faces")
    assert.equal(3, polygons.triangle_count)
    local lines = rast.mesh { positions = SQUARE, lines = { 1, 2, 2, 3 } }
    assert.same(
      { "lines", { 1, 2, 2, 3 }, {} },
      { lines.kind, lines:get "lines", lines:get "faces" }
    )
    local points = rast.mesh { positions = SQUARE }
    assert.same({ "points", 0 }, { points.kind, points.triangle_count })
    assert.is_nil(points:get "normals")
  end)

  it("takes colours with or without alpha, and as sRGB strings", function()
    local expected = { 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0.21586, 0.21586, 0.21586, 1 }
    local flat = { 1, 0, 0, 0, 1, 0, 0, 0, 1, 0.21586, 0.21586, 0.21586 }
    for _, colors in ipairs { expected, flat, { "#f00", { 0, 1, 0 }, "#0000ff", "#808080" } } do
      near(expected, square({ colors = colors }):get "colors", 1e-5)
    end
  end)

  it("gives a value for each corner only where there are seams", function()
    local joined, torn =
      { 0, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1 }, { 0, 0, 1, 0, 1, 1, 5, 5, 1, 1, 0, 1 }
    assert.same({ 0, 0, 1, 0, 1, 1, 0, 1 }, square({ uvs = joined }):get "uvs")
    assert.same(torn, square():set("uvs", torn):get "uvs")
  end)

  it("keeps millimetres at survey coordinates", function()
    local positions = { 512345.671, 5412345.678, 301.25, 512345.791, 5412345.828, 301.45 }
    local mesh = rast.mesh { positions = positions }
    near(positions, mesh:get "positions")
    near({ 512345.791, 5412345.828, 301.45 }, select(2, mesh:bounds()))
    local moved = rast.mesh.box(0.1):transform(rast.mat4.translate { 5e6, 0, 0 })
    assert.near(0.002, rast.mesh.merge({ moved, moved }):volume(), 1e-9)
  end)

  it("names what is wrong", function()
    for message, options in pairs {
      ["triangles%[3%] has the index 5, but positions count from 1 to 4"] = {
        triangles = { 1, 2, 5 },
      },
      ["has the index 0"] = { lines = { 0, 1 } },
      ["has the index 1.5"] = { faces = { { 1, 2, 1.5 } } },
      ["faces%[1%] must be a list of 3 or more"] = { faces = { { 1, 2 } } },
      ["not a multiple of 3"] = { triangles = { 1, 2 } },
      ["only one of"] = { triangles = TWO, lines = {} },
      ["'uvs' needs 2 numbers for each of 4 positions"] = { uvs = { 1, 2 } },
      ["did you mean 'normals'"] = { normal = {} },
      ["position 2 is not finite"] = { positions = { 0, 0, 0, 0, 0 / 0, 0 } },
      ['positions%[2%] must be a number, got "1"'] = { positions = { 0, "1", 0 } },
    } do
      options.positions = options.positions or SQUARE
      assert.error_matches(function() rast.mesh(options) end, message)
    end
  end)

  it("is unchanged by a set that fails, and unusable once closed", function()
    local mesh = square()
    local bad = table.move(SQUARE, 1, 11, 1, { [12] = math.huge })
    assert.error_matches(function() mesh:set("positions", bad) end, "not finite")
    assert.error_matches(function() mesh:set("positions", { 1, 2, 3 }) end, "keep their number")
    assert.same(SQUARE, mesh:get "positions")
    mesh:close()
    assert.error_matches(function() mesh:area() end, "closed mesh")
  end)
end)

describe("primitives", function()
  it("are closed and face outwards, with the area and volume of their shapes", function()
    for _, case in ipairs {
      { rast.mesh.box { 1, 2, 3 }, 22, 6 },
      { rast.mesh.sphere(2, 256), 16 * pi, 32 / 3 * pi },
      { rast.mesh.cylinder(1, 3, 256), 8 * pi, 3 * pi },
      { rast.mesh.cone(3, 4, 256), 24 * pi, 12 * pi },
      { rast.mesh.torus(2, 0.5, 256), 4 * pi * pi, pi * pi },
    } do
      assert.near(1, case[1]:area() / case[2], 1e-3)
      assert.near(1, case[1]:volume() / case[3], 1e-3)
      local low, high = case[1]:bounds()
      near({ 0, 0, 0 }, low + high)
    end
    for _, name in ipairs { "cylinder", "cone", "torus" } do
      assert.equal(0, surfaces.topology(rast.mesh[name](2, 1, 7)).border)
    end
    assert.equal(0, surfaces.topology(rast.mesh.sphere(1, 7)).border)
  end)

  it("have exact normals", function()
    local sphere, box = rast.mesh.sphere(1, 12), rast.mesh.box(2)
    near(sphere:get "positions", sphere:set("uvs", sphere:get "uvs"):get "normals")
    assert.same({ 8, 6 }, { box.vertex_count, box.face_count })
    surfaces.each_corner(box, "normals", 3, function(p, normal) assert.equal(1, p:dot(normal)) end)
    surfaces.each_corner(
      rast.mesh.cone(3, 4, 8),
      "normals",
      3,
      function(_, normal) assert.is_true(normal.y == -1 or math.abs(normal.y - 0.6) < 1e-6) end
    )
  end)

  it("show a picture the right way round", function()
    surfaces.each_corner(
      rast.mesh.plane(2, 2),
      "uvs",
      2,
      function(p, uv) near({ (1 + p.x) / 2, (1 - p.z) / 2 }, uv) end
    )
    local shapes = { rast.mesh.box(), rast.mesh.sphere(1, 8), rast.mesh.cylinder(1, 1, 8) }
    for _, mesh in ipairs(shapes) do
      surfaces.each_corner(mesh, "tangents", 4, function(_, t) assert.equal(1, t.w) end)
    end
  end)

  it("join a parametric surface's seams and poles", function()
    local ball = rast.mesh.parametric(function(u, v)
      local ring = math.sin(pi * v)
      return rast.vec3(ring * math.sin(2 * pi * u), -math.cos(pi * v), ring * math.cos(2 * pi * u))
    end, 32, 16)
    assert.equal(32 * 15 + 2, ball.vertex_count)
    near(ball:get "positions", ball:get "normals", 0.01)
    local patch = rast.mesh.parametric(function(u, v) return rast.vec3(u, 2 * v, 0) end, 3, 2)
    assert.same({ 12, 6 }, { patch.vertex_count, patch.face_count })
    assert.near(2, patch:area(), 1e-6)
  end)

  it("refuse sizes and counts that make no shape", function()
    assert.error_matches(function() rast.mesh.sphere(-1) end, "positive size")
    assert.error_matches(function() rast.mesh.torus(1, 1, 2) end, "from 3 to 4096")
    assert.error_matches(function() rast.mesh.parametric(print, 1e5, 1e5) end, "cells")
  end)
end)

describe("operations", function()
  it("transform positions and normals, and keep the outside out under a mirror", function()
    local egg = rast.mesh.sphere(1, 8):transform(rast.mat4.scale { -1, 2, 1 })
    assert.near(2 * rast.mesh.sphere(1, 8):volume(), egg:volume(), 1e-6)
    surfaces.each_corner(
      egg,
      "normals",
      3,
      function(p, normal) near({ rast.vec3(p.x, p.y / 4, p.z):normalize():unpack() }, normal) end
    )
    assert.error_matches(function() egg:transform(rast.mat4.scale(1e39)) end, "too large")
  end)

  it("weld positions and keep attributes as seams", function()
    local soup = surfaces.soup(rast.mesh.sphere(1, 100))
    assert.equal(100 * 49 + 2, soup:weld().vertex_count)
    local left = square { uvs = { 0, 0, 1, 0, 1, 1, 0, 1 } }
    local pair = rast.mesh.merge { left, left:transform(rast.mat4.translate { 1.001, 0, 0 }) }
    assert.same({ 8, 6 }, { pair:weld().vertex_count, pair:weld(0.002).vertex_count })
    assert.same(meshes.by_corner(pair, "uvs", 2), pair:weld(0.002):get "uvs")
    assert.equal(0, pair:weld(10).face_count)
  end)

  it("weld as a search of every earlier point does", function()
    math.randomseed(3)
    local points, kept = {}, {}
    for i = 1, 400 do
      points[i] = rast.vec3(math.random(64), math.random(64), math.random(64)) / 64
      local alone = true
      for _, other in ipairs(kept) do
        alone = alone and (other - points[i]):length() > 0.12
      end
      if alone then kept[#kept + 1] = points[i] end
    end
    assert.same(kept, surfaces.points(rast.mesh({ positions = points }):weld(0.12)))
  end)

  it("merge meshes whose attributes differ", function()
    local red = square { colors = { "#f00", "#f00", "#f00", "#f00" } }
    local both = rast.mesh.merge { red, rast.mesh.box() }
    assert.same({ 12, 8, 14 }, { both.vertex_count, both.face_count, both.triangle_count })
    assert.same({ 1, 0, 0, 1, 1, 1, 1, 1 }, { table.unpack(both:get "colors", 13, 20) })
    assert.same({ 0, 0, 1, 1, 0, 0 }, { table.unpack(both:get "normals", 16, 21) })
    local points = rast.mesh { positions = SQUARE }
    assert.error_matches(function() rast.mesh.merge { red, points } end, "different kinds")
  end)

  it("raise and leak nothing when memory runs out", function()
    meshes.assert_survives_failures(function()
      local made = rast.mesh { positions = SQUARE, faces = { { 1, 2, 3, 4, 1 }, { 1, 2, 3 } } }
      local mesh = rast.mesh.merge { made, rast.mesh.box(), rast.mesh.cone(1, 1, 5) }
      mesh = mesh:weld(0.01):transform(rast.mat4.scale(-1)):with_normals { crease = 1 }
      mesh:get "tangents"
      mesh:set("positions", mesh:get "positions")
      return mesh:area(), mesh:triangulate():get "faces"
    end)
  end)
end)
