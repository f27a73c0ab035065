-- What a loop carries from one round to the next: the variables and fields that its body changes.
--
-- Each has a layout: a list with one variant for each shape of value seen there. A variant holds
-- the numbers that never changed, and CHANGES for those that need a node. A table made inside the
-- loop is carried field by field. With several variants, one more node says which is present.
local Context = require "rast.shader.context"
local logic = require "rast.shader.logic"
local ops = require("rast.shader.graph").ops
local states = require "rast.shader.states"
local values = require "rast.shader.values"

local kind = values.kind

local CHANGES, RECORD = {}, {}
local MAX_TABLE_DEPTH = 6
local LARGEST_EXACT = 1 << 24

---@class rast.shader.Carried
---@field context rast.shader.Context
---@field state rast.shader.State at the top of the loop
---@field mark table
---@field places table[] the variables and fields that change
---@field by_holder table the same, by their table and key
---@field exact boolean? whether a large whole number forbids keeping the loop
local Carried = {}
Carried.__index = Carried

---@param mark table the context's mark at the top of the loop
function Carried.new(context, state, mark)
  local carried = { context = context, state = state, mark = mark, places = {}, by_holder = {} }
  return setmetatable(carried, Carried)
end

local function parts_of(value)
  if values.is_number(value) then return { value } end
  return kind(value) == "tuple" and value or {}
end

function Carried:is_new(value)
  return type(value) == "table" and (value.serial or 0) > self.mark.objects
end

function Carried:variant_key(value)
  if not self:is_new(value) then return values.shape(value) end
  if value.kind == "table" then return RECORD end
  self.context:refuse "a function made inside a loop cannot last into its next round"
end

local function find(layout, key)
  for i, variant in ipairs(layout) do
    if variant.key == key then return variant, i end
  end
end

function Carried:widen_parts(variant, value)
  for i, part in ipairs(parts_of(value)) do
    local held = variant.parts[i]
    if held ~= CHANGES and not rawequal(held, part) and (held == held or part == part) then
      -- Whole numbers this large are being used for their exact bits.
      if math.type(part) == "integer" and math.abs(part) > LARGEST_EXACT and self.exact then
        Context.raise("unroll", self.context:where() .. "a whole number is too large to carry")
      end
      variant.parts[i], self.widened = CHANGES, true
    end
  end
end

function Carried:widen_record(variant, object, depth)
  if depth > MAX_TABLE_DEPTH then
    self.context:refuse "tables that a loop builds cannot keep growing: keep a running result"
  end
  if self.seen[object] and not self.aliased then
    self.aliased, self.widened = true, true
  end
  self.seen[object] = true
  for _, key in ipairs(object.keys) do
    if not variant.fields[key] then
      variant.fields[key] = {}
      table.insert(variant.keys, key)
      if variant.used then self:widen(variant.fields[key], nil, depth + 1) end
    end
  end
  variant.used = true
  for _, key in ipairs(variant.keys) do
    self:widen(variant.fields[key], object.fields[key], depth + 1)
  end
end

