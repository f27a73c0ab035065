-- texture:sample. Without a level, a fragment's lookup covers what the pixel does.
local convert = require "rast.shader.convert"
local core = require "rast.core"
local define = require "rast.shader.library.define"
local derivative = require "rast.shader.derivatives"
local graphs = require "rast.shader.graph"
local values = require "rast.shader.values"
local vectors = require "rast.shader.library.vectors"

local ops = graphs.ops

local WITH_SLOPES = { true, true, true, true, true, true, false }
local WITH_LEVEL = { true, true, false, false, false, false, true }

local function look_up(context, texture, fields, variant)
  texture.slot = texture.slot
    or { real = not texture.uniform and texture.real, uniform = texture.uniform }
  texture[variant] = texture[variant] or {}
  fields.texture, fields.family = texture.slot, texture[variant]
  return context.graph:call(fields, fields.family)
end

local function slope(v, axis) return vectors.map(v, derivative, axis) end

local function sample_flat(context, texture, uv, level, down)
  local fields = { op = "sample", results = 4, coordinates = 2, uv[1], uv[2] }
  if down ~= nil or level == nil and context.has_slopes then
    local across = down and convert.vector(context, level, "the step across", 2) or slope(uv, 1)
    down = down and convert.vector(context, down, "the step down", 2) or slope(uv, 2)
    table.move({ across[1], across[2], down[1], down[2] }, 1, 4, 3, fields)
    fields.given = WITH_SLOPES
  else
    fields.given, fields[3] = WITH_LEVEL, convert.number(context, level or 0, "the level")
  end
  return look_up(context, texture, fields, fields.given)
end

local function sample_around(context, texture, direction, level)
  local unit, spread = vectors.normalize(direction), 0
  if level ~= nil then
    level = convert.number(context, level, "the level")
    spread = ops.select(ops.less(0, level), 2 ^ level, 0)
  elseif context.has_slopes then
    spread = ops.max(vectors.length(slope(unit, 1)), vectors.length(slope(unit, 2)))
  end
  local fields = { op = "sample_around", results = 3, extra = level and 1 or 0, table.unpack(unit) }
  fields[4] = spread
  local color = look_up(context, texture, fields, fields.extra)
  color[4] = 1
  return color
end

define.builtin(core.methods.texture.sample, function(context, texture, where, ...)
  if values.describe(texture) ~= "texture" then
    context:fail("the object of ':sample' must be a texture, got %s", context:a_value(texture))
  end
  where = convert.vector(context, where, "the place to sample")
  if #where == 4 then
    context:fail "the place to sample must be a vec2 or a direction, got a vec4"
  end
  return values.tuple((#where == 2 and sample_flat or sample_around)(context, texture, where, ...))
end)
