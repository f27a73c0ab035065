-- rast info: what is in a model, for people or as JSON.
local failure, models = require "rast.command.failure", require "rast.command.models"

local COUNTS = { "parts", "meshes", "materials", "vertices", "faces", "triangles" }
local BOUNDS = { "low", "high", "size" }

-- Geometry is counted as it is drawn: once for each node that uses it.
local function survey(path, options)
  local model = models.load(path, options)
  local facts, seen = { file = path, animations = {} }, {}
  for _, name in ipairs(COUNTS) do
    facts[name] = 0
  end
  local function add(name, amount) facts[name] = facts[name] + amount end
  local function add_once(name, object)
    if object and not seen[object] then add(name, 1) end
    seen[object or false] = true
  end
  for _, part in ipairs(models.parts(model)) do
    add("parts", 1)
    add_once("meshes", part.mesh)
    add_once("materials", part.material)
    add("vertices", part.mesh.vertex_count)
    add("faces", part.mesh.face_count)
    add("triangles", part.mesh.triangle_count)
  end
  local low, high = model:bounds()
  if low and high then
    facts.low, facts.high, facts.size =
      { low:unpack() }, { high:unpack() }, { (high - low):unpack() }
  end
  for i, animation in ipairs(model.animations) do
    facts.animations[i] = { name = animation.name, duration = animation.duration }
  end
  return facts
end

local function as_text(facts)
  local lines = { facts.file }
  local function add(name, form, ...) lines[#lines + 1] = ("  %-11s" .. form):format(name, ...) end
  for _, name in ipairs(COUNTS) do
    add(name, "%d", facts[name])
  end
  for _, name in ipairs(BOUNDS) do
    if facts[name] then add(name, "%.9g %.9g %.9g", table.unpack(facts[name])) end
  end
  for _, animation in ipairs(facts.animations) do
    add("animation", "%s, %g s", animation.name, animation.duration)
  end
  return table.concat(lines, "\n")
end

-- lua-cjson would put the keys in any order, and write an empty list as {}.
local function as_json(facts)
  local encode, members, animations = require("cjson").encode, {}, {}
  for _, names in ipairs { { "file" }, COUNTS, BOUNDS } do
    for _, name in ipairs(names) do
      members[#members + 1] = facts[name] and ('"%s":%s'):format(name, encode(facts[name]))
    end
  end
  for i, animation in ipairs(facts.animations) do
    local name, duration = encode(animation.name), encode(animation.duration)
    animations[i] = ('{"name":%s,"duration":%s}'):format(name, duration)
  end
  return ('{%s,"animations":[%s]}'):format(
    table.concat(members, ","),
    table.concat(animations, ",")
  )
end

return function(options)
  local format = options.json and as_json or as_text
  local function describe(path) print(format(survey(path, options))) end
  return failure.each(models.expand(options.models), describe)
end
