-- The tree behind an sdf: functions at its leaves and operations above. A shape never changes.
local rast = require("rast.core").public

local vec3, min, max, abs = rast.vec3, math.min, math.max, math.abs

local MAX_PARTS = 4096
local NUDGE = 1e-4 -- as a share of the bounds

---@class rast.sdf.Shape
---@field low rast.Vec3
---@field high rast.Vec3
---@field is_distance boolean whether the surface is at least as far away as the value says
---@field slack number how many times farther than the value the bounds may be
---@field parts integer
---@field fn? fun(p: rast.Vec3, u: table?): number a leaf's function
---@field source? { uniforms: table } where a leaf that the user wrote has its uniforms
---@field result? string what to call that leaf's result in an error
---@field clips? boolean whether it is `first`, cut off at the bounds
---@field first? rast.sdf.Shape
---@field second? rast.sdf.Shape
---@field move? fun(p: rast.Vec3): rast.Vec3 to the space of `first`
---@field nudges? function[] to the points at which `finish` takes further values of `first`
---@field finish? function from the value of `first`, and that of `second` or else the point

local shapes = {}

---The distance from a box about the origin, given how far a point is beyond each pair of faces.
---@param beyond rast.Vec3
---@return number
function shapes.box_distance(beyond)
  return beyond:max(0):length() + min(max(beyond.x, beyond.y, beyond.z), 0)
end

---A function whose solid lies within its bounds.
---@return rast.sdf.Shape
function shapes.leaf(fn, low, high)
  return { fn = fn, low = low, high = high, is_distance = true, slack = 1, parts = 1 }
end

local function derive(first, shape)
  local second = shape.second
  shape.first, shape.parts = first, first.parts + (second and second.parts or 0) + 1
  shape.is_distance = first.is_distance and (not second or second.is_distance)
  if shape.parts > MAX_PARTS then
    local message =
      "sdf: more than %d shapes and operations: repeat a shape with '%%' in a function"
    error(message:format(MAX_PARTS), 0)
  end
  return shape
end

---The part of a shape that lies in a box.
---@return rast.sdf.Shape
function shapes.clip(shape, low, high)
  local centre, half = (low + high) / 2, (high - low) / 2
  local function finish(value, p)
    local beyond = (p - centre):abs() - half
    return max(value, max(beyond.x, beyond.y, beyond.z))
  end
  return derive(shape, { finish = finish, low = low, high = high, slack = 1, clips = true })
end

---A function over the length of its gradient, which near the surface is about the distance. Without
---this, whichever of two functions had the smaller numbers would hide the other's slope.
---@return rast.sdf.Shape
function shapes.rescale(leaf)
  local size = (leaf.high - leaf.low):length()
  local step, nudges = size * NUDGE, {}
  for k, axis in ipairs { vec3(step, 0, 0), vec3(0, step, 0), vec3(0, 0, step) } do
    nudges[k] = function(p) return p + axis end
  end
  local function finish(value, x, y, z)
    return value * step / max(abs(value) * NUDGE + 1e-30, (vec3(x, y, z) - value):length())
  end
  return derive(
    leaf,
    { nudges = nudges, finish = finish, low = leaf.low, high = leaf.high, slack = 1 }
  )
end

-- The quadratic smooth minimum, which is at most width / 4 below the plain one.
local function smooth_min(a, b, width)
  if width == 0 then return min(a, b) end
  local overlap = max(width - abs(a - b), 0)
  return min(a, b) - overlap * overlap * (0.25 / width)
end

local function smooth_max(a, b, width)
  if width == 0 then return max(a, b) end
  return -smooth_min(-a, -b, width)
end

---@return rast.sdf.Shape
function shapes.union(a, b, width)
  local function finish(x, y) return smooth_min(x, y, width) end
  local slack = max(a.slack, b.slack)
  local swelling = width / 4 * slack
  local low, high = a.low:min(b.low) - swelling, a.high:max(b.high) + swelling
  return derive(a, { second = b, finish = finish, low = low, high = high, slack = slack })
end

