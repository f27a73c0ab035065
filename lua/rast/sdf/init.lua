-- rast.sdf and rast.implicit: checks their arguments, and wraps shapes as userdata for nodes.
local core = require "rast.core"
local primitives = require "rast.sdf.primitives"
local shapes = require "rast.sdf.shapes"

local rast, vec3 = core.public, core.public.vec3

local OPTIONS = { "bounds", "uniforms" }
local LARGEST = 1e15 -- its square fits a float

local shape_of = setmetatable({}, { __mode = "k" })
local programs = setmetatable({}, { __mode = "k" })

-- Blames the first caller outside rast.
local function fail(format, ...)
  local level, here = 2, debug.getinfo(1, "S").source:match "^(.*)sdf.init%.lua$"
  while
    here
    and debug.getinfo(level, "S")
    and debug.getinfo(level, "S").source:find(here, 1, true) == 1
  do
    level = level + 1
  end
  error(format:format(...), level)
end

local function describe(value)
  return type(value) == "number" and tostring(value) or core.type_of(value)
end

local function check_number(value, low, high, what)
  if type(value) == "number" and value >= low and value <= high then return value end
  fail("%s must be a number from %g to %g, got %s", what, low, high, describe(value))
end

local function check_size(value, what)
  if type(value) == "number" and value > 0 and value <= LARGEST then return value end
  fail("%s must be a number above 0 and at most %g, got %s", what, LARGEST, describe(value))
end

local function check_vec3(value, what)
  if type(value) == "table" and #value == 3 or select(2, core.type_of(value)) == 3 then
    return vec3(value)
  end
  fail("%s must be a vec3 or a list of 3 numbers, got %s", what, describe(value))
end

local function check_shape(solid, what)
  return shape_of[solid] or fail("%s must be an sdf, got %s", what, describe(solid))
end

local function check_uniforms(uniforms, what)
  if uniforms == nil or type(uniforms) == "table" then return uniforms or {} end
  fail("%s: 'uniforms' must be a table, got %s", what, describe(uniforms))
end

local function check_bounds(bounds, what)
  if type(bounds) ~= "table" or #bounds ~= 2 then
    fail("%s: 'bounds' must be { low, high }, two corners of a box around the solid", what)
  end
  local corner = what .. ": each corner of 'bounds'"
  local low, high = check_vec3(bounds[1], corner), check_vec3(bounds[2], corner)
  for k = 1, 3 do
    if low[k] < high[k] then
      check_size(high[k] - low[k], what .. ": each side of 'bounds'")
    else
      fail("%s: 'bounds' must have its low corner below its high one on every axis", what)
    end
  end
  return low, high
end

local function give_shape(solid, shape)
  for k = 1, 3 do
    check_number(math.max(-shape.low[k], shape.high[k]), 0, LARGEST, "sdf: the reach of its bounds")
  end
  core.shape_solid(solid, shape.low, shape.high, shape.is_distance)
  shape_of[solid], programs[solid] = shape, nil
  return solid
end

local function wrap(shape) return give_shape(core.new_solid(), shape) end

local sdf = {}

local function from_function(what, fn, options)
  if type(fn) ~= "function" then
    fail("%s: expected a function of (p, u), got %s", what, describe(fn))
  end
  if type(options) ~= "table" then
    fail("%s: expected { bounds = { low, high } } after the function", what)
  end
  core.check_keys(options, OPTIONS, what)
  local low, high = check_bounds(options.bounds, what)
  local leaf, info = shapes.leaf(fn, low, high), debug.getinfo(fn, "S")
  leaf.is_distance, leaf.source =
    what == "sdf", { uniforms = check_uniforms(options.uniforms, what) }
  local place = ("%s:%d"):format(info.short_src, info.linedefined)
  leaf.result = ("the result of the %s function at %s"):format(what, place)
  return wrap(shapes.clip(leaf.is_distance and leaf or shapes.rescale(leaf), low, high))
end

function sdf.new(_, fn, options) return from_function("sdf", fn, options) end
function sdf.implicit(fn, options) return from_function("implicit", fn, options) end

function sdf.sphere(radius)
  return wrap(primitives.sphere(check_size(radius or 1, "sdf.sphere: the radius")))
end

