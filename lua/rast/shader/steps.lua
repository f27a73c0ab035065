-- What each step of bytecode.lua does to a state. A step returns true if none of the state's items
-- go on to the next.
local bytecode = require "rast.shader.bytecode"
local logic = require "rast.shader.logic"
local operators = require "rast.shader.operators"
local ops = require("rast.shader.graph").ops
local states = require "rast.shader.states"
local values = require "rast.shader.values"

local both, negate = logic.both, logic.negate

local ZERO_STEP = "'for' step is zero"

local steps = {}

local function read(frame, state, operand)
  if operand < 0 then return frame.prototype.constants[operand] end
  local value = state.registers[operand]
  if type(value) ~= "table" then return value end
  if value.kind == "box" or value.kind == "choice" then
    return values.narrow(states.unbox(value), state.where)
  end
  return value
end

local function write(context, state, register, value)
  local old = state.registers[register]
  if type(old) == "table" and old.kind == "box" then
    context:store(states.resolve(old), "value", value)
  else
    state.registers[register] = value
  end
end

-- A count of -1 takes all up to the end of the last list that was written.
local function read_list(frame, state, first, count)
  if count < 0 then count = state.list_end - first end
  local list = {}
  for i = 1, count do
    list[i] = read(frame, state, first + i - 1)
  end
  return list, count
end

local function write_list(state, first, count, ...)
  local list = { ... }
  if count < 0 then count = select("#", ...) end
  states.trim(state, first + count)
  table.move(list, 1, count, first, state.registers)
  state.list_end = first + count
  state.top = math.max(state.top, state.list_end)
end

local function get_upvalue(fn, index) return select(2, debug.getupvalue(fn, index)) end

-- An upvalue is a box, or names an upvalue of a real function.
local function find_upvalue(closure, index)
  return closure.real and { closure = closure, index = index } or closure.upvalues[index]
end

local function read_upvalue(context, frame, index)
  local upvalue = find_upvalue(frame.closure, index)
  if upvalue.kind == "box" then return values.narrow(states.unbox(upvalue), context.active) end
  local owner = upvalue.closure
  if owner.internal then return context.outside:import(get_upvalue(owner.real, upvalue.index)) end
  return context.outside:read(owner, get_upvalue, upvalue.index)
end

local function read_object(context, frame, state, step)
  if step.upvalue then return read_upvalue(context, frame, step.upvalue) end
  return read(frame, state, step.object)
end

-- Sends the items for which `condition` holds to the step's target.
local function branch(context, frame, state, step, condition, on_taken)
  local taken = both(state.where, condition)
  if not taken then return false end
  local staying = both(state.where, negate(condition))
  local leaving = staying and states.copy(state, taken) or state
  if on_taken then on_taken(leaving) end
  states.jump(context, frame, step.target, leaving)
  state.where = staying or state.where
  return not staying
end

function steps.skip() end

function steps.move(context, frame, state, step)
  write(context, state, step.to, read(frame, state, step.from))
end

function steps.clear(context, _, state, step)
  for register = step.at, step.at + step.count - 1 do
    write(context, state, register, nil)
  end
end

function steps.get_upvalue(context, frame, state, step)
  write(context, state, step.to, read_upvalue(context, frame, step.upvalue))
end

function steps.set_upvalue(context, frame, state, step)
  local upvalue = find_upvalue(frame.closure, step.upvalue)
  if upvalue.kind ~= "box" then
    context:refuse(
      "a shader cannot write to the captured variable '%s': declare it inside the shader",
      frame.prototype.dump.upvalues[step.upvalue].name or "?"
    )
  end
  context:store(states.resolve(upvalue), "value", read(frame, state, step.from))
end

local function index(context, object, key, noun)
  local value = operators.index(context, object, key)
  if value == nil and type(key) == "string" then
    context.missing, context.missing_at = ("%s '%s'"):format(noun, key), context:where()
  end
  return value
end

function steps.get(context, frame, state, step)
  local object, key = read_object(context, frame, state, step), read(frame, state, step.key)
  local upvalue = frame.prototype.dump.upvalues[step.upvalue]
  local noun = upvalue and upvalue.name == "_ENV" and "global" or "field"
  write(context, state, step.to, index(context, object, key, noun))
end

function steps.method(context, frame, state, step)
  local object = read(frame, state, step.object)
  local method = index(context, object, read(frame, state, step.key), "method")
  state.registers[step.to], state.registers[step.to + 1] = method, object
end

function steps.set(context, frame, state, step)
  local object, key = read_object(context, frame, state, step), read(frame, state, step.key)
  operators.assign(context, object, key, read(frame, state, step.from))
end

function steps.table(context, _, state, step)
  write(context, state, step.to, context:new_object "table")
end

function steps.list(context, frame, state, step)
  local list, count = read_list(frame, state, step.at + 1, step.count < 0 and -1 or step.count + 1)
  for i = 1, count do
    context:overwrite(state.registers[step.at], step.before + i, list[i])
  end
end

function steps.binary(context, frame, state, step)
  local left, right = read(frame, state, step.left), read(frame, state, step.right)
  write(context, state, step.to, operators.arithmetic(context, step.event, left, right))
