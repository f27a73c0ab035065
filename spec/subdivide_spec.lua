local rast = require "rast"
local surfaces = require "spec.support.surfaces"
local vec3 = rast.vec3

local function assert_has(mesh, x, y, z) assert.near(0, surfaces.gap(mesh, vec3(x, y, z)), 1e-6) end

describe("mesh:subdivide", function()
  it("takes an octahedron through Loop's rules", function()
    local fine = surfaces.octahedron():subdivide()
    assert.same({ 18, 32 }, { fine.vertex_count, fine.face_count })
    assert_has(fine, 5 / 8, 0, 0)
    assert_has(fine, 3 / 8, 3 / 8, 0)
  end)

  it("weighs the neighbours of a vertex of degree 3 by 3/16", function()
    local tetrahedron = rast.mesh {
      positions = { 1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1 },
      triangles = { 1, 2, 3, 1, 3, 4, 1, 4, 2, 2, 4, 3 },
    }
    assert_has(tetrahedron:subdivide(), 1 / 4, 1 / 4, 1 / 4)
  end)

  it("takes a cube through Catmull and Clark's rules", function()
    local fine = rast.mesh.box(2):subdivide()
    assert.same({ 26, 24 }, { fine.vertex_count, fine.face_count })
    assert_has(fine, 5 / 9, 5 / 9, 5 / 9)
    assert_has(fine, 3 / 4, 3 / 4, 0)
    assert_has(fine, 1, 0, 0)
  end)

  it("makes a quad of each corner of any polygon, and triangulates for Loop", function()
    local pyramid = rast.mesh {
      positions = { -1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1, 0, 1, 0 },
      faces = { { 1, 2, 3, 4 }, { 2, 1, 5 }, { 3, 2, 5 }, { 4, 3, 5 }, { 1, 4, 5 } },
    }
    local fine = pyramid:subdivide { levels = 2 }
    assert.same({ 64, 128 }, { fine.face_count, fine.triangle_count })
    assert.same({ border = 0, tangled = 0, euler = 2 }, surfaces.topology(fine))
    assert_has(pyramid:subdivide(), 0, 7 / 12, 0)
    assert.equal(24, pyramid:subdivide({ scheme = "loop" }).face_count)
  end)

  it("follows the curve of a border in both schemes", function()
    for _, scheme in ipairs { "loop", "catmull-clark" } do
      local fine = rast.mesh.plane(2, 1):subdivide { scheme = scheme }
      assert_has(fine, 3 / 4, 0, 3 / 4)
      assert_has(fine, 1, 0, 0)
    end
  end)

  it("keeps creases sharp in shape and in shading", function()
    for _, scheme in ipairs { "loop", "catmull-clark" } do
      local cube = rast.mesh.box(2):subdivide { scheme = scheme, levels = 3, crease = math.rad(60) }
      assert.near(8, cube:volume(), 1e-5)
      surfaces.each_corner(
        cube,
        "normals",
        3,
        function(at, normal) assert.near(1, at:dot(normal), 1e-6) end
      )
    end
    local drum = rast.mesh.cylinder(1, 2, 8):subdivide { levels = 2, crease = math.rad(60) }
    surfaces.each_corner(
      drum,
      "normals",
      3,
      function(_, normal) assert.near(0, math.abs(normal.y) * (1 - math.abs(normal.y)), 1e-5) end
    )
  end)

  it("shades smooth however coarse the result", function()
    local fine = surfaces.bare(rast.mesh.box(2)):subdivide()
    surfaces.each_corner(
      fine,
      "normals",
      3,
      function(at, normal) assert.near(1, at:normalize():dot(normal), 1e-6) end
    )
  end)

  it("keeps the outline of each UV chart", function()
    local counts = {}
    surfaces.each_corner(rast.mesh.box(2):subdivide(), "uvs", 2, function(_, uv)
      local key = ("%g %g"):format(uv:unpack())
      counts[key] = (counts[key] or 0) + 1
    end)
    assert.same(
      { 6, 6, 12, 24 },
      { counts["0 0"], counts["1 1"], counts["0.5 0"], counts["0.5 0.5"] }
    )
  end)

  it("moves colours with the positions", function()
    local painted =
      surfaces.terrain(3, nil, { colors = function(x, y) return { x, y, 0.5, 1 } end })
    surfaces.each_corner(
      painted:subdivide { levels = 2 },
      "colors",
      4,
      function(at, color) assert.near(0, (color - rast.vec4(at.x, at.y, 0.5, 1)):length(), 1e-6) end
    )
  end)

  it("joins unwelded triangles first", function()
    local fine = surfaces.soup(surfaces.octahedron()):subdivide()
    assert.equal(18, fine.vertex_count)
    assert_has(fine, 5 / 8, 0, 0)
  end)

  it("refuses a result past the limit, and a mesh without faces", function()
    assert.error_matches(function() rast.mesh.box(1):subdivide { levels = 12 } end, "the limit is")
    assert.error_matches(
      function() rast.mesh({ positions = { 0, 0, 0 } }):subdivide() end,
      "no faces"
    )
  end)
end)
