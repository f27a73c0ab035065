local meshes = require "spec.support.meshes"
local rast = require "rast"
local surfaces = require "spec.support.surfaces"

local near = meshes.assert_numbers

local function has_seams(mesh) return #mesh:get "normals" ~= 3 * mesh.vertex_count end

---Smooth normals by the definition, for each position that a face uses.
local function reference(mesh, weight)
  local points, sums = surfaces.points(mesh), {}
  for _, face in ipairs(mesh:get "faces") do
    local area = rast.vec3(0)
    for k, index in ipairs(face) do
      area = area + points[index]:cross(points[face[k % #face + 1]])
    end
    local unit = area:normalize()
    for k, index in ipairs(face) do
      local ahead = points[face[k % #face + 1]] - points[index]
      local behind = points[face[(k - 2) % #face + 1]] - points[index]
      local angle = math.atan(ahead:cross(behind):dot(unit), ahead:dot(behind)) % (2 * math.pi)
      local weights = { area = area:length(), uniform = 1, angle = angle }
      sums[index] = (sums[index] or rast.vec3(0)) + unit * weights[weight]
    end
  end
  return sums
end

describe("normals", function()
  it("are the mean of the faces' by each weight, for faces of any size", function()
    math.randomseed(1)
    local function hills(x, y) return 0.2 * math.sin(9 * x * y) + 0.03 * math.random() end
    local mixed = rast.mesh {
      positions = { 0, 0, 0, 2, 0, 0, 2, 2, 0, 1, 1, 0, 0, 2, 0, 1, -1, 1, 3, 0, 2, 3, 2, 2 },
      faces = { { 1, 2, 3, 4, 5 }, { 2, 1, 6 }, { 3, 2, 7, 8 } },
    }
    for _, mesh in ipairs { surfaces.terrain(9, hills), rast.mesh.torus(2, 1, 9), mixed } do
      for _, weight in ipairs { "area", "uniform", "angle" } do
        local normals = surfaces.vectors(mesh:with_normals({ weight = weight }):get "normals", 3)
        for index, sum in pairs(reference(mesh, weight)) do
          near({ sum:normalize():unpack() }, normals[index], 1e-5)
        end
      end
    end
  end)

  it("break at edges sharper than the crease", function()
    local prism = rast.mesh.cylinder(1, 1, 8)
    surfaces.each_corner(
      prism:with_normals { crease = 1 },
      "normals",
      3,
      function(p, normal)
        near(math.abs(normal.y) > 0.5 and { 0, 2 * p.y, 0 } or { p.x, 0, p.z }, normal)
      end
    )
    surfaces.each_corner(prism:with_normals { crease = 0 }, "normals", 3, function(p, normal)
      if normal.y == 0 then assert.near(math.cos(math.pi / 8), normal:dot(p), 1e-6) end
    end)
    assert.error_matches(function() prism:with_normals { crease = 30 } end, "crease")
  end)

  it("by default keep a machined part's edges and smooth a coarse organic one", function()
    local octagonal = surfaces.bare(rast.mesh.cylinder(1, 1, 8)):triangulate()
    surfaces.each_corner(octagonal, "normals", 3, function(p, normal)
      if normal.y == 0 then assert.near(math.cos(math.pi / 8), normal:dot(p), 1e-6) end
    end)
    math.randomseed(2)
    local points, pebble = {}, surfaces.bare(rast.mesh.sphere(1, 8)):triangulate()
    for i, point in ipairs(surfaces.points(pebble)) do
      points[i] = point * (1 + 0.05 * math.random())
    end
    assert.is_false(has_seams(pebble:set("positions", points)))
    assert.is_true(has_seams(surfaces.octahedron()))
  end)

  it("are the same at any scale", function()
    local box = surfaces.bare(rast.mesh.box())
    for _, scale in ipairs { 1e-25, 1e25 } do
      near(box:get "normals", box:transform(rast.mat4.scale(scale)):get "normals")
    end
  end)

  it("follow the positions as a new mesh's would, unless they were given", function()
    local mesh, plane = surfaces.terrain(6, function() return 0 end), rast.mesh.plane(2, 2)
    local given = surfaces.bare(mesh):set("normals", mesh:get "normals")
    for _, height in ipairs { math.min, function(x) return 3 * math.abs(x - 0.5) end, math.sin } do
      local fresh = surfaces.terrain(6, height)
      assert.same(fresh:get "normals", mesh:set("positions", fresh:get "positions"):get "normals")
      near(
        { 0, 0, 1 },
        rast.vec3(table.unpack(given:set("positions", fresh:get "positions"):get "normals", 1, 3))
      )
    end
    local turned = plane:transform(rast.mat4.rotate(1, { 1, 0, 0 }))
    near(turned:get "normals", plane:set("positions", turned:get "positions"):get "normals")
  end)

  it("replace given ones that are zero", function()
    local positions, triangles = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, { 1, 2, 3 }
    local normals = { 1, 0, 0, 0, 0, 0, 0, 1, 0 }
    local mesh = rast.mesh { positions = positions, triangles = triangles, normals = normals }
    assert.same({ 1, 0, 0, 0, 0, 1, 0, 1, 0 }, mesh:get "normals")
  end)

  it("have unit length on any tangle of faces, and around a vertex of huge degree", function()
    local all = { surfaces.bare(rast.mesh.cone(1, 4, 1024)) }
    for seed = 1, 30 do
      all[#all + 1] = surfaces.bare(surfaces.tangle(seed))
    end
    for _, mesh in ipairs(all) do
      for _, normal in ipairs(surfaces.vectors(mesh:get "normals", 3)) do
        near({ 1 }, { normal:length() }, 1e-5)
      end
    end
  end)

  it("do not depend on the number of threads", function()
    local threads, results = rast.threads(), {}
    local torus = rast.mesh.torus(1, 0.5, 150)
    for _, count in ipairs { 1, 7 } do
      rast.threads(count)
      results[count] =
        table.concat(torus:with_normals({ weight = "angle", crease = 0.06 }):get "normals", " ")
    end
    rast.threads(threads)
    assert.is_true(results[1] == results[7])
  end)
end)

describe("tangents", function()
  it("point where u grows, and turn over where the UVs are mirrored", function()
    local mesh = rast.mesh {
      positions = { -1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 1, 0, 0, 1, 0, 1, 1, 0 },
      faces = { { 1, 2, 5, 4 }, { 2, 3, 6, 5 } },
      uvs = { 1, 0, 0, 0, 1, 0, 1, 1, 0, 1, 1, 1 },
    }
    for corner, tangent in ipairs(surfaces.vectors(mesh:get "tangents", 4)) do
      near(corner <= 4 and { -1, 0, 0, -1 } or { 1, 0, 0, 1 }, tangent)
    end
    mesh:set("uvs", { 0, 0, 0, 1, 0, 2, 1, 0, 1, 1, 1, 2 })
    near({ 0, 1, 0, -1 }, surfaces.vectors(mesh:get "tangents", 4)[2])
  end)
end)

describe("triangulation", function()
  ---The triangles of a polygon in the plane z = 0 all wind its way and add up to its area.
  local function assert_covers(outline)
    local positions, face, area = {}, {}, 0
    for i, p in ipairs(outline) do
      local q = outline[i % #outline + 1]
      positions[i], face[i], area = { p[1], p[2], 0 }, i, area + (p[1] * q[2] - p[2] * q[1]) / 2
    end
    local mesh = rast.mesh { positions = positions, faces = { face } }
    assert.equal(#outline - 2, mesh:triangulate().face_count)
    assert.near(1, mesh:area() / math.abs(area), 1e-6)
    local turned = mesh:transform(rast.mat4.euler(2, 1, 0))
    assert.near(1, turned:area() / math.abs(area), 1e-4)
  end

  local function reversed(outline)
    local result = {}
    for i, point in ipairs(outline) do
      result[#outline + 1 - i] = point
    end
    return result
  end

  it("covers a concave quad from any first corner", function()
    local dart = { { 0, 0 }, { 2, 1 }, { 4, 0 }, { 2, 4 } }
    for _ = 1, 4 do
      table.insert(dart, table.remove(dart, 1))
      assert_covers(dart)
    end
  end)

  it("covers outlines with straight runs, repeated points and bridged holes", function()
    -- stylua: ignore
    for _, flat in ipairs {
      { 0,0, 1,0, 2,0, 3,0, 3,3, 2,3, 2,1, 1,1, 1,3, 0,3, 0,2, 0,1 },
      { 0,0, 2,0, 2,0, 2,2, 1,1, 1,1, 0,2, 0,0 },
      { 0,0, 4,0, 4,4, 0,4, 0,0, 1,1, 1,3, 3,3, 3,1, 1,1 },
      { 0,0, 9,0, 9,4, 8,3, 8,1, 6,1, 6,3, 8,3, 9,4, 0,4, 0,0, 1,1, 1,3, 3,3, 3,1, 1,1 },
    } do
      local outline = surfaces.vectors(flat, 2)
      assert_covers(outline)
      assert_covers(reversed(outline))
    end
  end)

  it("covers random stars and skylines", function()
    math.randomseed(4)
    for count = 5, 120 do
      local star, skyline = {}, { { 0, 0 }, { count, 0 } }
      for i = 1, count do
        local angle, radius, height = 2 * math.pi * i / count, 0.1 + math.random(), math.random(4)
        star[i] = { radius * math.cos(angle), radius * math.sin(angle) }
        table.insert(skyline, { count - i + 1, height })
        table.insert(skyline, { count - i, height })
      end
      assert_covers(star)
      assert_covers(skyline)
    end
  end)

  it("covers a spiral of 20,000 corners", function()
    local spiral, half = {}, 10000
    for i = 1, half do
      local angle = i / 50
      local x, y = math.cos(angle), math.sin(angle)
      spiral[i] = { (angle + 3) * x, (angle + 3) * y }
      spiral[2 * half + 1 - i] = { angle * x, angle * y }
    end
    assert_covers(spiral)
  end)
end)
