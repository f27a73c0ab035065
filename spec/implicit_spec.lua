local near = require "spec.support.near"
local rast = require "rast"
local surfaces = require "spec.support.surfaces"

local sdf, mat4, vec3 = rast.sdf, rast.mat4, rast.vec3

local function cube(half) return { vec3(-half), vec3(half) } end
local function random_point(reach)
  return (vec3(math.random(), math.random(), math.random()) * 2 - 1) * reach
end
local function fails(message, ...) assert.matches(message, select(2, pcall(...)), 1, true) end

local function random_solid(depth)
  if depth == 0 then
    local shape = ({
      sdf.sphere(0.6),
      sdf.box { 1, 0.5, 0.8 },
      sdf.cylinder(0.3, 1),
      sdf.torus(0.5, 0.2),
    })[math.random(4)]
    local turn = mat4.rotate(6 * math.random(), random_point(1))
    return shape:transform(
      mat4.translate(random_point(0.4)) * turn * mat4.scale(random_point(0.4) + 1)
    )
  end
  local a, operation =
    random_solid(depth - 1), ({ "union", "union", "intersect", "subtract" })[math.random(4)]
  return a[operation](a, random_solid(depth - 1), math.random(0, 1) * 0.4)
end

-- Each edge has two faces that agree, and the faces at each position form one fan.
local function assert_manifold(mesh)
  local topology = surfaces.topology(mesh)
  assert.same({ 0, 0 }, { topology.border, topology.tangled })
  local triangles, onward, start, unvisited = mesh:get "triangles", {}, {}, 3 * mesh.triangle_count
  for c, at in ipairs(triangles) do
    local first = c - (c - 1) % 3
    start[at] = triangles[first + c % 3]
    onward[at << 32 | start[at]] = triangles[first + (c + 1) % 3]
  end
  for at = 1, mesh.vertex_count do
    local spoke = start[at]
    repeat
      spoke, unvisited = onward[at << 32 | spoke], unvisited - 1
    until spoke == start[at]
  end
  assert.equal(0, unvisited)
  return topology.euler
end