-- Makes room in `layout` for `value`.
function Carried:widen(layout, value, depth)
  for _, option in ipairs(values.alternatives(values.narrow(value, self.where))) do
    local one = option.value
    local key = self:variant_key(one)
    local variant = find(layout, key)
    if not variant then
      local parts = table.move(parts_of(one), 1, #parts_of(one), 1, {})
      -- Only a number from before the loop can stand unchanged in every round.
      for i, part in ipairs(self.settled and parts or {}) do
        if type(part) ~= "number" then parts[i] = CHANGES end
      end
      variant = { key = key, value = one, parts = parts, keys = {}, fields = {} }
      layout[#layout + 1], self.widened = variant, true
    end
    if key == RECORD then self:widen_record(variant, one, depth) end
    self:widen_parts(variant, one)
  end
end

function Carried:include(holder, key, first, value)
  local of_holder = self.by_holder[holder] or {}
  self.by_holder[holder] = of_holder
  local place = of_holder[key]
  if not place then
    if rawequal(first, value) then return end
    place = { holder = holder, key = key, first = first, layout = {} }
    of_holder[key], self.places[#self.places + 1] = place, place
    local where = self.where
    self.where, self.settled = self.state.where, false
    self:widen(place.layout, first, 1)
    self.where, self.settled = where, true
  end
  self:widen(place.layout, value, 1)
end

---The fields of older tables that have been written since the top of the loop, with their values
---there.
function Carried:written()
  local journal, list, listed = self.context.journal, {}, {}
  for i = self.mark.journal + 1, #journal do
    local entry = journal[i]
    if not self:is_new(entry.object) then
      listed[entry.object] = listed[entry.object] or {}
      if not listed[entry.object][entry.key] then list[#list + 1] = entry end
      listed[entry.object][entry.key] = true
    end
  end
  return list
end

---Takes in the state at the end of a round. Returns whether the layouts had to grow.
function Carried:observe(back, live)
  self.widened, self.seen, self.where = false, {}, back.where
  for r = 0, live - 1 do
    local first = self.state.registers[r]
    if not states.is_box(first) then
      self:include(self, r, first, states.unbox(back.registers[r]))
    end
  end
  for _, entry in ipairs(self:written()) do
    self:include(entry.object, entry.key, entry.old, entry.object.fields[entry.key])
  end
  return self.widened
end

local function append(list, more) table.move(more, 1, #more, #list + 1, list) end

-- The numbers of one variant, which are zeros for a value that is `absent`.
function Carried:flatten_variant(variant, value, absent, list)
  for i, part in ipairs(variant.parts) do
    if part == CHANGES then list[#list + 1] = absent and 0 or parts_of(value)[i] end
  end
  for _, key in ipairs(variant.keys) do
    local field = not absent and value.fields or {}
    append(list, self:flatten(variant.fields[key], field[key], absent))
  end
end

-- The numbers that stand for `value` in `layout`.
function Carried:flatten(layout, value, absent)
  local merged = nil
  for _, option in ipairs(values.alternatives(values.narrow(value, self.where))) do
    local present = absent and 0 or select(2, find(layout, self:variant_key(option.value)))
    local list = { #layout > 1 and present or nil }
    for i, variant in ipairs(layout) do
      self:flatten_variant(variant, option.value, i ~= present, list)
    end
    for i, other in ipairs(merged or {}) do
      list[i] = logic.select(logic.simplify(option.where, self.where), list[i], other)
    end
    merged = list
  end
  return merged
end

function Carried:rebuild_variant(variant, take)
  local context = self.context
  if variant.key == RECORD then
    local object = context:new_object("table", self.state.where)
    for _, key in ipairs(variant.keys) do
      context:overwrite(object, key, self:rebuild(variant.fields[key], take))
    end
    object.frozen = self.aliased
    return object
  end
  local parts = {}
  for i, part in ipairs(variant.parts) do
    parts[i] = part == CHANGES and take() or part
  end
  if kind(variant.value) == "tuple" then return values.tuple(parts, variant.value.type) end
  return parts[1] or variant.value
end

-- The reverse of `flatten`, over the nodes that `take` gives.
function Carried:rebuild(layout, take)
  local present = #layout > 1 and take()
  local value = self:rebuild_variant(layout[1], take)
  for i = 2, #layout do
    local other = self:rebuild_variant(layout[i], take)
    value = values.merge(logic.holds(ops.equal(present, i)), other, value)
  end
  return value
end

---Opens `loop`, and returns the state at the top of any of its rounds.
function Carried:open(loop)
  local graph, state = self.context.graph, states.copy(self.state)
  self.where = state.where
  for _, place in ipairs(self.places) do
    place.nodes = {}
    for i, first in ipairs(self:flatten(place.layout, place.first)) do
      place.nodes[i] = graph:carry(loop, graph:reach(first))
    end
  end
  graph.scope = loop
  for _, place in ipairs(self.places) do
    local taken = 0
    local value = self:rebuild(place.layout, function()
      taken = taken + 1
      return place.nodes[taken]
    end)
    if place.holder == self then
      state.registers[place.key] = value
    else
      self.context:overwrite(place.holder, place.key, value)
    end
  end
  return state
end

---Hands the values at the end of a round to the next.
function Carried:close(back)
  self.where = back.where
  for _, place in ipairs(self.places) do
    local source = place.holder == self and back.registers or place.holder.fields
    for i, number in ipairs(self:flatten(place.layout, states.unbox(source[place.key]))) do
      place.nodes[i].next = self.context.graph:reach(number)
    end
  end
end

return Carried
