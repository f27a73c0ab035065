-- Small glTF files, written by hand rather than by the code under test.
local cjson = require "cjson"
local rast = require "rast"

local Asset = {}
Asset.__index = Asset

local COMPONENTS = { b = 5120, B = 5121, h = 5122, H = 5123, I = 5125, f = 5126 }
local TYPES = { "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4" }

Asset.TRIANGLE = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }

function Asset.new()
  return setmetatable({ json = { asset = { version = "2.0" } }, bytes = "" }, Asset)
end

---Each of these returns the new object's index, and the object.
function Asset:add(collection, object)
  self.json[collection] = self.json[collection] or {}
  table.insert(self.json[collection], object)
  return #self.json[collection] - 1, object
end

function Asset:view(bytes, stride)
  local view = { buffer = 0, byteOffset = #self.bytes, byteLength = #bytes, byteStride = stride }
  self.bytes = self.bytes .. bytes .. ("\0"):rep(-#bytes % 4)
  return self:add("bufferViews", view)
end

---@param letter? string the components' format for string.pack; floats by default
function Asset:accessor(width, numbers, letter, normalized)
  letter = letter or "f"
  return self:add("accessors", {
    bufferView = self:view(string.pack("<" .. letter:rep(#numbers), table.unpack(numbers))),
    componentType = COMPONENTS[letter],
    type = TYPES[width],
    count = #numbers // width,
    normalized = normalized,
  })
end

---A node with a mesh of one primitive, by default a triangle.
function Asset:shape(primitive, node)
  primitive, node = primitive or {}, node or {}
  primitive.attributes = primitive.attributes or {}
  primitive.attributes.POSITION = primitive.attributes.POSITION or self:accessor(3, Asset.TRIANGLE)
  node.mesh = self:add("meshes", { primitives = { primitive } })
  return self:add("nodes", node)
end

---An animation of one channel.
function Asset:animation(name, node, path, times, output, interpolation)
  return self:add("animations", {
    name = name,
    channels = { { sampler = 0, target = { node = node, path = path } } },
    samplers = {
      { input = self:accessor(1, times), output = output, interpolation = interpolation },
    },
  })
end

function Asset:glb()
  self.json.buffers = #self.bytes > 0 and { { byteLength = #self.bytes } } or nil
  local json = cjson.encode(self.json)
  json = json .. (" "):rep(-#json % 4)
  local chunks = string.pack("<I4c4", #json, "JSON")
    .. json
    .. string.pack("<I4c4", #self.bytes, "BIN")
    .. self.bytes
  return string.pack("<c4I4I4", "glTF", 2, 12 + #chunks) .. chunks
end

function Asset:load(sandbox, options)
  local path = sandbox:write("a.glb", self:glb())
  return rast.load(path, options)
end

---Runs Khronos's validator if RAST_GLTF_VALIDATOR names its folder, and raises what it finds.
function Asset.validate(sandbox, ...)
  local validator = os.getenv "RAST_GLTF_VALIDATOR"
  if not validator then return end
  local script = [[
    const [, validator, ...names] = process.argv, { readFileSync } = require("fs");
    const { validateBytes } = require(validator);
    const read = (name) => new Uint8Array(readFileSync(name));
    const externalResourceFunction = async (uri) => read(decodeURIComponent(uri));
    for (const name of names)
      validateBytes(read(name), { externalResourceFunction }).then(({ issues }) => {
        for (const { severity, pointer, message } of issues.messages)
          if (severity == 0) console.log(name, pointer, message);
      });]]
  local status, errors, log = sandbox:run { "node", "-e", script, validator, ... }
  assert(status == 0 and errors == "", errors .. log)
end

return Asset
