-- rast's matrices and quaternions, on nodes. Returns their `*`.
local convert = require "rast.shader.convert"
local core = require "rast.core"
local define = require "rast.shader.library.define"
local operators = require "rast.shader.operators"
local ops = require("rast.shader.graph").ops
local values = require "rast.shader.values"
local vectors = require "rast.shader.library.vectors"

local rast, tuple, times = core.public, values.tuple, ops.times
local dot, cross, scale, add = vectors.dot, vectors.cross, vectors.scale, vectors.add

local SIZES = { mat3 = 3, mat4 = 4 }

local function build(size, entry)
  local parts = {}
  for k = 0, size * size - 1 do
    parts[k + 1] = entry(k // size + 1, k % size + 1)
  end
  return tuple(parts, "mat" .. size)
end

local function at(m, row, column) return m[(row - 1) * SIZES[m.type] + column] end
local function row_of(m, row)
  return table.move(m, (row - 1) * SIZES[m.type] + 1, row * SIZES[m.type], 1, {})
end
local function transpose(m)
  return build(SIZES[m.type], function(r, c) return at(m, c, r) end)
end

-- The first `count` components of m * v. A shorter `v` is padded with zeros.
local function transform(m, v, count)
  local parts = {}
  for row = 1, count do
    parts[row] = dot(v, row_of(m, row))
  end
  return tuple(parts)
end

local function product(a, b)
  local columns = transpose(b)
  return build(SIZES[a.type], function(r, c) return dot(row_of(a, r), row_of(columns, c)) end)
end

local function without(list, place)
  local rest = table.move(list, 1, #list, 1, {})
  table.remove(rest, place)
  return rest
end

-- The determinant of some rows and columns. Sharing in the graph finds the minors that recur.
local function minor(m, rows, columns)
  if #rows == 0 then return 1 end
  local sum = 0
  for k, column in ipairs(columns) do
    local term = times(at(m, rows[1], column), minor(m, without(rows, 1), without(columns, k)))
    sum = k % 2 == 1 and sum + term or sum - term
  end
  return sum
end

local ALL = { mat3 = { 1, 2, 3 }, mat4 = { 1, 2, 3, 4 } }

local function determinant(m) return minor(m, ALL[m.type], ALL[m.type]) end

local function inverse(m)
  local all, reciprocal = ALL[m.type], 1 / determinant(m)
  return build(
    #all,
    function(r, c)
      return times(minor(m, without(all, c), without(all, r)), (-1) ^ (r + c) * reciprocal)
    end
  )
end

-- From the linear part, as a function of row and column, and a translation.
local function affine(size, linear, offset)
  return build(size, function(r, c)
    if r == size then return c == size and 1 or 0 end
    return c == size and (offset and offset[r] or 0) or c < size and linear(r, c)
  end)
end

local function identity(r, c) return r == c and 1 or 0 end

local function check_quat(context, q)
  if values.kind(q) == "tuple" and q.type == "quat" then return q end
  return tuple({ table.unpack(convert.vector(context, q, "a quat", 4)) }, "quat")
end

local function quat_product(a, b)
  local u, v = tuple { a[1], a[2], a[3] }, tuple { b[1], b[2], b[3] }
  local xyz = add(add(scale(v, a[4]), scale(u, b[4])), cross(u, v))
  return tuple({ xyz[1], xyz[2], xyz[3], times(a[4], b[4]) - dot(u, v) }, "quat")
end

local function quat_about(angle, axis)
  local v = scale(vectors.normalize(axis), ops.sin(angle / 2))
  return tuple({ v[1], v[2], v[3], ops.cos(angle / 2) }, "quat")
end

local function quat_euler(angles)
  local x, y = quat_about(angles[1], tuple { 1, 0, 0 }), quat_about(angles[2], tuple { 0, 1, 0 })
  return quat_product(quat_product(x, y), quat_about(angles[3], tuple { 0, 0, 1 }))
end

-- diagonal * I + outer * n nᵀ + skew * [n]×
local function turning(n, diagonal, outer, skew)
  local skews = { { 0, -n[3], n[2] }, { n[3], 0, -n[1] }, { -n[2], n[1], 0 } }
  return function(r, c)
    return times(identity(r, c), diagonal)
      + times(times(n[r], n[c]), outer)
      + times(skews[r][c], skew)
  end
end

local function quat_matrix(q)
  local n, twice = tuple { q[1], q[2], q[3] }, 2 / ops.max(dot(q, q), 1e-30)
  return affine(4, turning(n, 1 - times(twice, dot(n, n)), twice, times(twice, q[4])))
end

local function rotation(size, angle, axis, through)
  local cosine = ops.cos(angle)
  local linear = turning(vectors.normalize(axis), cosine, 1 - cosine, ops.sin(angle))
  local moved = through and transform(affine(size, linear), through, size - 1)
  return affine(size, linear, moved and vectors.subtract(through, moved))
end

local function slerp(from, to, t)
  local a, b = vectors.normalize(from), vectors.normalize(to)
  local cosine = dot(a, b)
  local angle = ops.max(ops.acos(ops.min(ops.abs(cosine), 1)), 1e-6)
  local weight = ops.sin(t * angle)
  weight = ops.select(ops.less(cosine, 0), -weight, weight)
  return vectors.normalize(add(scale(a, ops.sin((1 - t) * angle)), scale(b, weight)))
end

-- A vector, or its components one by one.
local function components(context, size, first, ...)
  if ... == nil then return convert.vector(context, first, "the argument", size) end
  local parts = { first, ... }
  for k = 1, size do
    parts[k] = convert.number(context, parts[k], "each component")
  end
  return tuple(table.move(parts, 1, size, 1, {}))
end

local function check_matrix(context, m)
  if values.kind(m) == "tuple" and SIZES[m.type] then return m, SIZES[m.type] end
  context:fail("mat3 or mat4 expected, got %s", context:a_value(m))
end

local function optional_vector(context, v, size)
  return v ~= nil and convert.vector(context, v, "the point", size) or nil
end

local KNOWN_ONLY =
  "this function needs known numbers: call it outside the shader and pass a uniform"

for name, size in pairs(SIZES) do
  local family, methods = rast[name], core.methods[name]
  for _, member in pairs(family) do
    define.pure(member, nil, KNOWN_ONLY)
  end
  define.pure(methods.decompose, nil, KNOWN_ONLY)
  define.pure(family, function(context, list)
    if values.kind(list) == "tuple" and list.type == name then return list end
    local parts = convert.list(context, list, size * size, size * size, name)
    return tuple(
      parts or context:fail("%s: expected a list of %d numbers", name, size * size),
      name
    )
  end)
  define.pure(
    family.translate,
    function(context, ...) return affine(size, identity, components(context, size - 1, ...)) end
  )
  define.pure(family.scale, function(context, first, ...)
    local factors = ... and components(context, size - 1, first, ...)
      or convert.spread(context, first, "the scale", size - 1)
    return affine(size, function(r, c) return r == c and factors[r] or 0 end)
  end)
  define.pure(family.shear, function(context, options)
    return affine(size, function(r, c)
      local key = ("xyz"):sub(r, r) .. ("xyz"):sub(c, c)
      local amount = r == c and 1 or operators.index(context, options, key)
      return convert.number(context, amount or 0, key)
    end)
  end)
end

define.pure(rast.mat3.rotate, function(context, angle, through)
  angle = convert.number(context, angle, "the angle")
  return rotation(3, angle, tuple { 0, 0, 1 }, optional_vector(context, through, 2))
end)
define.pure(rast.mat4.rotate, function(context, angle, axis, through)
  angle, axis =
    convert.number(context, angle, "the angle"), convert.vector(context, axis, "the axis", 3)
  return rotation(4, angle, axis, optional_vector(context, through, 3))
end)
define.pure(
  rast.mat4.euler,
  function(context, ...) return quat_matrix(quat_euler(components(context, 3, ...))) end
)
define.pure(rast.mat4.trs, function(context, offset, q, factors)
  local turn = quat_matrix(check_quat(context, q or tuple { 0, 0, 0, 1 }))
  factors = convert.spread(context, factors or 1, "the scale", 3)
  local function linear(r, c) return times(at(turn, r, c), factors[c]) end
  return affine(4, linear, optional_vector(context, offset, 3))
end)
define.pure(rast.mat4.look_at, function(context, eye, target, up)
  eye, up = convert.vector(context, eye, "the eye", 3), optional_vector(context, up, 3)
  local z =
    vectors.normalize(vectors.subtract(eye, convert.vector(context, target, "the target", 3)))
  local x = vectors.normalize(cross(up or tuple { 0, 1, 0 }, z))
  local axes = { x, cross(z, x), z }
  local offset = { -dot(x, eye), -dot(axes[2], eye), -dot(z, eye) }
  return affine(4, function(r, c) return axes[r][c] end, offset)
end)

-- mat3 and mat4 share their methods.
local function matrix_method(name, formula)
  define.pure(
    core.methods.mat4[name],
    function(context, m, ...) return formula(check_matrix(context, m), context, ...) end
  )
end

matrix_method("transpose", transpose)
matrix_method("determinant", determinant)
matrix_method("inverse", inverse)
matrix_method("unpack", function(m) return table.unpack(m) end)
matrix_method("direction", function(m, context, v)
  local size = SIZES[m.type] - 1
  return transform(m, convert.vector(context, v, "the direction", size), size)
end)
matrix_method("point", function(m, context, v)
  local size = SIZES[m.type]
  local full = { table.unpack(convert.vector(context, v, "the point", size - 1)) }
  full[size] = 1
  local w = dot(full, row_of(m, size))
  return vectors.map(transform(m, full, size - 1), function(x) return x / w end)
end)
matrix_method("get", function(m, context, row, column)
  local all = ALL[m.type]
  if values.kind(row) == "node" or values.kind(column) == "node" then
    context:refuse "':get' needs a known row and column"
  end
  if not (all[row] and all[column]) then context:fail("row and column are from 1 to %d", #all) end
  return at(m, row, column)
end)

local function quat_method(name, formula)
  define.pure(
    core.methods.quat[name],
    function(context, q, ...) return formula(check_quat(context, q), context, ...) end
  )
end

quat_method("normalize", vectors.normalize)
quat_method("matrix", quat_matrix)
quat_method("unpack", function(q) return table.unpack(q) end)
quat_method("dot", function(q, context, other) return dot(q, check_quat(context, other)) end)
quat_method(
  "inverse",
  function(q) return scale(tuple({ -q[1], -q[2], -q[3], q[4] }, "quat"), 1 / dot(q, q)) end
)
quat_method(
  "slerp",
  function(q, context, other, t)
    return slerp(q, check_quat(context, other), convert.number(context, t, "the share"))
  end
)

define.pure(
  rast.quat,
  function(context, first, ...)
    return check_quat(context, ... and components(context, 4, first, ...) or first)
  end
)
define.pure(
  rast.quat.euler,
  function(context, ...) return quat_euler(components(context, 3, ...)) end
)
define.pure(
  rast.quat.rotate,
  function(context, angle, axis)
    return quat_about(
      convert.number(context, angle, "the angle"),
      convert.vector(context, axis, "the axis", 3)
    )
  end
)

---@param a rast.shader.Tuple a matrix or a quat
return function(context, a, b)
  if values.kind(b) == "tuple" and b.type == a.type then
    return a.type == "quat" and quat_product(a, b) or product(a, b)
  end
  local size = SIZES[a.type] or 3
  local v = convert.vector(context, b, ("what a %s multiplies"):format(a.type), size)
  return transform(a.type == "quat" and quat_matrix(a) or a, v, size)
end
