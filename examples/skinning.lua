-- A skinned tentacle at six moments of its animation. The script first writes it as glTF: a cone, a
-- chain of joints, and for each joint the keys of a sway.
local cjson, rast = require "cjson", require "rast"

local JOINTS, RINGS, SIDES, KEYS, BONE = 8, 64, 24, 16, 0.4
local VERTICES, Y, Z = (RINGS + 1) * SIDES, rast.vec3(0, 1, 0), rast.vec3(0, 0, 1)
local gltf = { asset = { version = "2.0" }, accessors = {}, bufferViews = {}, nodes = {} }
local bytes = ""

---Stores the rows that `row` gives for 0 to count - 1, and returns their accessor.
local function accessor(type, format, count, row)
  local rows, index = {}, #gltf.accessors
  for i = 0, count - 1 do
    rows[i + 1] = string.pack("<" .. format, row(i))
  end
  local data, component = table.concat(rows), format:find "H" and 5123 or 5126
  gltf.bufferViews[index + 1] = { buffer = 0, byteOffset = #bytes, byteLength = #data }
  gltf.accessors[index + 1] =
    { bufferView = index, type = type, componentType = component, count = count }
  bytes = bytes .. data
  return index
end

-- The vertices wind up a spiral, and each follows the two joints nearest to it.
local function along(i) return i / VERTICES end
local function around(i) return rast.quat.rotate(2 * math.pi * i / SIDES, Y) * Z end
local function joint_of(i)
  local place = rast.clamp(along(i) * JOINTS - 0.5, 0, JOINTS - 1.001)
  return math.modf(place)
end
local function attribute(type, format, row) return accessor(type, format, VERTICES, row) end

local attributes = {
  POSITION = attribute("VEC3", "fff", function(i)
    local radius = 0.3 * (1 - along(i)) ^ 0.7
    return (radius * around(i) + along(i) * JOINTS * BONE * Y):unpack()
  end),
  NORMAL = attribute("VEC3", "fff", function(i) return around(i):unpack() end),
  COLOR_0 = attribute(
    "VEC3",
    "fff",
    function(i) return 0.8, 0.1 + 0.5 * math.sin(40 * along(i)) ^ 8, 0.08 end
  ),
  JOINTS_0 = attribute("VEC4", "HHHH", function(i) return joint_of(i), joint_of(i) + 1, 0, 0 end),
  WEIGHTS_0 = attribute("VEC4", "ffff", function(i)
    local _, share = joint_of(i)
    return 1 - share, share, 0, 0
  end),
}
local indices = accessor(
  "SCALAR",
  "H",
  2 * (RINGS * SIDES),
  function(i) return i // 2 + (1 - i % 2) * SIDES end
)
gltf.materials = { { pbrMetallicRoughness = { metallicFactor = 0, roughnessFactor = 0.35 } } }
gltf.meshes =
  { { primitives = { { attributes = attributes, indices = indices, mode = 5, material = 0 } } } }

local joints, sway = {}, { name = "sway", channels = {}, samplers = {} }
local times = accessor("SCALAR", "f", KEYS + 1, function(key) return key / KEYS end)
for j = 0, JOINTS - 1 do
  joints[j + 1] = j
  gltf.nodes[j + 1] =
    { translation = { 0, j > 0 and BONE or 0, 0 }, children = j < JOINTS - 1 and { j + 1 } or nil }
  local turns = accessor("VEC4", "ffff", KEYS + 1, function(key)
    local angle = 0.1 * j * math.sin(2 * math.pi * key / KEYS - 0.8 * j)
    return rast.quat.rotate(angle, { 0, 0, 1 }):unpack()
  end)
  sway.samplers[j + 1] = { input = times, output = turns }
  sway.channels[j + 1] = { sampler = j, target = { node = j, path = "rotation" } }
end
local binds = accessor(
  "MAT4",
  ("f"):rep(16),
  JOINTS,
  function(j) return rast.mat4.translate({ 0, -j * BONE, 0 }):transpose():unpack() end
)
gltf.skins, gltf.animations = { { joints = joints, inverseBindMatrices = binds } }, { sway }
gltf.nodes[JOINTS + 1] = { mesh = 0, skin = 0 }
local escaped = bytes:gsub(".", function(byte) return ("%%%02X"):format(byte:byte()) end)
gltf.buffers = { { byteLength = #bytes, uri = "data:application/gltf-buffer," .. escaped } }

local stem = os.tmpname()
assert(assert(io.open(stem .. ".gltf", "w")):write(cjson.encode(gltf))):close()
local tentacle = rast.load(stem .. ".gltf")
os.remove(stem .. ".gltf")
os.remove(stem)

local scene = rast.scene()
scene:add { mesh = rast.mesh.box { 9, 0.1, 1.6 }, material = rast.material { color = "#586070" } }
for i = 0, 5 do
  scene:add(tentacle:clone()):pose("sway", i / 6).position = { 1.4 * (i - 2.5), 0, 0 }
end
local camera =
  rast.camera.perspective { position = { 0, 4, 13 }, target = { 0, 1.4, 0 }, fov = 0.42 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "skinning.png")
