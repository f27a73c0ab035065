local rast = require "rast"
local surfaces = require "spec.support.surfaces"
local vec3 = rast.vec3

-- The mean edge length, and the mean and least of the triangles' smallest angles in degrees.
local function measure(mesh)
  local length, mean, least = 0, 0, 60
  surfaces.each_triangle(mesh, function(a, b, c)
    local ab, bc, ca = (b - a):normalize(), (c - b):normalize(), (a - c):normalize()
    local smallest = math.deg(math.acos(math.max(-ab:dot(bc), -bc:dot(ca), -ca:dot(ab))))
    length = length + ((b - a):length() + (c - b):length() + (a - c):length()) / 3
    mean, least = mean + smallest, math.min(least, smallest)
  end)
  return length / mesh.triangle_count, mean / mesh.triangle_count, least
end

describe("mesh:remesh", function()
  it("covers a sphere with even triangles, finer or coarser", function()
    for _, wanted in ipairs { 0.07, 0.3 } do
      local even = surfaces.bare(rast.mesh.sphere(1, 64)):remesh { edge_length = wanted }
      local length, mean, least = measure(even)
      assert.near(1, length / wanted, 0.1)
      assert.is_true(mean > 49 and least > 30)
      assert.same({ border = 0, tangled = 0, euler = 2 }, surfaces.topology(even))
      for _, point in ipairs(surfaces.points(even)) do
        assert.near(0.9987, point:length(), 0.0014)
      end
    end
  end)

  it("keeps the edges of a box and the tip of a cone", function()
    local box = rast.mesh.box(2):remesh { edge_length = 0.2 }
    assert.near(8, box:volume(), 1e-5)
    assert.near(24, box:area(), 1e-5)
    assert.is_true(select(2, measure(box)) > 45)
    local cone = surfaces.bare(rast.mesh.cone(1, 2)):remesh { edge_length = 0.2 }
    assert.equal(0, surfaces.gap(cone, vec3(0, 1, 0)))
  end)

  it("keeps a border with its corners, and the texture in place", function()
    local sheet = surfaces.terrain(30, nil, { uvs = function(x, y) return { x, y } end })
    local coarse = sheet:remesh { edge_length = 0.11 }
    assert.near(1, coarse:area(), 1e-6)
    assert.equal(1, surfaces.topology(coarse).euler)
    surfaces.each_corner(
      coarse,
      "uvs",
      2,
      function(at, uv) assert.near(0, (uv - at.xy):length(), 1e-5) end
    )
  end)

  it("keeps each side of a seam to its own UVs", function()
    local ring = rast.mesh.torus(1, 0.4, 48):remesh { edge_length = 0.2 }
    local uvs = surfaces.vectors(ring:get "uvs", 2)
    assert.equal(3 * ring.triangle_count, #uvs)
    for i = 1, #uvs, 3 do
      assert.is_true((uvs[i] - uvs[i + 1]):length() + (uvs[i] - uvs[i + 2]):length() < 0.3)
    end
  end)

  it("keeps three sheets joined along their edge", function()
    local fins = rast.mesh {
      positions = { 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, -1, 0, 0 },
      triangles = { 1, 2, 3, 1, 2, 4, 1, 2, 5 },
    }
    local fine, on_edge = fins:remesh { edge_length = 0.125 }, 0
    for _, point in ipairs(surfaces.points(fine)) do
      if point.x == 0 and point.y == 0 then on_edge = on_edge + 1 end
    end
    assert.equal(9, on_edge)
    assert.near(1.5, fine:area(), 1e-6)
  end)

  it("refuses an edge length past the limit", function()
    assert.error_matches(function() rast.mesh.box(1):remesh { edge_length = 1e-6 } end, "too short")
  end)
end)
