-- Puts each oddity in each place of each call: the arguments, what their tables hold, every option
-- that the reference names, and every field of the result.
local judge, oddities = require "spec.sweep.judge", require "spec.sweep.oddities"
local field_names = require("spec.sweep.vocabulary").fields
local rast = require "rast"
local samples = require "spec.sweep.samples"

local ITEMS_OF_A_LIST = 2

local function with(path, key)
  local longer = { table.unpack(path) }
  table.insert(longer, key)
  return longer
end

local function call_with(name, path, make)
  local fn, arguments = judge.prepare(name)
  local made, value = pcall(make)
  if not made then return true end
  local holder = arguments
  for i = 1, #path - 1 do
    holder = holder[path[i]]
  end
  holder[path[#path]] = value
  return judge.attempt(fn, table.unpack(arguments, 1, math.max(arguments.n, path[1])))
end

local function is_refused_as_unknown(name, path)
  local done, message = call_with(name, path, function() return io.stdout end)
  return not done and message:find "unknown" ~= nil
end

local function find_places(name, holder, path, places)
  local is_options = #path > 0 and is_refused_as_unknown(name, with(path, "no_such_option"))
  for _, key in ipairs(is_options and field_names or {}) do
    if holder[key] == nil and not is_refused_as_unknown(name, with(path, key)) then
      table.insert(places, with(path, key))
    end
  end
  for key, value in pairs(holder) do
    if
      #path > 0 and (type(key) == "string" or key <= ITEMS_OF_A_LIST) or #path == 0 and key ~= "n"
    then
      table.insert(places, with(path, key))
      if type(value) == "table" and not getmetatable(value) then
        find_places(name, value, with(path, key), places)
      end
    end
  end
  return places
end

local function sweep_warnings(name)
  local usual = rast.on_warning
  for _, oddity in ipairs(oddities) do
    if oddity[1]:find "^a function" then
      judge.announce(name, "with", oddity[1], "as on_warning")
      local fn, arguments = judge.prepare(name)
      rast.on_warning = oddity[2]()
      local done, result = judge.attempt(fn, table.unpack(arguments, 1, arguments.n))
      rast.on_warning = usual
      if done then judge.use(result) end
    end
  end
end

local function sweep_arguments(name)
  if name:find "warning" then sweep_warnings(name) end
  local _, arguments = judge.prepare(name)
  for _, path in ipairs(find_places(name, arguments, {}, { { arguments.n + 1 } })) do
    for _, oddity in ipairs(oddities) do
      if judge.is_due() then
        judge.announce(name, "with", oddity[1], "at", table.concat(path, "."))
        local done, result = call_with(name, path, oddity[2])
        if done then judge.use(result) end
      end
    end
  end
end

local function assign(object, key, value) object[key] = value end
local function read(object, key) return object[key] end

local function try_field(kind, key, oddity)
  judge.announce(kind, "with", oddity[1], "assigned to", key)
  samples.made = {}
  local object, _, value = samples[kind](), pcall(oddity[2])
  if judge.attempt(assign, object, key, value) then judge.use(object) end
  judge.attempt(read, object, key)
end

local function sweep_fields(kind)
  local object = samples[kind]()
  for _, oddity in ipairs(oddities) do
    local _, value = pcall(oddity[2])
    judge.announce(kind, "indexed by", oddity[1])
    judge.attempt(read, object, value)
    judge.attempt(assign, object, value, 1)
  end
  for _, key in ipairs(field_names) do
    local known = pcall(function() object[key] = object[key] end)
    for _, oddity in ipairs(known and oddities or {}) do
      if judge.is_due() then try_field(kind, key, oddity) end
    end
  end
end

return { call = sweep_arguments, kind = sweep_fields }
