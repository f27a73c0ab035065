-- Shaders: Lua functions that run over many pixels or vertices at once. compile.lua is the way in
-- to the compiler.
local Variants = require "rast.shader.variants"
local core = require "rast.core"
local grid = require "rast.shader.grid"
local stages = require "rast.shader.stages"

local STAGES = { "vertex", "fragment" }
local NO_UNIFORMS, NO_FIELDS = {}, {}

local function weak_keys() return setmetatable({}, { __mode = "k" }) end

-- What each shader holds: its functions, their variants, and an instance a table of uniforms.
local insides = weak_keys()

local function check_stage(name, fn)
  core.check_choice(name, STAGES, "shader: a field")
  if fn ~= nil and type(fn) ~= "function" then
    error(("shader: '%s' must be a function, got %s"):format(name, core.type_of(fn)), 3)
  end
end

local function set_stage(shader, name, fn)
  insides[shader][name] = fn and Variants.new(stages[name], fn)
  insides[shader].instances = weak_keys()
end

local Shader = { __name = "shader" }

function Shader:__index(name)
  local variants = (name == "vertex" or name == "fragment") and insides[self][name]
  return variants and variants.fn or nil
end

function Shader:__newindex(name, fn)
  check_stage(name, fn)
  set_stage(self, name, fn)
end

local shaders = { fill = grid.fill, surface = grid.surface }

---@param options { vertex: function?, fragment: function? }
---@return rast.Shader
function shaders.new(options)
  if type(options) ~= "table" or not next(options) then
    error("shader: expected { vertex = function, fragment = function }, with either or both", 2)
  end
  core.check_keys(options, STAGES, "shader")
  local shader = setmetatable({}, Shader)
  insides[shader] = {}
  for _, name in ipairs(STAGES) do
    check_stage(name, options[name])
    set_stage(shader, name, options[name])
  end
  return shader
end

local function new_instance(vertex, fragment)
  local vertex_facts = vertex and vertex.compiled.facts
  local object = core.new_shader_instance(
    vertex and vertex.program,
    vertex_facts,
    fragment and fragment.program,
    fragment and fragment.compiled.facts,
    vertex and vertex_facts.interpolated_count or 0
  )
  return { vertex = vertex, fragment = fragment, object = object }
end

---The shader compiled for what it captures now, with the values of `uniforms`.
---@param shader rast.Shader
---@param uniforms table?
---@return userdata instance a ShaderInstance
function shaders.instantiate(shader, uniforms)
  local inside = insides[shader] or error("material: 'shader' must come from rast.shader", 0)
  uniforms = uniforms or NO_UNIFORMS
  local old = inside.instances[uniforms] or NO_FIELDS
  local vertex = inside.vertex and inside.vertex:refresh(old.vertex, uniforms)
  local fields = vertex and vertex.compiled.facts.fields or NO_FIELDS
  local fragment = inside.fragment and inside.fragment:refresh(old.fragment, uniforms, fields)
  if not old.object or vertex ~= old.vertex or fragment ~= old.fragment then
    inside.instances[uniforms] = new_instance(vertex, fragment)
  end
  return inside.instances[uniforms].object
end

local pictures = weak_keys()

---frame:apply
function shaders.apply(frame, fragment, uniforms)
  if core.type_of(frame) ~= "frame" then error("apply: call it as frame:apply(fragment)", 2) end
  if insides[fragment] then fragment = fragment.fragment end
  if type(fragment) ~= "function" then
    error(
      "apply: expected a fragment function or a shader with one, got " .. core.type_of(fragment),
      2
    )
  elseif uniforms ~= nil and type(uniforms) ~= "table" then
    error("apply: the uniforms must be a table, got " .. core.type_of(uniforms), 2)
  end
  local variants = pictures[fragment] or Variants.new(stages.picture, fragment)
  pictures[fragment] = variants
  variants.binding = variants:refresh(variants.binding, uniforms or NO_UNIFORMS)
  core.apply_program(frame, variants.binding.program)
  return frame
end

return shaders
