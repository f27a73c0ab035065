-- Asks for more than each limit allows, and prints each refusal that is not as expected.
-- With a second argument it prints the seconds of CPU that each took.
local cjson, rast = require "cjson", require "rast"

local function file(name, bytes)
  local path = arg[1] .. "/" .. name
  assert(io.open(path, "wb")):write(bytes):close()
  return path
end

local function refused(expected, fn, ...)
  local started = os.clock()
  local done, message = pcall(fn, ...)
  local seconds = os.clock() - started
  local line = debug.getinfo(2).currentline
  if done or not message:find(expected) then print(("line %d: %s"):format(line, message)) end
  if arg[2] then print(("line %d\t%.3f"):format(line, seconds)) end
end

local box, dot = rast.mesh.box(), rast.texture { width = 1, height = 1 }
local small = rast.framebuffer(8, 8)

refused("16384", rast.framebuffer, 16385, 1)
refused("not enough memory", rast.framebuffer, 16384, 16384, { format = "float" })
refused(
  "supersample",
  function() rast.framebuffer(16384, 1, { supersample = 8 }):render(rast.node { mesh = box }) end
)
refused("16384", rast.texture, { width = 1, height = 16385 })
refused("16384", dot.resize, dot, 16385, 1)
refused("4096", dot.blur, dot, 4097)
refused("8192", rast.shadow.map, { size = 8193 })
refused("4096", rast.mesh.sphere, 1, 4097)
refused("%d", rast.mesh.plane, 1, 100000)
refused("%d", rast.mesh.parametric, rast.vec2, 6000, 6000)
refused("67108864", box.subdivide, box, { levels = 12 })
refused("16777216", box.remesh, box, { edge_length = 1e-4 })
refused("resolution", function() rast.sdf.sphere(1):mesh { resolution = 100000 } end)
refused("triangles", function()
  local ring, list = rast.mesh.torus(1, 0.4, 200), {}
  for i = 1, 10000 do
    list[i] = ring
  end
  rast.mesh.merge(list)
end)

-- Pictures that claim a size, just past the limit and just within it.
local function pictures(side)
  local function chunk(kind, data) return (">I4"):pack(#data) .. kind .. data .. "\0\0\0\0" end
  dot:save(arg[1] .. "/dot.jpg")
  local jpeg = assert(io.open(arg[1] .. "/dot.jpg", "rb")):read "a"
  return {
    png = "\x89PNG\r\n\x1A\n"
      .. chunk("IHDR", (">I4I4BBBBB"):pack(side, side, 8, 6, 0, 0, 0))
      .. chunk("IDAT", "\x78\x01\x03\0\0\0\0\1")
      .. chunk("IEND", ""),
    jpg = jpeg:gsub(
      "(\xFF\xC0...)....",
      function(head) return head .. (">I2I2"):pack(side, side) end
    ),
    bmp = "BM" .. ("<I4I4I4I4i4i4I2I2"):pack(54, 0, 54, 40, side, side, 1, 24) .. ("\0"):rep(30),
    tga = ("<BBBc5I2I2I2I2BB"):pack(0, 0, 10, "", 0, 0, side, side, 32, 8) .. "\255abcd",
    hdr = ("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\nabcd"):format(side, side),
  }
end
for _, side in ipairs { 16385, 10000 } do
  for format, bytes in pairs(pictures(side)) do
    refused("claim." .. format, rast.texture.load, file("claim." .. format, bytes))
  end
end

local scan = pictures(1).jpg:match "(\xFF\xDA.*)\xFF\xD9"
local scans = pictures(1).jpg:sub(1, -3) .. scan:rep(100) .. "\xFF\xD9"
refused("too many scans", rast.texture.load, file("scans.jpg", scans))

-- Models that claim a count.
local function ply(encoding, vertices, faces, body)
  local header = "ply\nformat %s 1.0\nelement vertex %d\nproperty float x\nproperty float y\n"
    .. "property float z\nelement face %d\nproperty list uint int vertex_indices\nend_header\n"
  return file("claim.ply", header:format(encoding, vertices, faces) .. body)
end
for _, count in ipairs { 200000000, 0xFFFFFFFF } do
  refused("claim.stl", rast.load, file("claim.stl", ("<c80I4c50"):pack("", count, "")))
  for _, encoding in ipairs { "ascii", "binary_little_endian" } do
    refused("claim.ply", rast.load, ply(encoding, count, 0, "0 0 0\n"))
    refused("claim.ply", rast.load, ply(encoding, 0, count, "3 0 0 0\n"))
  end
  refused("claim.ply", rast.load, ply("ascii", 0, 1, count .. " 0 0 0\n"))
  refused("claim.ply", rast.load, ply("binary_little_endian", 0, 1, ("<I4"):pack(count)))
  refused("claim.obj:2", rast.load, file("claim.obj", "v 0 0 0\nf 1 1 " .. count))
end

local function gltf(nodes, count)
  local document = {
    asset = { version = "2.0" },
    scenes = { { nodes = { 0 } } },
    nodes = nodes,
    meshes = { { primitives = { { attributes = { POSITION = 0 } } } } },
    accessors = { { componentType = 5126, type = "VEC3", count = count or 3 } },
  }
  return file("claim.gltf", cjson.encode(document))
end

local function chain(length, width)
  local nodes = { [length] = { mesh = 0 } }
  for i = 1, length - 1 do
    nodes[i] = { children = { i, width > 1 and i or nil } }
  end
  return nodes
end

refused("claim.gltf.*expands", rast.load, gltf({ { mesh = 0 } }, 300000000))
refused("claim.gltf: nodes", rast.load, gltf(chain(5000, 1)))
refused("claim.gltf: nodes", rast.load, gltf(chain(60, 2)))
refused("claim.gltf: nodes", rast.load, gltf { { children = { 1 } }, { children = { 0 } } })
refused("claim.gltf.*nested", rast.load, file("claim.gltf", ('{"a":'):rep(100000)))

-- Shaders without an end.
local function deeper(x) return deeper(x + 1) + 1 end
local function wider(x, n)
  return n == 0 and math.sin(x) or wider(x + 1, n - 1) * wider(x * 2, n - 1)
end

for _, shader in ipairs {
  function(f) return deeper(f.uv.x) end,
  function(f) return wider(f.uv.x, 40) end,
  function()
    while true do
    end
  end,
  function(f)
    local x = f.uv.x
    while x >= 0 do
      x = x + 1
    end
    return x
  end,
  function(f)
    local x = f.uv.x
    for _ = 1, 1e15 do
      x = math.sin(x)
    end
    return x
  end,
} do
  refused("refusals.lua:%d+", small.apply, small, shader)
end
print "done"
