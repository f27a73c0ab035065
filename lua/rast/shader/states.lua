-- Where the items are within one call. A state is a set of items at one step, with their registers.
-- A frame's `waiting` holds states by the step that they wait at: minus a loop's first step once
-- they have jumped back to it, and RETURNED at the end.
local flow = require "rast.shader.flow"
local logic = require "rast.shader.logic"
local values = require "rast.shader.values"

---@class rast.shader.State
---@field where rast.shader.Condition
---@field registers table from 0
---@field top integer how many registers may be in use

local states = { RETURNED = math.maxinteger }

local function is_box(value) return type(value) == "table" and value.kind == "box" end

---Two boxes for one variable, made on two sides of a branch, become one where the sides join.
local function resolve(box)
  while box.fields.moved do
    box = box.fields.moved
  end
  return box
end

local function unbox(value)
  if is_box(value) then return resolve(value).fields.value end
  return value
end

states.is_box, states.resolve, states.unbox = is_box, resolve, unbox

function states.copy(state, where)
  local registers = table.move(state.registers, 0, state.top - 1, 0, {})
  return { where = where or state.where, registers = registers, top = state.top }
end

---Ends the variables from register `first` up.
function states.trim(state, first)
  for r = first, state.top - 1 do
    state.registers[r] = nil
  end
end

local function join_boxes(context, box, other, other_where)
  box = resolve(box)
  if is_box(other) and resolve(other) == box then return box end
  context:store(box, "value", unbox(other), other_where)
  if is_box(other) then context:overwrite(resolve(other), "moved", box) end
  return box
end

local function join(context, a, b)
  local where = logic.either(a.where, b.where)
  local from_a = logic.simplify(a.where, where)
  a.top = math.max(a.top, b.top)
  for r = 0, a.top - 1 do
    local x, y = a.registers[r], b.registers[r]
    if is_box(x) then
      x = join_boxes(context, x, y, b.where)
    elseif is_box(y) then
      x = join_boxes(context, y, x, a.where)
    elseif not rawequal(x, y) then
      x = values.merge(from_a, values.narrow(x, a.where), values.narrow(y, b.where))
    end
    a.registers[r] = x
  end
  a.where = where
  return a
end

---Leaves `state` waiting at `place`, joined with any that is there.
function states.wait(context, frame, place, state)
  local other = frame.waiting[place]
  frame.waiting[place] = other and join(context, other, state) or state
end

---Sends `state` from the frame's current step to `target`.
function states.jump(context, frame, target, state)
  local prototype, pc = frame.prototype, frame.pc
  local loop, step = prototype.loop_at[pc], prototype.steps[target]
  if target <= pc then
    states.trim(state, prototype.loop_at[target].live)
    target = -target
  elseif step.op == "close" then
    states.trim(state, step.at)
  elseif loop and not loop.members[target] then
    step.locals = step.locals or flow.locals_at(prototype, target)
    states.trim(state, step.locals)
  end
  states.wait(context, frame, target, state)
end

return states
