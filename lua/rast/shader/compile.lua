-- The compiler's entry: from a Lua function to programs that C runs over columns.
--
--   local compiled = compile(function(context)
--     local p = compile.vector(context, 0, 3)            -- inputs 0, 1 and 2
--     local d = compile.call(context, fn, p, compile.uniforms(uniforms))
--     return { [0] = compile.number(context, d, "the distance") }
--   end)
--   local binding = compiled:bind()
--   if binding:update(uniforms) then run(binding.program) else --[[ compile again ]] end
local Context = require "rast.shader.context"
local Outside = require "rast.shader.outside"
local assemble = require "rast.shader.assemble"
local convert = require "rast.shader.convert"
local core = require "rast.core"
local evaluate = require "rast.shader.evaluate"
local library = require "rast.shader.library"
local operators = require "rast.shader.operators"
local values = require "rast.shader.values"

---A program with uniforms of its own.
---@class rast.shader.Binding
---@field found table each uniform's value
---@field numbers table<integer, number> by cell
---@field textures userdata[] by slot
---@field program userdata a PROGRAM_TYPE of csrc/lua/program.h
---@field compiled rast.shader.Compiled
local Binding = {}
Binding.__index = Binding

local function store_numbers(numbers, nodes, i, number, ...)
  local cell = nodes[i].cell
  if cell then numbers[cell] = number end
  if nodes[i + 1] then return store_numbers(numbers, nodes, i + 1, ...) end
end

local function store_uniform(numbers, nodes, value)
  if type(value) == "userdata" then return store_numbers(numbers, nodes, 1, value:unpack()) end
  return store_numbers(numbers, nodes, 1, value == true and 1 or value or 0)
end

---Gives the program the values in `uniforms`, without allocating. False if the function must be
---compiled again, since something that it captured or the shape of a uniform has changed.
---@param uniforms table
---@return boolean
function Binding:update(uniforms)
  local outside, found = self.compiled.outside, self.found
  if not (outside:is_current() and outside:find_uniforms(uniforms, found)) then return false end
  for i, uniform in ipairs(outside.uniforms) do
    if uniform.nodes[1] then store_uniform(self.numbers, uniform.nodes, found[i]) end
  end
  for i, texture in ipairs(self.compiled.assembly.textures) do
    self.textures[i] = found[texture.uniform] or texture.real
  end
  found[0] = nil
  core.set_uniforms(self.program, self.numbers, self.textures)
  return true
end

---@class rast.shader.Compiled
---@field facts table? what a stage tells the renderer
---@field setting any what else it was compiled for
---@field assembly rast.shader.Assembly
---@field outside rast.shader.Outside
local Compiled = {}
Compiled.__index = Compiled

---A new program, which can run once it has been updated.
---@return rast.shader.Binding
function Compiled:bind()
  local binding = { compiled = self, found = {}, numbers = {}, textures = {} }
  binding.program = core.new_program(self.assembly)
  return setmetatable(binding, Binding)
end

local compile = {}

---The argument through which the function reads `uniforms`.
compile.uniforms = Outside.uniform_table

---Take the context, a result of the function and what to call it in an error.
compile.number, compile.color = convert.number, convert.color

---A vector of `size` inputs, from the one numbered `first`.
function compile.vector(context, first, size)
  local parts = {}
  for i = 1, size do
    parts[i] = context.graph:input(first + i - 1)
  end
  return values.tuple(parts)
end

---Reads a call to the real function `fn`, and returns its results.
function compile.call(context, fn, ...)
  return operators.call(context, context.outside:import(fn), ...)
end

local function read(build, frugal)
  local context = Context.new()
  context.outside = Outside.new(context.graph, library.functions)
  context.enter, context.refuse_function, context.frugal = evaluate, library.refuse, frugal
  return context, context:protect(build, context)
end

---Like calling `compile`, but returns nil and a message for a fault in the function.
---@param build fun(context: rast.shader.Context): table<integer, rast.shader.Number>
---@return rast.shader.Compiled?
---@return string?
function compile.try(build)
  local context, outcome, problem = read(build, false)
  if problem and problem.cause == "limit" and context.unrolled_for_index then
    context, outcome = read(build, true)
  end
  if not outcome then return nil, tostring(problem) end
  local assembly = assemble(context.graph, outcome[2])
  context.outside:detach()
  local compiled = setmetatable({ assembly = assembly, outside = context.outside }, Compiled)
  return compiled
end

---`build` returns the outputs by their number, from 0. A fault raises with its file and line.
return setmetatable(compile, {
  __call = function(_, build)
    local compiled, message = compile.try(build)
    return compiled or error(message, 0)
  end,
})
