-- Time and memory at a usual size and far above it. Each job has its own process, for its peak.
-- Usage: lua5.4 bench/scale.lua [PATTERN]   runs the jobs whose "name size" matches
local rast = require "rast"
local shapes = require "bench.render.shapes"
local timing = require "bench.timing"

local function step(name, job)
  local computed, result = os.clock(), nil
  local seconds = timing.once(function() result = job() end)
  timing.report("  " .. name, seconds, ("%.3f s of CPU"):format(os.clock() - computed))
  return result
end

local function draw_twice(frame, scene)
  for _, name in ipairs { "first picture", "next picture" } do
    step(name, function() frame:render(scene) end)
  end
end

local function with_sun(item)
  local scene = rast.scene()
  scene:add(item)
  scene:add(rast.light.directional { direction = { -1, -2, -1 }, shadow = true })
  return scene
end

local function round_trip(node, formats)
  local stem = os.tmpname()
  for format in formats:gmatch "%S+" do
    local path = stem .. "." .. format
    step("save " .. format, function() node:save(path) end)
    step("load " .. format, function() rast.load(path) end)
    os.remove(path)
    collectgarbage()
  end
  os.remove(stem)
end

local function sheet(triangles)
  local side = math.ceil(math.sqrt(triangles / 2))
  return rast.mesh.parametric(
    function(u, v) return rast.vec3(u, 0.05 * math.sin(20 * u) * math.sin(20 * v), -v) end,
    side
  )
end

local function triangles(count)
  local node = rast.node { mesh = step("make", function() return sheet(count) end) }
  local frame = rast.framebuffer(1920, 1080)
  draw_twice(frame, node)
  step("with a shadow", function() frame:render(with_sun(node)) end)
end

local function files(count) round_trip(rast.node { mesh = sheet(count) }, "ply glb stl obj") end

local function geometry(count)
  local mesh = sheet(count)
  step("weld", function() mesh:weld(1e-7):close() end)
  step("subdivide", function() mesh:subdivide():close() end)
  step("simplify", function() mesh:simplify({ ratio = 0.1 }):close() end)
end

local function pixels(width)
  local scene = with_sun { mesh = rast.mesh.torus(1, 0.3) }
  local frame, path = rast.framebuffer(width, width * 9 // 16), os.tmpname()
  draw_twice(frame, scene)
  step("save png", function() frame:save(path .. ".png") end)
  os.remove(path .. ".png")
  os.remove(path)
end

local function nodes(count, nested)
  local box, root = rast.mesh.box(0.5), rast.node()
  step("add", function()
    local parent = root
    for i = 1, count do
      local position = nested and { 1, 0, 0 } or { i % 100, i // 100 % 100, i // 10000 }
      local node = parent:add { mesh = box, position = position }
      parent = nested and node or root
    end
  end)
  draw_twice(rast.framebuffer(1920, 1080), root)
  step("clone", function() root:clone() end)
  step("bounds", function() root:bounds() end)
  round_trip(root, nested and "obj" or "glb obj")
end

local function corners(count)
  local star = rast.mesh(shapes.star(count))
  draw_twice(rast.framebuffer(1920, 1080), rast.node { mesh = star })
  step("subdivide", function() star:subdivide():with_normals { crease = 1 } end)
  step("simplify", function() star:simplify { ratio = 0.5 } end)
  round_trip(rast.node { mesh = star }, "obj ply")
end

local JOBS = {
  { "triangles", triangles, 1000000, 10000000, 50000000 },
  { "files", files, 1000000, 10000000 },
  { "geometry", geometry, 500000, 5000000 },
  { "pixels", pixels, 1920, 7680, 15360 },
  { "nodes", nodes, 10000, 100000 },
  { "depth", function(count) nodes(count, true) end, 10000, 100000 },
  { "corners", corners, 10000, 100000 },
}

local function peak_megabytes()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmHWM:%s*(%d+)" // 1024
end

for number, job in ipairs(JOBS) do
  for i = 3, #job do
    local label = job[1] .. " " .. job[i]
    if arg[2] == number .. "." .. i then
      job[2](job[i])
      print(("  peak memory %14d MiB"):format(peak_megabytes()))
    elseif not arg[2] and label:find(arg[1] or "") then
      print(label)
      io.stdout:flush()
      os.execute(("%s %s - %d.%d"):format(arg[-1], arg[0], number, i))
    end
  end
end
