-- rast's vectors, on nodes. Returns the formulas that matrices and textures use too.
local convert = require "rast.shader.convert"
local core = require "rast.core"
local define = require "rast.shader.library.define"
local operators = require "rast.shader.operators"
local ops = require("rast.shader.graph").ops
local values = require "rast.shader.values"

local rast, tuple, is_number, times = core.public, values.tuple, values.is_number, ops.times

local vectors = {}

local function map(v, formula, ...)
  local parts = {}
  for k = 1, #v do
    parts[k] = formula(v[k], ...)
  end
  return tuple(parts, v.type)
end

local function zip(a, b, formula)
  local parts = {}
  for k = 1, #a do
    parts[k] = formula(a[k], b[k])
  end
  return tuple(parts, a.type)
end

local function dot(a, b)
  local sum = 0
  for k = 1, #a do
    sum = sum + times(a[k], b[k])
  end
  return sum
end

local function cross(a, b)
  local function minor(i, j) return times(a[i], b[j]) - times(a[j], b[i]) end
  return #a == 2 and minor(1, 2) or tuple { minor(2, 3), minor(3, 1), minor(1, 2) }
end

local function scale(v, factor) return map(v, times, factor) end
local function add(a, b) return zip(a, b, operators.ARITHMETIC.add) end
local function subtract(a, b) return zip(a, b, operators.ARITHMETIC.sub) end
local function length(v) return ops.sqrt(dot(v, v)) end

-- A zero vector stays zero. Dividing each component would keep an axis exactly 1, but is slower.
local function normalize(v) return scale(v, 1 / ops.max(length(v), 1e-30)) end

vectors.map, vectors.dot, vectors.cross, vectors.scale = map, dot, cross, scale
vectors.add, vectors.subtract, vectors.length, vectors.normalize = add, subtract, length, normalize

---By component, with a number or a list on either side.
function vectors.combine(context, formula, a, b)
  local what = "what is combined with a vector"
  local size = #convert.vector(context, is_number(a) and b or a, what)
  return zip(
    convert.spread(context, a, what, size),
    convert.spread(context, b, what, size),
    formula
  )
end

for size = 2, 4 do
  local name = "vec" .. size
  define.pure(rast[name], function(context, ...)
    local parts, count = {}, select("#", ...)
    for i = 1, count do
      local part = select(i, ...)
      part = is_number(part) and { part }
        or convert.vector(context, part, ("argument #%d of %s, unless a number,"):format(i, name))
      table.move(part, 1, #part, #parts + 1, parts)
    end
    if #parts == 1 then return convert.spread(context, parts[1], name, size) end
    if #parts < size or #parts > size and count > 1 then
      context:fail("%s: expected %d components, got %d", name, size, #parts)
    end
    return tuple(table.move(parts, 1, size, 1, {}))
  end)
end

local function method(name, formula, takes_other)
  define.pure(core.methods.vector[name], function(context, v, other)
    v = convert.vector(context, v, ("the object of ':%s'"):format(name))
    if not takes_other then return formula(v) end
    return formula(
      v,
      convert.vector(context, other, ("the argument of ':%s'"):format(name), #v),
      context
    )
  end)
end

method("length", length)
method("normalize", normalize)
method("abs", function(v) return map(v, ops.abs) end)
method("floor", function(v) return map(v, ops.floor) end)
method("unpack", table.unpack)
method("dot", dot, true)
method(
  "reflect",
  function(v, normal) return subtract(v, scale(normal, 2 * dot(v, normal))) end,
  true
)
method("cross", function(a, b, context)
  if #a == 4 then context:fail "the object of ':cross' must be a vec2 or vec3, got a vec4" end
  return cross(a, b)
end, true)

for _, name in ipairs { "min", "max" } do
  define.pure(
    core.methods.vector[name],
    function(context, a, b) return vectors.combine(context, ops[name], a, b) end
  )
end

define.pure(rast.barycentric, function(context, p, ...)
  p = convert.vector(context, p, "the point")
  local corners = { p, ... }
  for i = 1, 4 do
    local corner = convert.vector(context, corners[i], "each corner", math.min(#p, 3))
    corners[i] = tuple { corner[1], corner[2], corner[3] or 0 }
  end
  local ap, ab, ac =
    subtract(corners[1], corners[2]),
    subtract(corners[3], corners[2]),
    subtract(corners[4], corners[2])
  local normal = cross(ab, ac)
  local whole = dot(normal, normal)
  local v, w = dot(cross(ap, ac), normal) / whole, dot(cross(ab, ap), normal) / whole
  return tuple { 1 - v - w, v, w }
end)

local PLACES = { x = 1, y = 2, z = 3, w = 4, r = 1, g = 2, b = 3, a = 4 }

---The components that `letters` names, or nil.
function vectors.swizzle(v, letters)
  if #letters == 1 then return v[PLACES[letters]] end
  if #letters < 2 or #letters > 4 then return nil end
  local parts = {}
  for k = 1, #letters do
    parts[k] = v[PLACES[letters:sub(k, k)]]
    if not parts[k] then return nil end
  end
  return tuple(parts)
end

return vectors
