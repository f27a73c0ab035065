-- Presses Ctrl-C early in each long operation, and prints the seconds of CPU that it then went on.
local host, rast = require "spec.support.host", require "rast"

local DELAY = 0.02

local function ring(segments) return rast.mesh.torus(1, 0.4, segments) end
local function noise(side)
  return rast.texture { width = side, height = side, pixels = ("rast is "):rep(side * side // 2) }
end

local function endless(p)
  local x = p.x
  for i = 1, 20000 + x do
    x = math.sin(x + i)
  end
  return x
end

local function under(shadow, mesh)
  local scene, frame = rast.scene(), rast.framebuffer(4000, 4000)
  scene:add { mesh = rast.mesh.plane(8), position = { 0, -1, 0 } }
  scene:add { mesh = mesh }
  scene:add(rast.light.point { position = { 1, 4, 1 }, radius = 1, shadow = shadow })
  return frame.render, frame, scene
end

local function method(object, name, ...) return object[name], object, ... end

local function row(length, value)
  local list = {}
  for i = 1, length do
    list[i] = value or math.random()
  end
  return list
end

-- Each prepares a call that takes many seconds.
local JOBS = {
  render = function()
    return method(
      rast.framebuffer(4000, 4000, { supersample = 8 }),
      "render",
      rast.node { mesh = ring() }
    )
  end,
  ["render layers"] = function()
    local draws = row(100000, { mesh = rast.mesh.box(3), blend = "add", depth = false })
    return method(rast.framebuffer(128, 128), "draw", draws)
  end,
  ["area shadow"] = function() return under(rast.shadow.area { samples = 4096 }, ring()) end,
  apply = function()
    return method(rast.framebuffer(2000, 2000), "apply", function(f) return endless(f.uv) end)
  end,
  shader = function()
    local shader = rast.shader { fragment = function(f) return rast.vec3(endless(f.uv)) end }
    local node = rast.node { mesh = rast.mesh.box(), material = rast.material { shader = shader } }
    return method(rast.framebuffer(2000, 2000), "render", node)
  end,
  isosurface = function() return method(rast.sdf.mandelbulb(), "mesh", { resolution = 1024 }) end,
  subdivide = function() return method(ring(), "subdivide", { levels = 6 }) end,
  simplify = function() return method(ring(2000), "simplify", { ratio = 0.01 }) end,
  remesh = function() return method(ring(), "remesh", { edge_length = 0.003 }) end,
  ["save a mesh"] = function() return method(ring(2000), "save", arg[1] .. "/ring.obj") end,
  ["save a picture"] = function() return method(noise(6000), "save", arg[1] .. "/noise.jpg") end,
  convolve = function() return method(noise(1500), "convolve", row(255, row(255))) end,
  blur = function() return method(noise(4000), "blur", 20) end,
  fft = function() return method(noise(3998), "fft") end,
  polygon = function()
    local face, positions = {}, row(3 * 300000)
    for i = 1, #positions // 3 do
      face[i] = i
    end
    return method(rast.mesh { positions = positions, faces = { face } }, "triangulate")
  end,
}

for name, prepare in pairs(JOBS) do
  if name:find(arg[2] or "") then
    local call = table.pack(prepare())
    local started = os.clock()
    host.interrupt_after(DELAY)
    -- The interpreter raises an error of its own right after rast's.
    local _, message = pcall(function() assert(pcall(table.unpack(call, 1, call.n))) end)
    host.interrupt_after(0)
    print(("%s\t%.3f\t%s"):format(name, os.clock() - started - DELAY, message))
    io.stdout:flush()
    collectgarbage()
  end
end
