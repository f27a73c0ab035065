-- Reads and writes of tables, without metamethods.
local Context = require "rast.shader.context"
local graphs = require "rast.shader.graph"
local logic = require "rast.shader.logic"
local values = require "rast.shader.values"

local kind, ops, METATABLE = values.kind, graphs.ops, values.METATABLE

local MAX_SELECTED = 4 -- entries; a longer list of numbers is looked up in memory
local MAX_CHOICES = 1024

local tables = {}

function tables.is_table(value) return values.type(value) == "table" end

local function count_keys(real)
  local count = 0
  for _ in next, real do
    count = count + 1
  end
  return count
end

local function key_order(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" or type(a) == "string" then return a < b end
  return tostring(a) < tostring(b)
end

-- Every key is read, so that swapping one for another is noticed.
local function list_outside_keys(context, object)
  local keys = {}
  for key in next, object.real do
    keys[#keys + 1] = key
  end
  table.sort(keys, key_order)
  context.outside:read(object, count_keys, nil, true)
  object.keys, object.places = keys, {}
  for i, key in ipairs(keys) do
    context.outside:read(object, rawget, key)
    keys[i] = context.outside:import(key)
    object.places[keys[i]] = i
  end
end

---The keys, in an order that is the same on every run. Some may hold nil.
function tables.keys(context, object)
  if not object.keys then list_outside_keys(context, object) end
  return object.keys
end

function tables.metatable(context, object)
  if object.kind == "table" then return values.narrow(object.fields[METATABLE], context.active) end
  return context.outside:read(object, debug.getmetatable)
end

local function get_known(context, object, key)
  if object.kind == "table" then return values.narrow(object.fields[key], context.active) end
  if type(key) == "table" then key = key.real end
  if key == nil or key ~= key then return nil end
  return context.outside:read(object, rawget, key)
end

local function numeric_keys(context, object)
  local keys = {}
  for _, key in ipairs(tables.keys(context, object)) do
    if type(key) == "number" and get_known(context, object, key) ~= nil then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys)
  return keys
end

-- A key that only counts rounds is known once its loop is written out, which is much cheaper.
local function prefer_unrolling(context, key, insist)
  local loop = context.graph:reach(key).scope
  if key.varying or not loop.parent or context.frugal then return end
  if insist or not loop.keeps_rolling then
    context.unrolled_for_index = true
    Context.raise("unroll", context:where() .. "this index must be known when compiling", loop)
  end
end

local function is_fixed_like(entry, first)
  if values.shape(entry) ~= values.shape(first) then return false end
  if values.is_number(entry) then return graphs.is_fixed(entry) end
  if kind(entry) ~= "tuple" then return false end
  for _, part in ipairs(entry) do
    if not graphs.is_fixed(part) then return false end
  end
  return true
end

-- Consecutive whole keys whose values are alike and the same for every item.
local function is_plain_list(keys, entries)
  for i, key in ipairs(keys) do
    if math.type(key) ~= "integer" or key ~= keys[1] + i - 1 then return false end
    if not is_fixed_like(entries[i], entries[1]) then return false end
  end
  return #keys > 0
end

local function look_up(graph, entries, index)
  if values.is_number(entries[1]) then
    return graph:share({ op = "lookup", index, entries = entries }, entries)
  end
  local parts = {}
  for k = 1, #entries[1] do
    local column = entries[-k] or {}
    for i = #column + 1, #entries do
      column[i] = entries[i][k]
    end
    entries[-k], parts[k] = column, look_up(graph, column, index)
  end
  return values.tuple(parts, entries[1].type)
end

local function list_entries(context, object)
  if object.listing then return object.listing end
  local keys, entries = numeric_keys(context, object), {}
  for i, key in ipairs(keys) do
    entries[i] = get_known(context, object, key)
  end
  local listing = { keys = keys, entries = entries, plain = is_plain_list(keys, entries) }
  if object.kind == "outside" then object.listing = listing end
  return listing
end

---The entry whose key equals the node `key`, or nil.
function tables.pick(context, keys, entries, key)
  prefer_unrolling(context, key)
  if #keys > MAX_CHOICES then
    context:refuse(
      "a varying index picks among at most %d values, unless all are constant numbers or vectors",
      MAX_CHOICES
    )
  end
  local picked = nil
  for i, candidate in ipairs(keys) do
    picked = values.merge(logic.holds(ops.equal(key, candidate)), entries[i], picked)
  end
  return picked
end

function tables.get(context, object, key)
  if kind(key) ~= "node" then return get_known(context, object, key) end
  local listing = list_entries(context, object)
  local keys, entries = listing.keys, listing.entries
  if not listing.plain or #keys <= MAX_SELECTED and key.varying then
    return tables.pick(context, keys, entries, key)
  end
  local index = key + (1 - keys[1])
  local present = logic.holds(graphs.apply("is_index", index, #keys))
  return values.merge(present, look_up(context.graph, entries, index), nil)
end

local function set_varying(context, object, key, value)
  prefer_unrolling(context, key, true)
  local elsewhere, keys = context.active, numeric_keys(context, object)
  local last = keys[#keys]
  -- A list whose length varies has room for one more.
  if last and values.is_present(get_known(context, object, last)) ~= true then
    keys[#keys + 1] = last + 1
  end
  for _, candidate in ipairs(keys) do
    local hit = logic.holds(ops.equal(key, candidate))
    local where = logic.both(elsewhere, hit)
    if where then context:store(object, candidate, value, where) end
    elsewhere = logic.both(elsewhere, logic.negate(hit))
  end
  local message = "a varying index cannot add to a table: give every entry a value first"
  if elsewhere then context:trap(elsewhere, context:where() .. message) end
end

function tables.set(context, object, key, value)
  if object.real == _G and type(key) == "string" then
    context:refuse("a shader cannot write to the global '%s': declare it with 'local'", key)
  elseif object.kind == "outside" then
    context:refuse(
      "a shader cannot write to %s: keep the value in a local variable",
      object.uniform and "its uniforms" or "a captured table"
    )
  end
  if key == nil or key ~= key then context:fail("table index is %s", key and "NaN" or "nil") end
  if kind(key) == "node" then return set_varying(context, object, key, value) end
  context:store(object, math.type(key) and math.tointeger(key) or key, value)
end

function tables.length(context, object)
  if object.kind == "outside" then return context.outside:read(object, rawlen, nil, true) end
  local fields = object.fields
  local length = #fields
  for i = length, 1, -1 do
    if kind(fields[i]) ~= "choice" then break end
    local present = values.is_present(values.narrow(fields[i], context.active))
    length = logic.select(present, length, i - 1)
  end
  return length
end

return tables
