-- Times reading and writing model files, beside Lua's reading of the same bytes.
-- Usage: lua5.4 bench/files.lua [PATTERN [SEGMENTS]]   runs the jobs whose names match
local now = require("system").monotime
local rast = require "rast"

local pattern, segments, stem = arg[1] or "", tonumber(arg[2]) or 1200, os.tmpname()

---The shortest of three runs, in seconds. `job` may return something to close.
local function best_time(job)
  local best = math.huge
  for _ = 1, 3 do
    local start = now()
    local result <close> = job() -- luacheck: ignore 211
    best = math.min(best, now() - start)
  end
  return best
end

local full = rast.mesh.torus(1, 0.4, segments):transform(rast.mat4.euler(1, 2, 3)):triangulate()
local bare = rast.mesh { positions = full:get "positions", triangles = full:get "triangles" }

local function report(name, mesh, extension, options)
  if not name:find(pattern) then return end
  local path = stem .. "." .. extension
  local save = best_time(function() mesh:save(path, options) end)
  local load = best_time(function() return rast.mesh.load(path) end)
  local size
  local floor = best_time(function()
    local file = assert(io.open(path, "rb"))
    size = file:seek "end"
    assert(file:seek "set" and file:read(size))
    return file
  end)
  os.remove(path)
  local form = "%-24s %4.0f MB   load %6.1f ms, %4.2f GB/s (bytes alone %4.1f ms)   save %6.1f ms"
  print(form:format(name, size / 1e6, load * 1e3, size / load / 1e9, floor * 1e3, save * 1e3))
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