describe("an sdf", function()
  it("gives the distances of its primitives", function()
    near(3, sdf.sphere(2):distance { 3, 4, 0 })
    near(5, sdf.box({ 2, 4, 6 }):distance { 4, 6, 0 })
    near(-0.5, sdf.box({ 2, 4, 6 }):distance { 0, 1.5, 0 })
    near(5, sdf.cylinder(1, 4):distance { 0, 5, 5 })
    near(-0.25, sdf.torus(2, 0.25):distance { 0, 0, 2 })
    near(4, sdf.torus(3, 1):distance { 0, 4, 0 })
  end)

  it("joins, intersects and subtracts as sets do", function()
    math.randomseed(1)
    local a, b = random_solid(1), random_solid(1)
    local either, both, only = a | b, a & b, a - b
    for _ = 1, 300 do
      local p = random_point(0.7)
      local in_a, in_b = a:contains(p), b:contains(p)
      assert.same(
        { in_a or in_b, in_a and in_b, in_a and not in_b },
        { either:contains(p), both:contains(p), only:contains(p) }
      )
    end
  end)

  it(
    "blends by a quarter of the width where both are equally far, and not at all far from there",
    function()
      local left, right =
        sdf.sphere(1):transform(mat4.translate { -2, 0, 0 }),
        sdf.sphere(1):transform(mat4.translate { 2, 0, 0 })
      near(0.9, left:union(right, 0.4):distance { 0, 0, 0 })
      near(1.1, left:intersect(right, 0.4):distance { 0, 0, 0 })
      near(-0.9, sdf.sphere(3):subtract(sdf.sphere(1), 0.4):distance { 2, 0, 0 })
      near(1, left:union(right, 0.4):distance { 4, 0, 0 })
    end
  )

  it("keeps distances under a similarity", function()
    local matrix = mat4.translate { 1, 2, 3 } * mat4.rotate(1, { 1, 2, 0 }) * mat4.scale(3)
    near(4.5, sdf.box(1):transform(matrix):distance(matrix:point { 2, 0, 0 }))
  end)

  it("never overstates a distance, and stays within its bounds", function()
    for seed = 1, 20 do
      math.randomseed(seed)
      local solid = random_solid(2)
      local low, high = table.unpack(solid.bounds)
      for _ = 1, 30 do
        local p, step = random_point(1.2), random_point(0.05)
        assert.is_true(
          math.abs(solid:distance(p) - solid:distance(p + step)) <= step:length() + 1e-9
        )
        assert.is_false(solid:contains(p) and p ~= p:max(low):min(high))
      end
    end
  end)

  it("has the Menger sponge's holes and the Mandelbulb's core", function()
    assert.is_false(sdf.menger(1):contains { 0, 0.9, 0 })
    assert.is_true(sdf.menger(1):contains { 2 / 3, 2 / 3, 0.9 })
    assert.is_false(sdf.menger(2):contains { 2 / 3, 2 / 3, 0.9 })
    assert.is_true(sdf.mandelbulb():contains { 0, 0, 0 })
    -- Along +Y the orbit is that of the real x^8 + c, which escapes from c = 7 / 8^(8/7) = 0.65.
    assert.is_true(sdf.mandelbulb():contains { 0, 0.64, 0 })
    assert.is_false(sdf.mandelbulb():contains { 0, 0.75, 0 })
    near(
      sdf.mandelbulb(8):distance { 0.7, 0.5, 0.6 },
      sdf.mandelbulb(8 + 1e-9):distance { 0.7, 0.5, 0.6 },
      1e-6
    )
  end)

  it("reads its uniforms as they are now, through operations too", function()
    local ball = sdf(
      function(p, u) return p:length() - u.radius end,
      { bounds = cube(2), uniforms = { radius = 1 } }
    )
    local half = ball & sdf.box(4):transform(mat4.translate { 2, 0, 0 })
    near(2 / 3 * math.pi, half:mesh({ resolution = 32 }):volume(), 0.02)
    ball.uniforms = { radius = 0.5 }
    near(0.5, half:distance { 1, 0, 0 })
    half.uniforms.radius = 1.5
    near(2.25 * math.pi, half:mesh({ resolution = 32 }):volume(), 0.03)
  end)

  it("is cut off at its bounds, which can be assigned", function()
    local ground = sdf(function(p) return p.y end, { bounds = cube(1) })
    assert.is_false(ground:contains { 2, -0.5, 0 })
    near(4, ground:mesh({ resolution = 8 }):volume(), 1e-3)
    ground.bounds = cube(3)
    assert.is_true(ground:contains { 2, -0.5, 0 })
    near(108, ground:mesh({ resolution = 8 }):volume(), 0.03)
  end)

  it("can be asked from another's function", function()
    local box = sdf.box(1):transform(mat4.scale(2))
    local rounded = sdf(
      function(p) return box:distance { p.z, p.y, p.x } - 0.5 end,
      { bounds = cube(1.5) }
    )
    near(8 + 12 + 1.5 * math.pi + math.pi / 6, rounded:mesh({ resolution = 48 }):volume(), 0.05)
  end)

  it("may be a long chain of operations, up to a limit", function()
    local beads = sdf.sphere(0.3)
    for i = 1, 299 do
      beads = beads | sdf.sphere(0.3):transform(mat4.translate { i % 10, i // 10 % 10, i // 100 })
    end
    assert.equal(600, surfaces.topology(beads:mesh { resolution = 40 }).euler)
    fails("more than 4096", function()
      for _ = 1, 3 do
        beads = beads | beads
      end
    end)
  end)

  it("names what is wrong", function()
    fails("'bounds' must be { low, high }", sdf, math.abs, {})
    fails("low corner below", rast.implicit, math.abs, { bounds = cube(-1) })
    fails("bounds", sdf, math.abs, { bound = cube(1) })
    fails("expected a function", sdf, 1, { bounds = cube(1) })
    fails("the radius must be a number above 0", sdf.sphere, 0 / 0)
    fails("must be whole", sdf.menger, 1.5)
    fails("must be an sdf, got mesh", function() return sdf.box() | rast.mesh.box() end)
    fails("must have an inverse", function() return sdf.box():transform(mat4.scale(0)) end)
    fails("no perspective", function() return sdf.box():transform(mat4.perspective(1, 1, 1, 2)) end)
    fails("resolution", function() return sdf.box():mesh { resolution = 1e5 } end)
    fails("add { sdf = ... }", function() return rast.scene():add(sdf.box()) end)
    local wrong = sdf(function(p) return p end, { bounds = cube(1) })
    fails("implicit_spec.lua", wrong.mesh, wrong)
    fails("must be a number", wrong.distance, wrong, { 0, 0, 0 })
  end)
end)

describe("sdf:mesh", function()
  it("has the volume and the genus of the solid", function()
    local ellipsoid = rast.implicit(
      function(p) return 1e-6 * (p.x ^ 2 + 4 * p.y ^ 2 + p.z ^ 2 - 1) end,
      { bounds = cube(1.1) }
    )
    for _, case in ipairs {
      { sdf.sphere(1), 4 / 3 * math.pi, 0 },
      { sdf.torus(1, 0.4), 0.32 * math.pi ^ 2, 1 },
      { sdf.box(2) - sdf.cylinder(0.5, 3), 8 - math.pi / 2, 1 },
      { sdf.menger(1), 8 * 20 / 27, 5 },
      { sdf.menger(2), 8 * (20 / 27) ^ 2, 81 },
      { ellipsoid, 2 / 3 * math.pi, 0 },
    } do
      local mesh = case[1]:mesh { resolution = 32 }
      near(1, mesh:volume() / case[2], 0.01)
      assert.equal(2 - 2 * case[3], assert_manifold(mesh))
    end
  end)

  it("keeps a box's corners, edges and flat faces", function()
    local mesh = sdf.box({ 2, 1, 1.5 }):mesh { resolution = 10 }
    near({ 3, 13 }, { mesh:volume(), mesh:area() }, 1e-3)
    near(0, surfaces.gap(mesh, vec3(1, -0.5, 0.75)), 1e-4)
    surfaces.each_corner(
      mesh,
      "normals",
      3,
      function(_, normal) near(1, math.max(normal:abs():unpack()), 1e-4) end
    )
  end)

  it("keeps the edges of a box that lies askew to the grid", function()
    for seed = 1, 5 do
      math.randomseed(seed)
      local box = sdf.box(1):transform(mat4.rotate(6 * math.random(), random_point(1)))
      local mesh = box:mesh { resolution = 24 }
      near({ 1, 1 }, { mesh:volume(), mesh:area() / 6 }, 0.003)
      local astray = 0
      surfaces.each_triangle(mesh, function(a, b, c)
        if math.abs(box:distance((a + b + c) / 3)) > 1e-3 then astray = astray + 1 end
      end)
      assert.is_true(astray < mesh.triangle_count / 100)
    end
  end)

  it("is manifold for random solids", function()
    for seed = 1, 8 do
      math.randomseed(seed)
      assert_manifold(random_solid(2):mesh { resolution = 17 })
    end
  end)

  it("is manifold for noise, which has every kind of cell", function()
    local noise = rast.implicit(function(p) return rast.hash(p) - 0.5 end, { bounds = cube(1) })
    local mesh = noise:mesh { resolution = 18 }
    assert.is_true(mesh.triangle_count > 10000)
    assert_manifold(mesh)
  end)

  it("is closed where the function overstates the distance, or has no value", function()
    local steep = sdf(
      function(p) return (p:length() - 0.9) * (p.x > 0 and 1000 or 1) end,
      { bounds = cube(1) }
    )
    assert.equal(2, assert_manifold(steep:mesh { resolution = 40 }))
    local partial = sdf(function(p) return -math.sqrt(0.5 - p:dot(p)) end, { bounds = cube(1) })
    assert.equal(2, assert_manifold(partial:mesh { resolution = 16 }))
  end)

  it("is empty for an empty solid", function()
    local nothing = sdf.box() & sdf.box():transform(mat4.translate { 5, 5, 5 })
    assert.equal(0, nothing:mesh().face_count)
  end)

  it("raises for each allocation that fails, and leaks nothing", function()
    local core, ball, failures = require "rast.core", sdf.sphere(), 0
    ball:mesh({ resolution = 10 }):close()
    repeat
      collectgarbage()
      local before = core.memory()
      core.fail_allocation_after(failures)
      local done, message = pcall(function() ball:mesh({ resolution = 10 }):close() end)
      core.fail_allocation_after(-1)
      assert(done or message:find "not enough memory", message)
      collectgarbage()
      assert.equal(before, (core.memory()))
      failures = failures + 1
    until done
    assert.is_true(failures > 8)
  end)

  it("is the same for any thread count", function()
    local threads, results = rast.threads(), {}
    finally(function() rast.threads(threads) end)
    for i, count in ipairs { 1, 5 } do
      rast.threads(count)
      local mesh = sdf.mandelbulb():mesh { resolution = 24 }
      results[i] = table.concat(mesh:get "positions", " ")
        .. table.concat(mesh:get "triangles", " ")
    end
    assert.is_true(results[1] == results[2])
  end)
end)