end

function steps.unary(context, frame, state, step)
  local value = read(frame, state, step.from)
  if step.event == "not" then
    value = values.boolean(negate(values.truth(value)))
  elseif step.event == "len" then
    value = operators.length(context, value)
  else
    value = operators.arithmetic(context, step.event, value, value)
  end
  write(context, state, step.to, value)
end

function steps.concat(context, frame, state, step)
  local parts, count = read_list(frame, state, step.at, step.count)
  for i = count - 1, 1, -1 do
    parts[i] = operators.arithmetic(context, "concat", parts[i], parts[i + 1])
  end
  state.registers[step.at] = parts[1]
end

-- A `return` closes its variables with no step of this kind, so their values are not needed.
function steps.close(_, _, state, step) states.trim(state, step.at) end

function steps.to_be_closed(context)
  context:refuse "a shader cannot have a <close> variable: use a plain local"
end

function steps.compare(context, frame, state, step)
  local left, right = read(frame, state, step.left), read(frame, state, step.right)
  local holds = operators.compare(context, step.event, left, right)
  if not step.wanted then holds = negate(holds) end
  return branch(context, frame, state, step, holds)
end

function steps.test(context, frame, state, step)
  local value = read(frame, state, step.from)
  local holds = values.truth(value)
  if not step.wanted then holds = negate(holds) end
  return branch(context, frame, state, step, holds, step.to and function(leaving)
    context.active = leaving.where
    write(context, leaving, step.to, values.narrow(value, leaving.where))
  end)
end

function steps.call(context, frame, state, step)
  local callee = read(frame, state, step.at)
  local arguments, count = read_list(frame, state, step.at + 1, step.count)
  write_list(
    state,
    step.at,
    step.results,
    operators.call(context, callee, table.unpack(arguments, 1, count))
  )
end

steps["return"] = function(context, frame, state, step)
  local results, count = read_list(frame, state, step.at, step.count)
  local registers = table.move(results, 1, count, 0, {})
  local returned = { where = state.where, registers = registers, top = count }
  states.wait(context, frame, states.RETURNED, returned)
  return true
end

local function loop_number(context, value, name)
  if not values.is_number(value) then context:fail("'for' %s must be a number", name) end
  return value
end

-- The top of a numeric `for`. Its registers hold the count, limit, step and visible variable.
function steps.count(context, frame, state, step)
  local registers, at = state.registers, step.at
  local now = context:split(loop_number, registers[at], "initial value")
  local limit = context:split(loop_number, registers[at + 1], "limit")
  local stride = context:split(loop_number, registers[at + 2], "step")
  if stride == 0 then context:fail(ZERO_STEP) end
  if math.type(stride) == "float" and math.type(now) then now = now + 0.0 end
  registers[at], registers[at + 1], registers[at + 2], registers[at + 3] = now, limit, stride, now
  local within
  if type(stride) == "number" then
    within = stride > 0 and ops.less_equal(now, limit) or ops.less_equal(limit, now)
  else
    local stuck = both(state.where, logic.holds(ops.equal(stride, 0)))
    if stuck then context:trap(stuck, context:where() .. ZERO_STEP) end
    within = ops.select(ops.less(0, stride), ops.less_equal(now, limit), ops.less_equal(limit, now))
  end
  return branch(context, frame, state, step, negate(logic.holds(within)))
end

function steps.advance(_, _, state, step)
  local registers = state.registers
  registers[step.at] = registers[step.at] + registers[step.at + 2]
end

-- The top of a generic `for`. Its registers hold the iterator, its two arguments, a value to close
-- and the visible variables.
function steps.iterate(context, frame, state, step)
  local held, at = read_list(frame, state, step.at, 3), step.at
  write_list(state, at + 4, step.results, operators.call(context, held[1], held[2], held[3]))
  state.registers[at + 2] = state.registers[at + 4]
  return branch(context, frame, state, step, negate(values.is_present(state.registers[at + 4])))
end

local function share_register(context, frame, state, register)
  local value = state.registers[register]
  if states.is_box(value) then return value end
  local box = context:new_object("box", frame.entered)
  context:overwrite(box, "value", value)
  state.registers[register] = box
  return box
end

function steps.closure(context, frame, state, step)
  local prototype, upvalues = bytecode.nested(frame.prototype, step.index), {}
  for i, upvalue in ipairs(prototype.dump.upvalues) do
    upvalues[i] = upvalue.in_register and share_register(context, frame, state, upvalue.index)
      or find_upvalue(frame.closure, upvalue.index + 1)
  end
  context.objects = context.objects + 1
  local closure = { kind = "closure", prototype = prototype, upvalues = upvalues }
  closure.internal, closure.serial = frame.closure.internal, context.objects
  write(context, state, step.to, closure)
end

function steps.varargs(context, frame, state, step)
  local extra, first = frame.arguments, frame.prototype.dump.parameters + 1
  if step.results == 1 then return write(context, state, step.at, extra[first]) end
  write_list(state, step.at, step.results, table.unpack(extra, first, extra.n))
end

return steps
