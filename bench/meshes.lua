-- Times making and changing meshes.
-- Usage: lua5.4 bench/meshes.lua [PATTERN [SEGMENTS]]   runs the jobs whose names match
local rast = require "rast"
local shapes = require "bench.render.shapes"
local timing = require "bench.timing"

local pattern, segments = arg[1] or "", tonumber(arg[2]) or 700

local function report(name, job)
  if name:find(pattern) then timing.report(name, timing.least(job)) end
end

local function pack(numbers)
  local pieces = {}
  for i = 1, #numbers, 3 do
    pieces[#pieces + 1] = string.pack("fff", table.unpack(numbers, i, i + 2))
  end
  return table.concat(pieces)
end

local function star(corners) return rast.mesh(shapes.star(corners)) end

local quads, polygon = rast.mesh.torus(1, 0.4, segments), star(100000)
local positions, triangles = quads:get "positions", quads:get "triangles"
local packed, mesh = pack(positions), rast.mesh { positions = positions, triangles = triangles }
local turn = rast.mat4.euler(1, 2, 3)

print(("%d triangles, %d threads"):format(mesh.triangle_count, rast.threads()))
report("set positions, packed", function() mesh:set("positions", packed) end)
mesh:get "normals"
report("set, with normals following", function() mesh:set("positions", packed) end)
report("normals by area", function() mesh:with_normals():close() end)
report("normals by angle", function() mesh:with_normals({ weight = "angle" }):close() end)
report("normals, all creased", function() mesh:with_normals({ crease = 0 }):close() end)
report("transform", function() quads:transform(turn):close() end)
report("triangulate quads", function() quads:triangulate():close() end)
report("triangulate a 100,000-gon", function() polygon:triangulate():close() end)
report("weld", function() mesh:weld():close() end)
report("weld within a distance", function() mesh:weld(1e-5):close() end)
report("merge two", function() rast.mesh.merge({ mesh, mesh }):close() end)
report("volume", function() mesh:volume() end)
report("torus", function() rast.mesh.torus(1, 0.4, segments):close() end)
report("sphere of 64 segments", function() rast.mesh.sphere():close() end)
