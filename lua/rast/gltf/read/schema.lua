-- The parts of glTF that rast reads. A file's JSON passes through here once, so the rest of the
-- loader sees right types, defaults in place of gaps, and objects in place of their indices.
local checks = require "rast.gltf.read.checks"
local terms = require "rast.gltf.terms"

local object, list, reference = checks.object, checks.list, checks.reference
local required, default, implied = checks.required, checks.default, checks.implied
local number, text, one_of, integer = checks.number, checks.string, checks.one_of, checks.integer

local MAX_OBJECTS = 1 << 21
local EMPTY = {}

local function numbers(...) return default(list(number, select("#", ...)), { ... }) end
local function many(check) return default(list(check), EMPTY) end
local function extensions(fields) return implied(object(fields)) end

local offset, count = default(integer(0), 0), required(integer(0, 0x7FFFFFFF))
local accessor, node, view = reference "accessors", reference "nodes", reference "bufferViews"
local attributes = checks.dictionary(accessor)
local wrap = default(one_of(10497, 33071, 33648), terms.WRAPS["repeat"])

local texture_info = object {
  index = required(reference "textures"),
  texCoord = default(integer(0), 0),
  scale = default(number, 1),
  strength = default(number, 1),
  extensions = extensions {
    KHR_texture_transform = object {
      offset = numbers(0, 0),
      rotation = default(number, 0),
      scale = numbers(1, 1),
      texCoord = integer(0),
    },
  },
}

local COLLECTIONS = {}

COLLECTIONS.buffers = object { uri = text, byteLength = required(integer(0)) }

COLLECTIONS.bufferViews = object {
  buffer = required(reference "buffers"),
  byteOffset = offset,
  byteLength = required(integer(0)),
  byteStride = integer(0, 252),
}

COLLECTIONS.accessors = object {
  bufferView = view,
  byteOffset = offset,
  componentType = required(one_of(5120, 5121, 5122, 5123, 5125, 5126)),
  normalized = checks.boolean,
  count = count,
  type = required(one_of("SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4")),
  sparse = object {
    count = count,
    indices = required(object {
      bufferView = required(view),
      byteOffset = offset,
      componentType = required(one_of(terms.UINT8, terms.UINT16, terms.UINT32)),
    }),
    values = required(object { bufferView = required(view), byteOffset = offset }),
  },
}

COLLECTIONS.images = object { uri = text, bufferView = view }
COLLECTIONS.samplers = object { magFilter = number, minFilter = number, wrapS = wrap, wrapT = wrap }
COLLECTIONS.textures = object { source = reference "images", sampler = reference "samplers" }

COLLECTIONS.materials = object {
  name = text,
  pbrMetallicRoughness = implied(object {
    baseColorFactor = numbers(1, 1, 1, 1),
    baseColorTexture = texture_info,
    metallicFactor = default(number, 1),
    roughnessFactor = default(number, 1),
    metallicRoughnessTexture = texture_info,
  }),
  normalTexture = texture_info,
  occlusionTexture = texture_info,
  emissiveTexture = texture_info,
  emissiveFactor = numbers(0, 0, 0),
  alphaMode = default(one_of("OPAQUE", "MASK", "BLEND"), "OPAQUE"),
  alphaCutoff = default(number, 0.5),
  doubleSided = checks.boolean,
  extras = checks.anything,
  extensions = extensions {
    KHR_materials_unlit = object {},
    KHR_materials_emissive_strength = implied(object { emissiveStrength = default(number, 1) }),
  },
}

COLLECTIONS.meshes = object {
  name = text,
  weights = list(number),
  primitives = many(object {
    attributes = required(attributes),
    indices = accessor,
    material = reference "materials",
    mode = default(integer(0, 6), 4),
    targets = many(attributes),
  }),
}

COLLECTIONS.skins = object { joints = required(list(node)), inverseBindMatrices = accessor }

COLLECTIONS.cameras = object {
  name = text,
  type = required(one_of("perspective", "orthographic")),
  perspective = object { yfov = required(number), znear = number, zfar = number },
  orthographic = object { ymag = required(number), znear = number, zfar = number },
}

COLLECTIONS.lights = object {
  name = text,
  type = required(one_of("directional", "point", "spot")),
  color = numbers(1, 1, 1),
  intensity = default(number, 1),
  range = number,
  spot = implied(object {
    innerConeAngle = default(number, 0),
    outerConeAngle = default(number, math.pi / 4),
  }),
}

COLLECTIONS.nodes = object {
  name = text,
  children = many(node),
  matrix = list(number, 16),
  translation = list(number, 3),
  rotation = list(number, 4),
  scale = list(number, 3),
  mesh = reference "meshes",
  weights = list(number),
  skin = reference "skins",
  camera = reference "cameras",
  extensions = extensions { KHR_lights_punctual = implied(object { light = reference "lights" }) },
}

COLLECTIONS.scenes = object { name = text, nodes = many(node) }

COLLECTIONS.animations = object {
  name = text,
  channels = many(object {
    sampler = required(integer(0)),
    target = required(object { node = node, path = required(text) }),
  }),
  samplers = many(object {
    input = required(accessor),
    output = required(accessor),
    interpolation = default(one_of("LINEAR", "STEP", "CUBICSPLINE"), "LINEAR"),
  }),
}

local check_header = object {
  asset = required(object { version = required(text), minVersion = text, generator = text }),
  extensionsRequired = many(text),
  extensionsUsed = many(text),
  extensions = extensions {
    KHR_lights_punctual = implied(object { lights = checks.anything }),
  },
}

local body_fields = { scene = reference "scenes" }
for name, check in pairs(COLLECTIONS) do
  body_fields[name] = list(check)
end
local check_body = object(body_fields)

local schema = {}

---What glTF draws a primitive in when it names no material.
schema.DEFAULT_MATERIAL = COLLECTIONS.materials({}, { trail = {} } --[[@as any]])

---The version and the extensions, which decide whether the rest can be understood.
---@param document rast.gltf.Document
---@param json any
---@return table
function schema.header(document, json)
  return check_header(json, { document = document, trail = {}, lists = {} })
end

---A list for each collection, whose objects each have a `place` for messages, and `scene`.
---@param document rast.gltf.Document
---@param json table
---@return table
function schema.body(document, json)
  json.lights = document.header.extensions.KHR_lights_punctual.lights
  local lists = {}
  for name in pairs(COLLECTIONS) do
    local length = type(json[name]) == "table" and #json[name] or 0
    if length > MAX_OBJECTS then document:fail(name, "more than %d of them", MAX_OBJECTS) end
    lists[name] = {}
    for i = 1, length do
      lists[name][i] = { place = ("%s[%d]"):format(name, i - 1) }
    end
  end
  return check_body(json, { document = document, trail = {}, lists = lists }, lists)
end

return schema
