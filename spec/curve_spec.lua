local rast = require "rast"
local surfaces = require "spec.support.surfaces"
local curve, vec2, vec3 = rast.curve, rast.vec2, rast.vec3

local function assert_close(expected, actual, tolerance)
  assert.near(0, (expected - actual):length(), tolerance or 1e-12)
end

local function random_points(count)
  local points = {}
  for i = 1, count do
    points[i] = vec3(math.random(), math.random(), math.random()) * 4 - 2
  end
  return points
end

local function circle()
  local w = math.sqrt(0.5)
  local square = {
    { 1, 0 },
    { 1, 1 },
    { 0, 1 },
    { -1, 1 },
    { -1, 0 },
    { -1, -1 },
    { 0, -1 },
    { 1, -1 },
    { 1, 0 },
  }
  return curve.bspline(square, {
    degree = 2,
    knots = { 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4 },
    weights = { 1, w, 1, w, 1, w, 1, w, 1 },
  })
end

-- The Cox-de Boor recursion.
local function basis(knots, i, degree, u)
  if degree == 0 then return knots[i] <= u and u < knots[i + 1] and 1 or 0 end
  local function ramp(from, to) return from == to and 0 or (u - from) / (to - from) end
  return ramp(knots[i], knots[i + degree]) * basis(knots, i, degree - 1, u)
    + ramp(knots[i + degree + 1], knots[i + 1]) * basis(knots, i + 1, degree - 1, u)
end

