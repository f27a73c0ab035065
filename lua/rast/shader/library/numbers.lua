-- Lua's math library, and rast's functions on numbers and vectors alike.
local convert = require "rast.shader.convert"
local define = require "rast.shader.library.define"
local graphs = require "rast.shader.graph"
local logic = require "rast.shader.logic"
local rast = require("rast.core").public
local values = require "rast.shader.values"

local ops = graphs.ops

local function on_numbers(name, arity, formula)
  if not math[name] then return end
  define.pure(math[name], function(context, ...)
    local numbers = { ... }
    for i = 1, math.max(arity, select("#", ...)) do
      if i <= arity or numbers[i] ~= nil then
        numbers[i] =
          convert.number(context, numbers[i], ("argument #%d of math.%s"):format(i, name))
      end
    end
    return formula(table.unpack(numbers))
  end)
end

for name in ("abs floor sqrt sin cos tan asin acos exp log10"):gmatch "%S+" do
  on_numbers(name, 1, function(x) return ops[name](x) end)
end

local function fold(op)
  return function(result, ...)
    for _, x in ipairs { ... } do
      result = op(result, x)
    end
    return result
  end
end

local function ceil(x) return -ops.floor(-x) end
local function with_sign_of(x, size) return ops.select(ops.less(x, 0), -size, size) end

on_numbers("min", 1, fold(ops.min))
on_numbers("max", 1, fold(ops.max))
on_numbers("ceil", 1, ceil)
on_numbers("deg", 1, function(x) return x * (180 / math.pi) end)
on_numbers("rad", 1, function(x) return x * (math.pi / 180) end)
on_numbers("atan", 1, function(y, x) return ops.atan(y, x or 1) end)
on_numbers("fmod", 2, function(x, y) return with_sign_of(x, ops.abs(x) % ops.abs(y)) end)
on_numbers("modf", 1, function(x)
  local whole = with_sign_of(x, ops.floor(ops.abs(x)))
  return whole, x - whole
end)
on_numbers("log", 1, function(x, base)
  if base == 2 or base == 10 then return base == 2 and ops.log2(x) or ops.log10(x) end
  return base and ops.log(x) / ops.log(base) or ops.log(x)
end)
on_numbers(
  "tointeger",
  1,
  function(x) return values.merge(logic.holds(ops.equal(x, ops.floor(x))), x, nil) end
)

-- Some builds of Lua keep these from version 5.2.
on_numbers("pow", 2, function(x, y) return x ^ y end)
on_numbers("ldexp", 2, function(x, exponent) return x * 2 ^ exponent end)
on_numbers("sinh", 1, function(x) return (ops.exp(x) - ops.exp(-x)) / 2 end)
on_numbers("cosh", 1, function(x) return (ops.exp(x) + ops.exp(-x)) / 2 end)
on_numbers("tanh", 1, function(x) return 1 - 2 / (ops.exp(2 * x) + 1) end)

define.pure(math.type, nil, "a varying number is always a float: test 'x % 1 == 0' for a whole one")
define.pure(math.ult, nil, "math.ult needs known numbers: use '<'")

local function by_component(name, arity, formula)
  define.pure(rast[name], function(context, ...)
    local arguments, size = { ... }, nil
    for i = 1, arity do
      if not values.is_number(arguments[i]) then
        local what = ("argument #%d of rast.%s, unless a number,"):format(i, name)
        arguments[i] = convert.vector(context, arguments[i], what, size)
        size = #arguments[i]
      end
    end
    if not size then return formula(...) end
    local parts = {}
    for k = 1, size do
      local numbers = {}
      for i = 1, arity do
        numbers[i] = values.is_number(arguments[i]) and arguments[i] or arguments[i][k]
      end
      parts[k] = formula(table.unpack(numbers))
    end
    return values.tuple(parts)
  end)
end

-- NaN becomes `low`.
local function clamp(x, low, high) return ops.min(ops.max(low, x), high) end

by_component("mix", 3, function(a, b, t) return a * (1 - t) + b * t end)
by_component("clamp", 3, clamp)
by_component("step", 2, ops.less_equal)
by_component("fract", 1, function(x) return x - ops.floor(x) end)
by_component("smoothstep", 3, function(from, to, x)
  local width = to - from
  local t = clamp(graphs.is_fixed(width) and (x - from) * (1 / width) or (x - from) / width, 0, 1)
  return t * t * (3 - 2 * t)
end)

for _, name in ipairs { "noise", "hash" } do
  define.pure(rast[name], function(context, ...)
    local point = {}
    for i = 1, select("#", ...) do
      local part = select(i, ...)
      part = values.is_number(part) and { part }
        or convert.vector(context, part, "a point of " .. name)
      table.move(part, 1, #part, #point + 1, point)
    end
    if #point > 4 then context:fail("%s: a point has at most 4 coordinates", name) end
    return graphs.apply(name .. #point, table.unpack(point))
  end)
end

define.pure(
  rast.color,
  function(context, value) return convert.color(context, value, "the argument") end
)
