-- Lua's operators, indexing and calls, on the compiler's values.
local core = require "rast.core"
local graphs = require "rast.shader.graph"
local logic = require "rast.shader.logic"
local tables = require "rast.shader.tables"
local values = require "rast.shader.values"

local kind, is_number, is_table, ops = values.kind, values.is_number, tables.is_table, graphs.ops

local MAX_METATABLE_CHAIN = 100

local operators = {}

---Filled by the library: how tuples are indexed and combined.
operators.tuples = {}

---Calls a real function on real values. Its error becomes the shader's.
function operators.natively(context, fn, ...)
  local results = table.pack(pcall(fn, ...))
  if results[1] then return table.unpack(results, 2, results.n) end
  context:fail("%s", (tostring(results[2]):gsub("^.-%.lua:%d+: ", "")))
end

local function field_of_metatable(context, metatable, name)
  if metatable then return tables.get(context, metatable, name) end
end

local function metamethod(context, value, name)
  if not is_table(value) then return nil end
  return context:split(field_of_metatable, tables.metatable(context, value), name)
end

operators.metamethod = metamethod

local function call(context, callee, ...)
  local callee_kind = kind(callee)
  if callee_kind == "closure" then return context:enter(callee, ...) end
  if callee_kind == "choice" then
    local arguments = table.pack(...)
    return context:split(
      function(_, one) return call(context, one, table.unpack(arguments, 1, arguments.n)) end,
      callee
    )
  end
  local builtin = callee_kind == "outside" and context.outside.library[callee.real] or callee
  if kind(builtin) == "builtin" then
    if not builtin.run then context:refuse_function(builtin.real) end
    if builtin.takes_choices then return builtin.run(context, ...) end
    return context:split(builtin.run, ...)
  end
  local handler = metamethod(context, callee, "__call")
  if not handler then context:fail("attempt to call %s", context:a_value(callee)) end
  if is_table(handler) then context:refuse "'__call' must be a function" end
  return call(context, handler, callee, ...)
end

operators.call = call

local function read_field(object, key)
  local readable, value = pcall(function() return object[key] end)
  if readable then return value end
end

local function index_object(context, object, key)
  if type(key) == "table" then context:refuse("a %s needs a known key", object.type) end
  local method = (core.methods[object.type] or {})[key]
  if method then return context.outside:import(method) end
  return context.outside:read(object, read_field, key)
end

local index

local function index_further(context, found, handler, object, key, depth)
  if found ~= nil or handler == nil then return found end
  if values.type(handler) == "function" then return (call(context, handler, object, key)) end
  if depth > MAX_METATABLE_CHAIN then context:fail "'__index' chain too long; possible loop" end
  return index(context, handler, key, depth + 1)
end

function index(context, object, key, depth)
  local object_kind = kind(object)
  if object_kind == "choice" or kind(key) == "choice" then
    return context:split(index, object, key, depth)
  end
  if object_kind == "tuple" then return operators.tuples.index(context, object, key) end
  if object_kind == "string" then return index(context, context.outside:import(string), key) end
  if not is_table(object) then
    if object_kind == "outside" then return index_object(context, object, key) end
    context:fail("attempt to index %s", context:a_value(object))
  end
  local found = tables.get(context, object, key)
  if values.is_present(found) == true then return found end
  local handler = metamethod(context, object, "__index")
  if handler == nil then return found end
  return context:split(index_further, found, handler, object, key, depth or 1)
end

local assign

local function assign_further(context, found, handler, object, key, boxed, depth)
  if found ~= nil or handler == nil then return tables.set(context, object, key, boxed[1]) end
  if values.type(handler) == "function" then
    return call(context, handler, object, key, boxed[1])
  end
  if depth > MAX_METATABLE_CHAIN then context:fail "'__newindex' chain too long; possible loop" end
  return context:split(assign, handler, key, boxed, depth + 1)
end

-- The value is in a list, so that a choice is stored whole.
function assign(context, object, key, boxed, depth)
  if kind(object) == "tuple" then context:fail("a %s is immutable: make a new one", object.type) end
  if not is_table(object) and kind(object) ~= "outside" then
    context:fail("attempt to index %s", context:a_value(object))
  end
  local handler = metamethod(context, object, "__newindex")
  if handler == nil then return tables.set(context, object, key, boxed[1]) end
  context:split(
    assign_further,
    tables.get(context, object, key),
    handler,
    object,
    key,
    boxed,
    depth
  )
end

operators.index = index

function operators.assign(context, object, key, value)
  context:split(assign, object, key, { value }, 1)
end

-- These work on numbers and nodes alike.
local ARITHMETIC = {
  add = function(a, b) return a + b end,
  sub = function(a, b) return a - b end,
  mul = function(a, b) return a * b end,
  div = function(a, b) return a / b end,
  mod = function(a, b) return a % b end,
  pow = function(a, b) return a ^ b end,
  idiv = function(a, b) return a // b end,
  unm = function(a) return -a end,
}

