-- Prints a hash of each feature's result. Given a folder, it writes the pictures' pixels there.
local core, features = require "rast.core", require "spec.support.features"

local function hash(bytes)
  local sum, padded = #bytes, bytes .. "\0\0\0"
  for at = 1, #bytes, 4 do
    sum = (sum ~ string.unpack("<I4", padded, at)) * 0x9E3779B97F4A7C15
    sum = sum ~ sum >> 32
  end
  return sum
end

local function packed(numbers)
  local pieces = {}
  for i, number in ipairs(numbers) do
    pieces[i] = string.pack("<d", number)
  end
  return table.concat(pieces)
end

local bytes_of = {}

function bytes_of.string(bytes) return bytes end
function bytes_of.frame(frame)
  return frame.format == "float" and bytes_of.texture(frame:texture()) or frame:pixels()
end

function bytes_of.mesh(mesh)
  return packed(mesh:get "positions") .. packed(mesh:get "normals") .. packed(mesh:get "triangles")
end

function bytes_of.texture(texture)
  local pieces = {}
  for i = 0, texture.width * texture.height - 1 do
    pieces[i + 1] =
      string.pack("<ffff", texture:get(i % texture.width, i // texture.width):unpack())
  end
  return table.concat(pieces)
end

local names = {}
for name in pairs(features) do
  table.insert(names, name)
end
table.sort(names)

for _, name in ipairs(names) do
  local result = features[name]()
  print(("%016x %s"):format(hash(bytes_of[core.type_of(result)](result)), name))
  if arg[1] and result.pixels then
    assert(io.open(arg[1] .. "/" .. name, "wb")):write(result:pixels()):close()
  end
end