---@return rast.sdf.Shape
function shapes.intersect(a, b, width)
  local function finish(x, y) return smooth_max(x, y, width) end
  local low, slack = a.low:max(b.low), max(a.slack, b.slack)
  return derive(
    a,
    { second = b, finish = finish, low = low, high = a.high:min(b.high):max(low), slack = slack }
  )
end

---@return rast.sdf.Shape
function shapes.subtract(a, b, width)
  local function finish(x, y) return smooth_max(x, -y, width) end
  return derive(a, { second = b, finish = finish, low = a.low, high = a.high, slack = a.slack })
end

-- The most that a matrix lengthens any direction: the root of the greatest eigenvalue of its Gram
-- matrix, by the trigonometric solution of the cubic.
local function greatest_stretch(matrix)
  local x, y, z =
    matrix:direction { 1, 0, 0 }, matrix:direction { 0, 1, 0 }, matrix:direction { 0, 0, 1 }
  local mean = (x:dot(x) + y:dot(y) + z:dot(z)) / 3
  local a = vec3(x:dot(x) - mean, x:dot(y), x:dot(z)) / mean
  local b = vec3(x:dot(y), y:dot(y) - mean, y:dot(z)) / mean
  local c = vec3(x:dot(z), y:dot(z), z:dot(z) - mean) / mean
  local radius = math.sqrt((a:dot(a) + b:dot(b) + c:dot(c)) / 6)
  if radius < 1e-12 then return math.sqrt(mean) end
  local cosine = rast.clamp(a:dot(b:cross(c)) / (2 * radius ^ 3), -1, 1)
  return math.sqrt(mean * (1 + 2 * radius * math.cos(math.acos(cosine) / 3)))
end

---@param matrix rast.Mat4 affine
---@param inverse rast.Mat4
---@return rast.sdf.Shape
function shapes.transform(shape, matrix, inverse)
  local least_stretch = 1 / greatest_stretch(inverse)
  if abs(least_stretch - 1) < 1e-12 then least_stretch = 1 end
  local centre, half = matrix:point((shape.low + shape.high) / 2), (shape.high - shape.low) / 2
  local reach = matrix:direction({ half.x, 0, 0 }):abs()
    + matrix:direction({ 0, half.y, 0 }):abs()
    + matrix:direction({ 0, 0, half.z }):abs()
  local spread = matrix:direction({ 1, 0, 0 }):abs()
    + matrix:direction({ 0, 1, 0 }):abs()
    + matrix:direction({ 0, 0, 1 }):abs()
  return derive(shape, {
    move = function(p) return inverse:point(p) end,
    finish = function(value) return value * least_stretch end,
    low = centre - reach,
    high = centre + reach,
    slack = shape.slack * max(spread:unpack()) / least_stretch,
  })
end

---A shape's value at `p`. Each step is made through `call(fn, ...)` and each leaf through
---`call_leaf(shape, p)`, so the same walk serves Lua and the compiler.
---@param shape rast.sdf.Shape
function shapes.evaluate(shape, p, call, call_leaf)
  if shape.fn then return call_leaf(shape, p) end
  local value =
    shapes.evaluate(shape.first, shape.move and call(shape.move, p) or p, call, call_leaf)
  if shape.nudges then
    local nearby = {}
    for k, nudge in ipairs(shape.nudges) do
      nearby[k] = call_leaf(shape.first, call(nudge, p))
    end
    return call(shape.finish, value, table.unpack(nearby))
  end
  return call(
    shape.finish,
    value,
    shape.second and shapes.evaluate(shape.second, p, call, call_leaf) or p
  )
end

---The sources of uniforms below a shape, each once, and each one's place in that list.
---@param shape rast.sdf.Shape
---@return { uniforms: table }[], table<table, integer>
function shapes.sources(shape)
  local list, places = {}, {}
  local function visit(part)
    if part.source and not places[part.source] then
      list[#list + 1] = part.source
      places[part.source] = #list
    end
    if part.first then visit(part.first) end
    if part.second then visit(part.second) end
  end
  visit(shape)
  return list, places
end

return shapes
