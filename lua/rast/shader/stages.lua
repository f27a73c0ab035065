-- Compiles vertex and fragment functions to the inputs and outputs of csrc/shader/stage.h.
local compile = require "rast.shader.compile"
local convert = require "rast.shader.convert"
local lighting = require "rast.shader.lighting"
local logic = require "rast.shader.logic"
local ops = require("rast.shader.graph").ops
local rast = require("rast.core").public
local slots = require "rast.shader.slots"
local values = require "rast.shader.values"

local MAX_INTERPOLATED = slots.count - slots.interpolated
local OUTPUT_DISCARD = 4

-- How many numbers each field has.
local SIZES = { uv = 2, pixel = 2, color = 4, depth = 1, front = 1 }
local VERTEX_FIELDS = { "position", "normal", "uv", "color" }
local PICTURE_FIELDS = { "uv", "pixel", "color" }
local SURFACE_FIELDS = {
  "position",
  "normal",
  "tangent",
  "view",
  "uv",
  "color",
  "pixel",
  "depth",
  "front",
  "barycentric",
}

---@class rast.shader.Field a field that the vertex stage hands to the fragment stage
---@field name any
---@field slot integer
---@field size integer
---@field boolean? boolean

local function built_in(name)
  return { name = name, slot = slots[name], size = SIZES[name] or 3, boolean = name == "front" }
end

local function set_input(context, record, field)
  local value = field.size > 1 and compile.vector(context, field.slot, field.size)
    or context.graph:input(field.slot)
  if field.boolean then value = values.boolean(logic.holds(ops.less(0.5, value))) end
  context:overwrite(record, field.name, value)
end

local function new_record(context, names)
  local record = context:new_object "table"
  for _, name in ipairs(names) do
    set_input(context, record, built_in(name))
  end
  return record
end

-- What csrc/lua/shader.c makes a ShaderStage from.
local function add_facts(compiled, facts)
  local uses = compiled.assembly.uses
  facts.reads, facts.slopes = 0, 0
  facts.lights = uses.shade or uses.arrive or uses.count_lights
  for input in pairs(compiled.assembly.inputs) do
    local set = input < slots.count and "reads" or "slopes"
    facts[set] = facts[set] | 1 << input % slots.count
  end
  facts.reads = facts.reads | facts.slopes
  compiled.facts = facts
  return compiled
end

local function interpolated_value(context, value, what)
  if type(value) == "boolean" then return value and 1 or 0 end
  if values.is_number(value) then return value end
  if value == nil then context:fail("%s is not set on every path: give it a value first", what) end
  return convert.vector(context, value, what .. ", unless a number or a boolean,")
end

local function new_field(context, name, value, slot)
  local what = ("v.%s"):format(name)
  local parts = context:split(interpolated_value, value, what)
  if values.kind(parts) == "choice" then
    context:refuse("%s must have one type for every vertex", what)
  end
  if values.is_number(parts) then parts = { parts } end
  if slot + #parts > slots.count then
    context:refuse("a vertex stage can hand on at most %d numbers", MAX_INTERPOLATED)
  end
  local is_boolean = type(values.alternatives(value)[1].value) == "boolean"
  return { name = name, slot = slot, size = #parts, boolean = is_boolean }, parts
end

local function vertex_outputs(context, record, facts)
  local outputs, next_slot = {}, slots.interpolated
  for i, name in ipairs(record.keys) do
    local value, field, parts = record.fields[name], {}, {}
    if VERTEX_FIELDS[i] then
      field = built_in(name)
      parts = name == "color" and convert.color(context, value, "v.color")
        or convert.vector(context, value, "v." .. name, field.size)
    elseif value ~= nil and type(name) ~= "table" then
      field, parts = new_field(context, name, value, next_slot)
      facts.fields[#facts.fields + 1], next_slot = field, next_slot + field.size
    end
    local changed = false
    for k, part in ipairs(parts) do
      changed = changed or part ~= context.graph:input(field.slot + k - 1)
    end
    for k = 1, changed and #parts or 0 do
      outputs[field.slot + k - 1] = parts[k]
      facts.writes = facts.writes | 1 << field.slot + k - 1
    end
  end
  facts.interpolated_count = next_slot - slots.interpolated
  return outputs
end

-- Other shading languages return the position, which here would silently move nothing.
local function refuse_result(context, fn)
  local info = debug.getinfo(fn, "S")
  local advice = "a vertex function's result is not used: assign to v.position"
  context:refuse("%s:%d: %s", info.short_src, info.linedefined, advice)
end

local stages = {}

---@return rast.shader.Compiled compiled whose `facts` list the new `fields`
function stages.vertex(fn, uniforms)
  local facts = { fields = {}, writes = 0 }
  local compiled = compile(function(context)
    local record = new_record(context, VERTEX_FIELDS)
    local result = compile.call(context, fn, record, compile.uniforms(uniforms))
    local outputs = vertex_outputs(context, record, facts)
    if facts.writes == 0 and values.is_vector(result) then refuse_result(context, fn) end
    return outputs
  end)
  return add_facts(compiled, facts)
end

-- A vec4, or false to discard.
local function fragment_color(context, first, green, blue, alpha)
  if values.kind(first) == "outside" and first.real == rast.discard then return false end
  if values.is_number(first) and values.is_number(green) and values.is_number(blue) then
    return values.tuple { first, green, blue, convert.number(context, alpha or 1, "alpha") }
  elseif values.is_vector(first) and #first == 3 and values.is_number(green) then
    return values.tuple { first[1], first[2], first[3], green }
  end
  return convert.color(context, first, "a fragment function's result, unless rast.discard,")
end

local function compile_fragment(fn, uniforms, make_record)
  local facts = {}
  local compiled = compile(function(context)
    context.has_slopes, context.fragment = true, make_record(context)
    local result = context:split(
      fragment_color,
      compile.call(context, fn, context.fragment, compile.uniforms(uniforms))
    )
    local kept = values.truth(result)
    local color = kept and values.narrow(result, kept) or { 0, 0, 0, 1 }
    facts.discards, facts.translucent = kept ~= true, color[4] ~= 1
    facts.mirrors = context.mirrors
    local outputs = table.move(color, 1, 4, 0, {})
    outputs[OUTPUT_DISCARD] = logic.mask(logic.negate(kept))
    return outputs
  end)
  return add_facts(compiled, facts)
end

---@param fields rast.shader.Field[]
function stages.fragment(fn, uniforms, fields)
  return compile_fragment(fn, uniforms, function(context)
    local record = new_record(context, SURFACE_FIELDS)
    context:overwrite(record, "light", lighting.light)
    context:overwrite(record, "lights", lighting.lights)
    for _, field in ipairs(fields) do
      set_input(context, record, field)
    end
    return record
  end)
end

---A fragment function for frame:apply.
function stages.picture(fn, uniforms)
  return compile_fragment(
    fn,
    uniforms,
    function(context) return new_record(context, PICTURE_FIELDS) end
  )
end

return stages
