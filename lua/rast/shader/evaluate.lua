-- Reads a call to a Lua function for all items at once: what is known is computed, and the rest
-- becomes nodes of the graph. States take their steps in the order of the code, so all that can
-- reach a label have joined before any leaves it.
local loops = require "rast.shader.loops"
local states = require "rast.shader.states"
local steps = require "rast.shader.steps"

local MAX_CALL_DEPTH = 1000
local MAX_STEPS = 1000000
local MAX_NODES = 30000

local function check_size(context)
  local graph = context.graph
  if context.steps > MAX_STEPS then
    context:give_up("this loop or recursion does not end within %d steps", MAX_STEPS)
  elseif graph.size > MAX_NODES then
    context:give_up(
      "the shader is too large: it has over %d operations once written out",
      MAX_NODES
    )
  end
end

-- Takes steps up to the next label.
local function run_state(context, frame, pc, state)
  local code, labels = frame.prototype.steps, frame.prototype.labels
  repeat
    local step = code[pc]
    frame.pc, context.steps = pc, context.steps + 1
    if steps[step.op](context, frame, state, step) then return end
    pc = step.next
  until labels[pc]
  states.jump(context, frame, pc, state)
end

local function first_waiting(frame, loop)
  local found, inside = nil, loop and loop.members or frame.prototype.steps
  for pc in pairs(frame.waiting) do
    if inside[pc] and pc <= (found or pc) then found = pc end
  end
  return found
end

-- The outermost loop around `pc` that lies inside `outer`.
local function loop_within(prototype, pc, outer)
  local loop = prototype.loop_at[pc]
  if loop == outer then return nil end
  while loop.parent ~= outer do
    loop = loop.parent
  end
  return loop
end

local function resume(context, frame, pc)
  local state = frame.waiting[pc]
  frame.waiting[pc], frame.pc = nil, pc
  check_size(context)
  if state.where == context.guarded then
    context.active = state.where
    return run_state(context, frame, pc, state)
  end
  local _, problem = context:attempt(state.where, run_state, context, frame, pc, state)
  frame.problem = frame.problem or problem
end

-- Runs every state that waits inside `loop`, or anywhere in the function.
local function run_range(context, frame, loop)
  while true do
    local pc = first_waiting(frame, loop)
    if not pc then return end
    local inner = loop_within(frame.prototype, pc, loop)
    if inner then
      loops.run(context, frame, inner, run_range)
    else
      resume(context, frame, pc)
    end
  end
end

---Calls a closure for the active items, and returns its results.
---@param context rast.shader.Context
return function(context, closure, ...)
  local caller, prototype, arguments = context.frame, closure.prototype, table.pack(...)
  local depth = caller and caller.depth + 1 or 1
  if depth > MAX_CALL_DEPTH then
    context:refuse "this recursion does not end: give it a known depth, or use a loop"
  end
  local registers = table.move(arguments, 1, prototype.dump.parameters, 0, {})
  local state = { where = context.active, registers = registers, top = prototype.dump.registers }
  local frame = { closure = closure, prototype = prototype, arguments = arguments, depth = depth }
  frame.caller, frame.entered, frame.waiting = caller, context.active, { state }
  context.frame = frame
  run_range(context, frame, nil)
  local returned = frame.waiting[states.RETURNED]
  if not returned then error(frame.problem) end
  context.frame, context.last_frame, context.active = caller, frame, frame.entered
  return table.unpack(returned.registers, 0, returned.top - 1)
end
