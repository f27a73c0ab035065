-- The table of functions that shaders can call, by the identity of the real function.
local bytecode = require "rast.shader.bytecode"
local convert = require "rast.shader.convert"
local operators = require "rast.shader.operators"
local values = require "rast.shader.values"

local define = { functions = {} }

---`run` takes the context and the arguments, none of them a choice unless it `takes_choices`.
function define.builtin(real, run, takes_choices)
  local builtin = values.builtin(run)
  builtin.real, builtin.takes_choices = real, takes_choices
  define.functions[real] = builtin
  return builtin
end

local function import_all(context, ...)
  local results = table.pack(...)
  for i = 1, results.n do
    results[i] = context.outside:import(results[i])
  end
  return table.unpack(results, 1, results.n)
end

local function export_all(context, ...)
  local reals = table.pack(...)
  for i = 1, reals.n do
    local known
    known, reals[i] = convert.export(context, reals[i])
    if not known then return nil end
  end
  return reals
end

---A function without side effects. The real one is called when every argument is known; otherwise
---`run`, or without that it is refused with `advice`.
function define.pure(real, run, advice)
  return define.builtin(real, function(context, ...)
    local reals = export_all(context, ...)
    if reals then
      return import_all(context, operators.natively(context, real, table.unpack(reals, 1, reals.n)))
    end
    if not run then context:refuse("%s", advice) end
    return run(context, ...)
  end)
end

---A function that is written in Lua here and compiled along with the shader.
function define.in_lua(fn, real)
  local closure =
    { kind = "closure", prototype = bytecode.of_function(fn), real = fn, internal = true }
  define.functions[fn], define.functions[real or fn] = closure, closure
  return closure
end

---A name by which such a function calls `run`.
---@return function
function define.intrinsic(run)
  local function name() return run end
  define.builtin(name, run)
  return name
end

return define
