-- Times reading and writing model files, beside Lua's reading of the same bytes.
-- Usage: lua5.4 bench/files.lua [PATTERN [SEGMENTS]]   runs the jobs whose names match
local rast = require "rast"
local timing = require "bench.timing"

local pattern, segments, stem = arg[1] or "", tonumber(arg[2]) or 1200, os.tmpname()

local full = rast.mesh.torus(1, 0.4, segments):transform(rast.mat4.euler(1, 2, 3)):triangulate()
local bare = rast.mesh { positions = full:get "positions", triangles = full:get "triangles" }

local function report(name, mesh, extension, options)
  if not name:find(pattern) then return end
  local path = stem .. "." .. extension
  local save = timing.least(function() mesh:save(path, options) end)
  local load = timing.least(function() return rast.mesh.load(path) end)
  local size
  local floor = timing.least(function()
    local file = assert(io.open(path, "rb"))
    size = file:seek "end"
    assert(file:seek "set" and file:read(size))
    return file
  end)
  os.remove(path)
  local rate = ("reading %.0f MB; %.2f GB/s"):format(size / 1e6, size / load / 1e9)
  timing.report("load " .. name, load, rate, floor)
  timing.report("save " .. name, save)
end

print(("%d triangles, %d threads"):format(full.triangle_count, rast.threads()))
report("OBJ", bare, "obj")
report("OBJ, UVs and normals", full, "obj")
report("binary STL", bare, "stl")
report("text STL", bare, "stl", { text = true })
report("binary PLY", bare, "ply")
report("binary PLY, UVs, normals", full, "ply")
report("text PLY", bare, "ply", { text = true })
os.remove(stem)
