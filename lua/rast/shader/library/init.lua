-- Everything that a shader can call, and what to say about the rest.
local core = require "rast.core"
local define = require "rast.shader.library.define"
local multiply = require "rast.shader.library.matrices"
local operators = require "rast.shader.operators"
local tables = require "rast.shader.tables"
local values = require "rast.shader.values"
local vectors = require "rast.shader.library.vectors"
require "rast.shader.library.basic"
require "rast.shader.library.numbers"
require "rast.shader.library.textures"

local is_vector = values.is_vector

function operators.tuples.index(context, object, key)
  local has_components = is_vector(object) or object.type == "quat"
  if type(key) == "string" then
    local method = core.methods[is_vector(object) and "vector" or object.type][key]
    if method then return context.outside:import(method) end
    return has_components and vectors.swizzle(object, key) or nil
  end
  if not has_components or not values.is_number(key) then return nil end
  if type(key) == "number" then return object[key] end
  return tables.pick(context, table.move({ 1, 2, 3, 4 }, 1, #object, 1, {}), object, key)
end

function operators.tuples.arithmetic(context, event, a, b)
  local formula = operators.ARITHMETIC[event]
  if values.kind(a) ~= "tuple" or is_vector(a) then
    return vectors.combine(context, formula, a, b)
  end
  if event == "mul" then return multiply(context, a, b) end
  if event == "unm" and a.type == "quat" then return vectors.map(a, formula) end
  context:fail("attempt to perform arithmetic on %s", context:a_value(a))
end

local ADVICE = {
  ["math.random"] = "use rast.hash(f.pixel), or pass a random number as a uniform",
  ["texture:get"] = "use ':sample'",
  print = "return the value as a colour to see it",
  pcall = "test for the problem with 'if'",
  xpcall = "test for the problem with 'if'",
}

local function name_in(real, holder, prefix)
  for key, value in next, type(holder) == "table" and holder or {} do
    if value == real and type(key) == "string" then return prefix .. key end
  end
end

local function name_of(real)
  local name = name_in(real, _G, "")
  for type_name, methods in pairs(core.methods) do
    name = name or name_in(real, methods, type_name .. ":")
  end
  for module, functions in pairs(package.loaded) do
    name = name or name_in(real, functions, tostring(module) .. ".")
  end
  return name or "this C function"
end

local library = { functions = define.functions }

---Raises for a call to a C function that the compiler does not know.
function library.refuse(context, real)
  local name = name_of(real)
  local advice = ADVICE[name] or "call it outside the shader and pass the result as a uniform"
  context:refuse("a shader cannot call %s: %s", name, advice)
end

return library
