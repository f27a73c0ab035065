local rast = require "rast"
local surfaces = require "spec.support.surfaces"
local vec3 = rast.vec3

local function hills(x, y) return 0.08 * math.sin(9 * x) * math.cos(7 * y) end

describe("mesh:simplify", function()
  local warnings, on_warning
  before_each(function()
    warnings, on_warning = {}, rast.on_warning
    rast.on_warning = function(message) warnings[#warnings + 1] = message end
  end)
  after_each(function() rast.on_warning = on_warning end)

  it("meets its target on a sphere, with no face turned inwards", function()
    local coarse, reached = rast.mesh.sphere(1, 96):simplify { triangles = 600 }
    assert.equal(600, coarse.triangle_count)
    assert.same({ border = 0, tangled = 0, euler = 2 }, surfaces.topology(coarse))
    local worst = 0
    surfaces.each_triangle(coarse, function(a, b, c, normal)
      local middle = (a + b + c) / 3
      assert.is_true(normal:dot(middle:normalize()) > 0.5)
      worst = math.max(worst, math.abs(a:length() - 1), math.abs(middle:length() - 1))
    end)
    assert.near(0, math.log(reached * math.sqrt(12) / worst, 2), 1)
    assert.same({}, warnings)
  end)

  it("takes a finely divided cube back to its corners", function()
    local fine = surfaces.bare(rast.mesh.box(2):subdivide { levels = 4, crease = 1 })
    local cube, reached = fine:simplify { triangles = 12 }
    assert.equal(12, cube.triangle_count)
    assert.near(8, cube:volume(), 1e-5)
    assert.near(0, reached, 1e-5)
  end)

  it("puts the new vertex where the planes meet", function()
    local positions, faces = {}, { { 1, 3, 2 }, { 4, 5, 6 } }
    for i = 1, 3 do -- a pyramid whose tip, at height 1, has been cut off
      local x, y, next = math.cos(i * 2 * math.pi / 3), math.sin(i * 2 * math.pi / 3), i % 3 + 1
      positions[i], positions[i + 3] = { x, y, 0 }, { x / 100, y / 100, 0.99 }
      faces[i + 2] = { i, next, next + 3, i + 3 }
    end
    local pyramid = rast.mesh({ positions = positions, faces = faces }):simplify { triangles = 4 }
    assert.near(0, surfaces.gap(pyramid, vec3(0, 0, 1)), 1e-3)
  end)

  it("does not wear away the edge of a blade", function()
    local lens = surfaces.bare(rast.mesh.sphere(1, 64)):transform(rast.mat4.scale { 1, 1e-5, 1 })
    local coarse, reached = lens:simplify { triangles = 60 }
    assert.near(2 * math.pi, coarse:area(), 0.1)
    assert.is_true(reached > 5e-4)
  end)

  it("stops at an error", function()
    local terrain = surfaces.terrain(48, hills)
    local fine, reached = terrain:simplify { error = 0.002 }
    assert.is_true(reached <= 0.002 and reached > 0.0015)
    assert.is_true(fine.triangle_count < terrain.triangle_count / 3)
    assert.is_true(terrain:simplify({ error = 0.01 }).triangle_count < fine.triangle_count / 2)
    surfaces.each_triangle(fine, function(a, b, c)
      local middle = (a + b + c) / 3
      assert.near(hills(middle.x, middle.y), middle.z, 2 * 0.002 * math.sqrt(2))
    end)
    assert.equal(2, surfaces.terrain(16):simplify({ error = 1e-5 }).triangle_count)
  end)

  it("holds a border, and with lock_border every vertex on it", function()
    local terrain = surfaces.terrain(40, hills)
    local coarse, shadow = terrain:simplify { ratio = 0.05 }, 0
    surfaces.each_triangle(coarse, function(a, b, c, normal)
      assert.is_true(normal.z > 0)
      shadow = shadow + (b - a):cross(c - a).z / 2
    end)
    assert.near(1, shadow, 1e-6)
    assert.is_true(surfaces.topology(coarse).border < 80)
    local locked = terrain:simplify { ratio = 0.1, lock_border = true }
    assert.same({ border = 160, tangled = 0, euler = 1 }, surfaces.topology(locked))
  end)

  it("keeps a torus a torus, and says that it stopped short", function()
    local coarse = surfaces.bare(rast.mesh.torus(1, 0.4, 24)):simplify { triangles = 4 }
    assert.same({ border = 0, tangled = 0, euler = 0 }, surfaces.topology(coarse))
    assert.equal(1, #warnings)
    assert.matches(("stopped at %d triangles, not 4"):format(coarse.triangle_count), warnings[1])
  end)

  it("keeps a texture in place, and its seam", function()
    local draped = surfaces.terrain(40, hills, { uvs = function(x, y) return { x, y } end })
    surfaces.each_corner(
      draped:simplify { ratio = 0.05 },
      "uvs",
      2,
      function(at, uv) assert.near(0, (uv - at.xy):length(), 0.01) end
    )
    local ring = rast.mesh.torus(1, 0.4, 64):simplify { ratio = 0.1 }
    local uvs = surfaces.vectors(ring:get "uvs", 2)
    assert.equal(3 * ring.triangle_count, #uvs)
    for i = 1, #uvs, 3 do
      assert.is_true((uvs[i] - uvs[i + 1]):length() + (uvs[i] - uvs[i + 2]):length() < 0.7)
    end
  end)

  it(
    "thins the triangles around a pole, each of which has a UV of its own there",
    function()
      assert.equal(40, rast.mesh.cone(1, 2, 128):simplify({ triangles = 40 }).triangle_count)
    end
  )

  it("keeps a pattern painted on a flat", function()
    local function disc(x, y) return (x - 0.5) ^ 2 + (y - 0.5) ^ 2 < 0.09 and 1 or 0 end
    local painted =
      surfaces.terrain(40, nil, { colors = function(x, y) return { disc(x, y), 0, 0, 1 } end })
    local corners, red = {}, 0
    surfaces.each_corner(
      painted:simplify { ratio = 0.1 },
      "colors",
      4,
      function(at, color) corners[#corners + 1] = vec3(at.x, at.y, color.x) end
    )
    for i = 1, #corners, 3 do
      local a, b, c = table.unpack(corners, i, i + 2)
      red = red + (b - a):cross(c - a).z / 2 * (a.z + b.z + c.z) / 3
    end
    assert.near(math.pi * 0.09, red, 0.015)
  end)

  it("joins unwelded triangles first", function()
    local coarse = surfaces.soup(rast.mesh.sphere(1, 24)):simplify { triangles = 60 }
    assert.equal(60, coarse.triangle_count)
    assert.same({ border = 0, tangled = 0, euler = 2 }, surfaces.topology(coarse))
  end)

  it("closes cracks that are only rounding", function()
    local soup = surfaces.soup(surfaces.octahedron())
    local positions = soup:get "positions"
    positions[2] = 1e-17
    soup:set("positions", positions)
    assert.same(
      { border = 0, tangled = 0, euler = 2 },
      surfaces.topology(soup:simplify { ratio = 1 })
    )
  end)

  it("needs one target", function()
    local box = rast.mesh.box(1)
    assert.error_matches(function() box:simplify {} end, "give 'triangles', 'ratio' or 'error'")
    assert.error_matches(function() box:simplify { ratio = 0.5, triangles = 4 } end, "not both")
  end)
end)