local KNOWN = {
  band = function(a, b) return a & b end,
  bor = function(a, b) return a | b end,
  bxor = function(a, b) return a ~ b end,
  shl = function(a, b) return a << b end,
  shr = function(a, b) return a >> b end,
  bnot = function(a) return ~a end,
  concat = function(a, b) return a .. b end,
}

operators.ARITHMETIC = ARITHMETIC

local function on_nodes(context, event, a, b)
  if ARITHMETIC[event] then return ARITHMETIC[event](a, b) end
  if event == "concat" then
    context:refuse "a shader cannot make a string from a varying number: use the number itself"
  elseif not (graphs.is_fixed(a) and graphs.is_fixed(b)) then
    context:refuse "bitwise operators need numbers that do not vary: use //, %% or rast.hash"
  end
  if event == "bnot" then return -1 - a end
  return event == "shr" and graphs.apply("shl", a, -b) or graphs.apply(event, a, b)
end

local function is_operand(value) return is_number(value) or type(value) == "string" end

local function coerce(context, value)
  return type(value) ~= "string" and value
    or tonumber(value)
    or context:fail "attempt to perform arithmetic on a string value"
end

local function arithmetic(context, event, a, b)
  if is_operand(a) and is_operand(b) then
    if type(a) ~= "table" and type(b) ~= "table" then
      return (operators.natively(context, ARITHMETIC[event] or KNOWN[event], a, b))
    end
    if event == "concat" then return on_nodes(context, event) end
    return on_nodes(context, event, coerce(context, a), coerce(context, b))
  end
  if kind(a) == "choice" or kind(b) == "choice" then
    return context:split(arithmetic, event, a, b)
  end
  local name = "__" .. event
  local handler = kind(a) ~= "tuple"
    and (metamethod(context, a, name) or metamethod(context, b, name))
  if handler then return (call(context, handler, a, b)) end
  if ARITHMETIC[event] and (kind(a) == "tuple" or kind(b) == "tuple") then
    return operators.tuples.arithmetic(context, event, a, b)
  end
  local action = event == "concat" and "concatenate" or "perform arithmetic on"
  if is_operand(a) then a = b end
  context:fail("attempt to %s %s", action, context:a_value(a))
end

---`event` is the name of the metamethod, without its underscores. A unary one takes `a` twice.
operators.arithmetic = arithmetic

local function length(context, value)
  if type(value) == "string" or values.is_vector(value) then return #value end
  local handler = metamethod(context, value, "__len")
  if handler then return (call(context, handler, value)) end
  if is_table(value) then return tables.length(context, value) end
  context:fail("attempt to get length of %s", context:a_value(value))
end

function operators.length(context, value) return context:split(length, value) end

local function equal_tuples(a, b)
  local all = a.type == b.type
  for i = 1, all and #a or 0 do
    all = logic.both(all, logic.holds(ops.equal(a[i], b[i])))
  end
  return all
end

local function equal(context, a, b)
  if is_number(a) and is_number(b) then return logic.holds(ops.equal(a, b)) end
  if rawequal(a, b) or values.type(a) ~= values.type(b) then return rawequal(a, b) end
  if kind(a) == "tuple" then return kind(b) == "tuple" and equal_tuples(a, b) end
  if
    kind(a) == "outside"
    and kind(b) == "outside"
    and a.type == b.type
    and (a.uniform or b.uniform)
  then
    context:refuse "a shader cannot compare a uniform with an object: pass a number to compare"
  end
  local handler = metamethod(context, a, "__eq") or metamethod(context, b, "__eq")
  return handler ~= nil and values.truth((call(context, handler, a, b)))
end

local ORDERS = { lt = ops.less, le = ops.less_equal }

local function compare_plain(context, event, a, b)
  if event == "eq" then return equal(context, a, b) end
  if is_number(a) and is_number(b) or type(a) == "string" and type(b) == "string" then
    return logic.holds(ORDERS[event](a, b))
  end
  local handler = metamethod(context, a, "__" .. event) or metamethod(context, b, "__" .. event)
  if handler then return values.truth((call(context, handler, a, b))) end
  context:fail("attempt to compare %s with %s", context:a_value(a), context:a_value(b))
end

local function compare_to_boolean(...) return values.boolean(compare_plain(...)) end

---@param event "eq"|"lt"|"le"
---@return rast.shader.Condition
function operators.compare(context, event, a, b)
  if event == "eq" and b == nil then return logic.negate(values.is_present(a)) end
  if kind(a) ~= "choice" and kind(b) ~= "choice" then return compare_plain(context, event, a, b) end
  return values.truth(context:split(compare_to_boolean, event, a, b))
end

return operators
