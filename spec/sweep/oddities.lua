-- Values that a function may not expect, each as { name, a function that makes it }.
local rast, samples = require "rast", require "spec.sweep.samples"

local NAN, oddities = 0 / 0, {}

local function add(name, make) table.insert(oddities, { name, make }) end
local function constant(name, value)
  add(name, function() return value end)
end

constant("nil", nil)
for _, value in ipairs { true, false, "", "1", "a\0b", "%s%" } do
  constant(("%q"):format(value), value)
end
for _, value in ipairs { 0, -1, 0.5, 1 << 31, math.maxinteger, math.mininteger } do
  constant(tostring(value), value)
end
for _, value in ipairs { NAN, math.huge, -math.huge, 1e-40, 1e-320, 1e19, 3e38, -1e300 } do
  constant(tostring(value), value)
end
for _, value in ipairs { 0, NAN, 1e-40, 1e38, -1e300 } do
  add("a vector of " .. value, function() return { value, value, value } end)
  add("a mat4 of " .. value, function() return rast.mat4.scale(value) end)
  add("a mat3 of " .. value, function() return rast.mat3.scale(value) end)
end
add("a zero quat", function() return rast.quat(0, 0, 0, 0) end)

local function refuse() error("the caller's own error", 0) end

add("an empty table", function() return {} end)
add("a table inside itself", function()
  local loop = {}
  loop[1], loop[2], loop[3] = loop, loop, loop
  return loop
end)
add(
  "a table that raises",
  function() return setmetatable({}, { __index = refuse, __len = refuse, __pairs = refuse }) end
)
add(
  "a table that closes things",
  function() return setmetatable({}, { __index = samples.ruin }) end
)
constant("a function that raises", refuse)
constant("a function that returns nothing", function() end)
constant("a function that returns NaN", function() return rast.vec3(NAN) end)
constant("a function that yields", function() return coroutine.yield() end)
constant("a function that closes things", function()
  local frame = samples.frame()
  samples.ruin()
  return frame
end)
constant("another library's userdata", io.stdout)

for _, kind in ipairs(samples.KINDS) do
  add("a " .. kind, samples[kind])
  local example = samples[kind]()
  if example.close then
    example:close()
    constant("a closed " .. kind, example)
  end
end

local CORNERS = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }
local SOLID = { 1, 3, 2, 1, 2, 4, 2, 3, 4, 3, 1, 4 }

local function solid(size)
  return rast.mesh({ positions = CORNERS, triangles = SOLID }):transform(rast.mat4.scale(size))
end

add("an empty mesh", function() return rast.mesh { positions = {}, triangles = {} } end)
add("points", function() return rast.mesh { positions = CORNERS } end)
add("lines", function() return rast.mesh { positions = CORNERS, lines = { 1, 2, 3, 3 } } end)
add("a tangled mesh", function()
  local faces = { { 1, 1, 1 }, { 1, 2, 3 }, { 1, 2, 3 }, { 1, 2, 4, 1, 2, 3 } }
  return rast.mesh { positions = CORNERS, faces = faces }
end)
for _, size in ipairs { 0, 1e-40, 1e38 } do
  add("a mesh of size " .. size, function() return solid(size) end)
end
add("a texture of NaN", function()
  local pixels = string.pack("ffff", NAN, math.huge, -3e38, NAN)
  return rast.texture { width = 1, height = 1, format = "float", pixels = pixels }
end)
add("a node with a closed mesh", function()
  local mesh <close> = rast.mesh.box()
  return rast.node { mesh = mesh }
end)
add("a node beyond all numbers", function()
  local far = { mesh = solid(1), scale = 1e200, position = { 1e300, 0, 0 } }
  return rast.node(far):add(far).parent
end)
add("the first object", function() return samples.made[1] end)

return oddities
