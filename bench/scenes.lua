-- Times vector arithmetic and the scene graph, beside the same work on plain Lua tables.
-- Usage: lua5.4 bench/scenes.lua
local rast = require "rast"
local timing = require "bench.timing"

---Prints the least time that one of `count` steps took, over a few runs of `job`.
local function report(name, count, job)
  timing.report(name, timing.least(function() job(count) end) / count)
end

local Plain = {}
function Plain.__add(a, b)
  return setmetatable({ x = a.x + b.x, y = a.y + b.y, z = a.z + b.z }, Plain)
end

for _, case in ipairs {
  { "vec3 + vec3", rast.vec3(1, 2, 3) },
  { "  the same with tables", setmetatable({ x = 1, y = 2, z = 3 }, Plain) },
} do
  report(case[1], 200000, function(count)
    local sum, v = case[2], case[2]
    for _ = 1, count do
      sum = sum + v
    end
  end)
end

report("mat4 * mat4", 100000, function(count)
  local product, turn = rast.mat4(), rast.mat4.euler(1, 2, 3)
  for _ = 1, count do
    product = product * turn
  end
end)

local box, frame = rast.mesh.box(1), rast.framebuffer(16, 16, { samples = 1 })
local looking_away =
  rast.camera.perspective { target = { 0, 1, 0 }, position = { 0, 0.9, 0 }, near = 1, far = 2 }

for _, size in ipairs { 4900, 50000 } do
  local scene, nodes = rast.scene(), {}
  local function each(name, job) report(("%s, a node of %d"):format(name, size), size, job) end
  each("add", function()
    scene = rast.scene()
    for i = 1, size do
      nodes[i] = scene:add { mesh = box, position = { i % 70, 0, i // 70 } }
    end
  end)
  each("assign a rotation", function()
    for i, node in ipairs(nodes) do
      node.rotation = { i, 2 * i, 0 }
    end
  end)
  local tables = table.move(nodes, 1, size, 1, {})
  each("  the same with tables", function()
    for i in ipairs(nodes) do
      tables[i] = { i, 2 * i, 0 }
    end
  end)
  each("render, out of view", function() frame:render(scene, looking_away) end)
  each("bounds", function() scene:bounds() end)
  each("clone", function() scene:clone() end)
end

local ball = rast.mesh.sphere(1, 1000)
local turned = rast.node { mesh = ball, rotation = { 1, 2, 3 } }
report("bounds of a turned mesh, a vertex", ball.vertex_count, function() turned:bounds() end)
