-- f:light and f:lights, which ask the renderer about the scene's lights.
local convert = require "rast.shader.convert"
local core = require "rast.core"
local define = require "rast.shader.library.define"
local is_fixed = require("rast.shader.graph").is_fixed
local operators = require "rast.shader.operators"
local tables = require "rast.shader.tables"
local values = require "rast.shader.values"

-- In the order of the `shade` instruction's columns.
local VECTOR_KEYS = { "normal", "color", "ambient", "specular", "emissive" }
local NUMBER_KEYS = { "shininess", "metallic", "roughness", "reflectivity" }
local KEYS = { "model", table.unpack(VECTOR_KEYS) }
table.move(NUMBER_KEYS, 1, #NUMBER_KEYS, #KEYS + 1, KEYS)

local ALL_STEADY = (1 << #KEYS - 1) - 1

local MODELS = { "blinn-phong", "pbr", "unlit" }
local MODEL_NUMBERS = { ["blinn-phong"] = 1, pbr = 2, unlit = 3 }

local function read_setting(context, key, value)
  local what = ("f:light's '%s'"):format(key)
  if key == "normal" then return convert.vector(context, value, what, 3) end
  return convert.color(context, value, what)
end

-- Takes the value of each of KEYS.
local function shade(context, model, ...)
  local fields, settings = { op = "shade", results = 3, given = {}, steady = ALL_STEADY }, { ... }
  if model ~= nil then
    operators.natively(context, core.check_choice, model, MODELS, "f:light: 'model'")
  end
  fields.extra = MODEL_NUMBERS[model] or 0
  context.mirrors = context.mirrors or model == "pbr"
  local family = "shade" .. fields.extra
  for i = 1, #KEYS - 1 do
    local key, value, parts = KEYS[i + 1], settings[i], {}
    if value ~= nil then
      family, context.mirrors = family .. key, context.mirrors or key == "reflectivity"
      parts = i <= #VECTOR_KEYS and read_setting(context, key, value)
        or { convert.number(context, value, ("f:light's '%s'"):format(key)) }
    end
    for k = 1, i <= #VECTOR_KEYS and 3 or 1 do
      fields[#fields + 1] = parts[k]
      if parts[k] and not is_fixed(parts[k]) then fields.steady = fields.steady & ~(1 << i - 1) end
      table.insert(fields.given, value ~= nil)
    end
  end
  return values.tuple(context.graph:call(fields, family))
end

local function check_keys(context, options)
  local names = {}
  for _, key in ipairs(tables.keys(context, options)) do
    if key ~= values.METATABLE and tables.get(context, options, key) ~= nil then
      names[key] = true
    end
  end
  operators.natively(context, core.check_keys, names, KEYS, "f:light")
end

local lighting = {}

lighting.light = values.builtin(function(context, fragment, options)
  if fragment ~= context.fragment then context:fail "write f:light { ... }, with a colon" end
  if options == nil then return shade(context) end
  if not tables.is_table(options) then
    context:fail("f:light takes a table, got %s", context:a_value(options))
  end
  check_keys(context, options)
  local settings = {}
  for i, key in ipairs(KEYS) do
    settings[i] = operators.index(context, options, key)
  end
  return context:split(shade, table.unpack(settings, 1, #KEYS))
end)

local count_lights = define.intrinsic(function(context)
  local graph = context.graph
  graph.light_count = graph.light_count or graph:add { op = "count_lights", scope = graph.top }
  return graph.light_count
end)

local arrive = define.intrinsic(function(context, light)
  if type(light) == "table" and light.varying then
    context:refuse "all pixels must take the lights in step: use 'for ... in f:lights()'"
  end
  local parts = context.graph:call { op = "arrive", results = 6, light }
  return values.tuple { table.unpack(parts, 1, 3) }, values.tuple { table.unpack(parts, 4, 6) }
end)

lighting.lights = define.in_lua(function()
  local light = 0
  return function()
    light = light + 1
    if light <= count_lights() then return arrive(light) end
  end
end)

return lighting