describe("a Bézier curve", function()
  before_each(function() math.randomseed(6) end)

  it("has the known point, derivative and length of a parabola", function()
    local parabola = curve.bezier { { 0, 0 }, { 0.5, 0 }, { 1, 1 } }
    assert.equal(vec2(0.5, 0.25), parabola:at(0.5))
    assert.equal(vec2(1, 1), parabola:tangent(0.5))
    assert.near(math.sqrt(5) / 2 + math.log(2 + math.sqrt(5)) / 4, parabola:length(), 1e-11)
    assert.equal(vec2(1, 1), parabola:at(7))
  end)

  it("is the sum of its Bernstein polynomials, at any degree", function()
    assert.equal(0.375, curve.bernstein(3, 1, 0.5))
    assert.equal(0, curve.bernstein(3, 4, 0.5))
    assert.near(math.sqrt(2 / (math.pi * 4000)), curve.bernstein(4000, 2000, 0.5), 1e-6)
    for _, degree in ipairs { 1, 2, 3, 7, 60 } do
      local points, t, sum = random_points(degree + 1), math.random(), vec3(0)
      for i = 0, degree do
        sum = sum + points[i + 1] * curve.bernstein(degree, i, t)
      end
      local bezier = curve.bezier(points)
      assert_close(sum, bezier:at(t))
      assert.equal(points[1], bezier:at(0))
      assert.equal(points[#points], bezier:at(1))
    end
  end)

  it("is measured through a cusp", function()
    local cusp = curve.bezier { { 0, 0 }, { 1, 1 }, { 0, 1 }, { 1, 0 } }
    assert.near(2 * math.sqrt(2) - 1, cusp:length(), 1e-10)
  end)
end)

describe("splines", function()
  before_each(function() math.randomseed(7) end)

  it("report the order of their worst joint", function()
    local function joined(handle, after)
      return curve.piecewise { { 0, 0 }, { 1, 2 }, { 2, 2 }, { 3, 1 }, handle, after, { 9, 9 } }
    end
    assert.equal(0, joined({ 4, 4 }, { 5, 5 }):continuity())
    assert.equal(0, joined({ 5, -1 }, { 5, 5 }):continuity())
    assert.equal(1, joined({ 4, 0 }, { 5, 5 }):continuity())
    assert.equal(2, joined({ 4, 0 }, { 5, -2 }):continuity())
    assert.equal(1, curve.catmull_rom(random_points(6)):continuity())
    assert.equal(math.huge, curve.bezier(random_points(6)):continuity())
    for degree = 1, 6 do
      assert.equal(degree - 1, curve.bspline(random_points(9), { degree = degree }):continuity())
    end
    local torn = curve.bspline(random_points(4), { degree = 1, knots = { 0, 0, 1, 1, 2, 2 } })
    assert.equal(-1, torn:continuity())
    assert.equal(1, circle():continuity())
  end)

  it("pass through their points if Catmull-Rom", function()
    local points = random_points(5)
    local open, closed = curve.catmull_rom(points), curve.catmull_rom(points, { closed = true })
    for i, point in ipairs(points) do
      assert_close(point, open:at((i - 1) / 4))
      assert_close(point, closed:at((i - 1) / 5))
    end
    assert_close((points[4] - points[2]) * 2, open:tangent(0.5))
    assert_close(closed:tangent(0), closed:tangent(1))
  end)

  it("agree with the Cox-de Boor recursion for any knots and weights", function()
    for degree = 1, 5 do
      local points, knots, weights = random_points(9), { -3 }, {}
      for i = 2, 10 + degree do
        knots[i] = knots[i - 1] + (i % 4 == 0 and 0 or math.random())
      end
      for i = 1, 9 do
        weights[i] = 0.2 + math.random()
      end
      local spline = curve.bspline(points, { degree = degree, knots = knots, weights = weights })
      for _ = 1, 10 do
        local t, sum, total = math.random(), vec3(0), 0
        for i = 1, 9 do
          local share = weights[i]
            * basis(knots, i, degree, rast.mix(knots[degree + 1], knots[10], t))
          sum, total = sum + points[i] * share, total + share
        end
        assert_close(sum / total, spline:at(t))
        assert_close((spline:at(t + 1e-7) - spline:at(t - 1e-7)) / 2e-7, spline:tangent(t), 1e-5)
      end
    end
  end)

  it("make an exact circle", function()
    for i = 0, 20 do
      assert.near(1, circle():at(i / 20):length(), 1e-14)
    end
    assert.near(2 * math.pi, circle():length(), 1e-11)
  end)

  it("split into two parts that retrace them", function()
    for _, whole in ipairs {
      circle(),
      curve.bezier(random_points(6)),
      curve.bspline(random_points(7)),
    } do
      for _, t in ipairs { 0, 0.25, 0.61, 1 } do
        local before, after = whole:split(t)
        for _, s in ipairs { 0, 0.3, 1 } do
          assert_close(whole:at(s * t), before:at(s))
          assert_close(whole:at(t + s * (1 - t)), after:at(s))
        end
        assert.near(whole:length(), before:length() + after:length(), 1e-9)
      end
    end
  end)

  it("name what is wrong with their input", function()
    local three = random_points(3)
    for message, make in pairs {
      ["3n + 1"] = function() curve.piecewise(three) end,
      ["points, got 1"] = function() curve.bezier { { 0, 0 } } end,
      ["point 2 must be"] = function() curve.bezier { { 0, 0 }, { 0 / 0, 0 } } end,
      ["point 2 has 3 numbers, not 2"] = function() curve.bezier { { 0, 0 }, { 0, 0, 1 } } end,
      ["needs 4 points"] = function() curve.bspline(three, { degree = 3 }) end,
      ["expected 6 knots"] = function() curve.bspline(three, { knots = { 0, 1 } }) end,
      ["knot 4 is less"] = function() curve.bspline(three, { knots = { 0, 0, 2, 1, 3, 3 } }) end,
      ["weight 2"] = function() curve.bspline(three, { weights = { 1, 0, 1 } }) end,
      ["no length"] = function()
        curve.bezier({ { 1, 1 }, { 1, 1 } }):mesh { radius = 1, segments = 2 }
      end,
      ["row 2: expected 3 points"] = function()
        rast.mesh.bezier_surface { three, random_points(2) }
      end,
    } do
      assert.error_matches(make, message, 1, true)
    end
  end)
end)

describe("meshes from curves", function()
  it("are lines without a radius", function()
    local lines = curve.bezier({ { 0, 0 }, { 4, 0 } }):mesh { segments = 2 }
    assert.same({ 0, 0, 0, 2, 0, 0, 4, 0, 0 }, lines:get "positions")
    assert.same({ 1, 2, 2, 3 }, lines:get "lines")
  end)

  it("are closed tubes with one", function()
    local prism = curve.bezier({ { 0, 0, 0 }, { 0, 3, 4 } }):mesh { radius = 1, sides = 4 }
    assert.near(10, prism:volume(), 1e-5)
    assert.same({ border = 0, tangled = 0, euler = 2 }, surfaces.topology(prism))
    local ring = circle():mesh { radius = 0.25, segments = 128, sides = 64 }
    assert.near(2 * math.pi ^ 2 / 16, ring:volume(), 0.005)
    assert.same({ border = 0, tangled = 0, euler = 0 }, surfaces.topology(ring))
    surfaces.each_corner(
      circle():mesh { radius = 0.25, sides = 4 },
      "normals",
      3,
      function(at, normal)
        local centre = vec3(at.x, at.y, 0):normalize()
        assert_close(centre, at - normal * 0.25, 1e-3)
      end
    )
  end)

  it("give a Bézier surface its exact normals", function()
    local rows = {}
    for j = 0, 2 do
      rows[j + 1] = {}
      for i = 0, 2 do
        rows[j + 1][i + 1] = { i / 2, j / 2, i // 2 + j // 2 } -- z = x² + y²
      end
    end
    local bowl = rast.mesh.bezier_surface(rows, 4)
    assert.same({ 25, 16 }, { bowl.vertex_count, bowl.face_count })
    surfaces.each_corner(bowl, "normals", 3, function(at, normal)
      assert.near(at.x ^ 2 + at.y ^ 2, at.z, 1e-6)
      assert_close(vec3(-2 * at.x, -2 * at.y, 1):normalize(), normal, 1e-6)
    end)
  end)

  it("give a pole the normal of the surface beside it", function()
    local fan =
      rast.mesh.bezier_surface({ { { 0, 0, 0 }, { 0, 0, 0 } }, { { 0, 0, 1 }, { 0, 1, 1 } } }, 3)
    surfaces.each_corner(
      fan,
      "normals",
      3,
      function(_, normal) assert_close(vec3(1, 0, 0), normal, 1e-6) end
    )
  end)
end)
