-- The compiler's picture of Lua values. Known nils, booleans, numbers and strings stand for
-- themselves. Everything else is a table with a `kind`:
--
--   node      a number that is known only when the shader runs (graph.lua)
--   tuple     a vector, quaternion or matrix of numbers and nodes
--   table     a table that the shader made
--   box       a local variable that a closure shares
--   closure   a Lua function
--   builtin   a function that the compiler implements
--   outside   a table or object that the shader captured or has as a uniform (outside.lua)
--   choice    one of several values of different kinds, depending on the item
--
-- A boolean that varies is a choice between true and false.
local logic = require "rast.shader.logic"

local both, either, negate, simplify = logic.both, logic.either, logic.negate, logic.simplify

---@class rast.shader.Tuple
---@field kind "tuple"
---@field type "vec2"|"vec3"|"vec4"|"quat"|"mat3"|"mat4"
---@field [integer] rast.shader.Number a matrix's are row by row

---@class rast.shader.Choice
---@field kind "choice"
---@field [integer] { where: rast.shader.Condition, value: any } for any item, one holds

local values = {}

local VECTOR_TYPES = { [2] = "vec2", [3] = "vec3", [4] = "vec4" }

---A key under which tables keep their metatable.
values.METATABLE = {}

local function kind(value)
  local name = type(value)
  return name == "table" and value.kind or name
end

local function is_number(value)
  local name = type(value)
  return name == "number" or name == "table" and value.kind == "node"
end

values.kind, values.is_number = kind, is_number

function values.is_vector(value)
  return kind(value) == "tuple" and value.type == VECTOR_TYPES[#value]
end

---Makes a list of numbers a tuple, by default a vector.
---@return rast.shader.Tuple
function values.tuple(parts, type_name)
  for i, part in ipairs(parts) do
    if math.type(part) == "integer" then parts[i] = part + 0.0 end
  end
  parts.kind, parts.type = "tuple", type_name or VECTOR_TYPES[#parts]
  return parts
end

local LUA_TYPES =
  { node = "number", tuple = "userdata", closure = "function", builtin = "function" }

---What Lua's `type` would say.
function values.type(value)
  local name = kind(value)
  return name == "outside" and type(value.real) or LUA_TYPES[name] or name
end

---A word for messages.
function values.describe(value)
  local name = type(value) == "table" and value.type
  return name or values.type(value)
end

local NIL = {}

---Values of one shape can be blended item by item.
local function shape(value)
  if is_number(value) then return math.huge end
  if kind(value) == "tuple" then return value.type == "quat" and 0 or #value end
  return value == nil and NIL or value
end

values.shape = shape

local function blend(condition, a, b)
  if rawequal(a, b) then return a end
  if is_number(a) then return logic.select(condition, a, b) end
  local parts = {}
  for i = 1, #a do
    parts[i] = logic.select(condition, a[i], b[i])
  end
  return values.tuple(parts, a.type)
end

local function alternatives(value)
  return kind(value) == "choice" and value or { { where = true, value = value } }
end

values.alternatives = alternatives

local function include(choice, by_shape, condition, source)
  for _, option in ipairs(alternatives(source)) do
    local where, key = both(condition, option.where), shape(option.value)
    local alike = by_shape[key]
    if where and alike then
      local joined = either(alike.where, where)
      alike.value = blend(simplify(alike.where, joined), alike.value, option.value)
      alike.where = joined
    elseif where then
      by_shape[key] = { where = where, value = option.value }
      choice[#choice + 1] = by_shape[key]
    end
  end
end

---`a` where the condition holds, and `b` elsewhere.
function values.merge(condition, a, b)
  if condition == true or rawequal(a, b) then return a end
  if not condition then return b end
  if shape(a) == shape(b) then return blend(condition, a, b) end
  local choice, by_shape = { kind = "choice" }, {}
  include(choice, by_shape, condition, a)
  include(choice, by_shape, negate(condition), b)
  if #choice == 1 then return choice[1].value end
  return choice
end

---The value without the alternatives that `given` rules out.
function values.narrow(value, given)
  if kind(value) ~= "choice" then return value end
  local left = { kind = "choice" }
  for _, option in ipairs(value) do
    if both(option.where, given) then left[#left + 1] = option end
  end
  if #left == #value then return value end
  if #left == 1 then return left[1].value end
  return left
end

---Where the value is neither nil nor false.
---@return rast.shader.Condition
function values.truth(value)
  if kind(value) ~= "choice" then return not not value end
  local falsy = false
  for _, option in ipairs(value) do
    if not option.value then falsy = either(falsy, option.where) end
  end
  return negate(falsy)
end

---Where the value is not nil.
---@return rast.shader.Condition
function values.is_present(value)
  for _, option in ipairs(alternatives(value)) do
    if option.value == nil then return #alternatives(value) > 1 and negate(option.where) end
  end
  return true
end

function values.boolean(condition) return values.merge(condition, true, false) end

---A function that the compiler implements: `run` takes the context, then the arguments.
function values.builtin(run) return { kind = "builtin", run = run } end

return values