function sdf.box(size)
  size = type(size or 1) == "number" and vec3(size or 1)
    or check_vec3(size, "sdf.box: the size, unless a number,")
  for k = 1, 3 do
    check_size(size[k], "sdf.box: the size")
  end
  return wrap(primitives.box(size))
end

function sdf.cylinder(radius, height)
  radius = check_size(radius or 1, "sdf.cylinder: the radius")
  return wrap(
    primitives.cylinder(radius, check_size(height or (2 * radius), "sdf.cylinder: the height"))
  )
end

function sdf.torus(radius, tube)
  radius = check_size(radius or 1, "sdf.torus: the radius")
  return wrap(
    primitives.torus(radius, check_size(tube or radius / 4, "sdf.torus: the tube's radius"))
  )
end

function sdf.menger(levels)
  levels = math.tointeger(check_number(levels or 3, 0, 10, "sdf.menger: the number of levels"))
  if not levels then return fail "sdf.menger: the number of levels must be whole" end
  return wrap(primitives.menger(levels))
end

function sdf.mandelbulb(power)
  return wrap(primitives.mandelbulb(check_number(power or 8, 2, 16, "sdf.mandelbulb: the power")))
end

---Gives the solid its program, for what it captures and its uniforms as they are now.
---@param solid rast.Sdf
function sdf.refresh(solid)
  programs[solid] = programs[solid] or require "rast.sdf.program"(shape_of[solid])
  core.program_solid(solid, programs[solid]())
end

local methods = core.methods.sdf

for _, name in ipairs { "union", "intersect", "subtract" } do
  local what = ("sdf:%s: "):format(name)
  methods[name] = function(self, other, smooth)
    local a, b =
      check_shape(self, what .. "each operand"), check_shape(other, what .. "each operand")
    return wrap(
      shapes[name](a, b, check_number(smooth or 0, 0, LARGEST, what .. "the width of the blend"))
    )
  end
end

function methods:transform(matrix)
  local shape = check_shape(self, "sdf:transform: the object")
  if core.type_of(matrix) ~= "mat4" then
    fail("sdf:transform: expected a mat4, got %s", describe(matrix))
  end
  local inverse = core.try_inverse(matrix)
  if not inverse or matrix:transpose() * rast.vec4(0, 0, 0, 1) ~= rast.vec4(0, 0, 0, 1) then
    fail "sdf:transform: the matrix must have an inverse, and no perspective"
  end
  return wrap(shapes.transform(shape, matrix, inverse))
end

local function call(fn, ...) return fn(...) end

local function call_leaf(leaf, p)
  local value = leaf.fn(p, leaf.source and leaf.source.uniforms)
  if type(value) == "number" then return value end
  error(leaf.result .. " must be a number, got " .. type(value), 0)
end

-- These two take no detour that the compiler could not follow, so an sdf's function can call them.
function methods:distance(p)
  local shape = shape_of[self] or error("sdf:distance: call it as sdf:distance(point)", 2)
  if shape.clips then shape = shape.first.nudges and shape.first.first or shape.first end
  return shapes.evaluate(shape, vec3(p), call, call_leaf)
end

function methods:contains(p)
  local shape = shape_of[self] or error("sdf:contains: call it as sdf:contains(point)", 2)
  return shapes.evaluate(shape, vec3(p), call, call_leaf) < 0
end

function methods:mesh(options)
  check_shape(self, "sdf:mesh: the object")
  sdf.refresh(self)
  return core.mesh_solid(self, options)
end

local function only_source(solid)
  local sources = shapes.sources(shape_of[solid])
  return #sources == 1 and sources[1] or nil
end

local Sdf = getmetatable(core.new_solid())
Sdf.__bor, Sdf.__band, Sdf.__sub = methods.union, methods.intersect, methods.subtract

function Sdf:__index(name)
  if name == "bounds" then return { shape_of[self].low, shape_of[self].high } end
  if name == "uniforms" then return (only_source(self) or {}).uniforms end
  return methods[name]
end

function Sdf:__newindex(name, value)
  core.check_choice(name, OPTIONS, "sdf: a field")
  if name == "bounds" then
    local shape = shape_of[self]
    give_shape(self, shapes.clip(shape.clips and shape.first or shape, check_bounds(value, "sdf")))
    return
  end
  local source = only_source(self)
    or fail "sdf: only one that is made from a single function has 'uniforms'"
  source.uniforms = check_uniforms(value, "sdf")
end

return sdf
