-- Loops. One is written out round by round while that is cheap and every item takes the same
-- number of rounds. Otherwise it is kept: its body is read with nodes for whatever it changes,
-- again and again until no more turn up. A loop that cannot be kept is written out after all.
local Carried = require "rast.shader.carried"
local Context = require "rast.shader.context"
local logic = require "rast.shader.logic"
local states = require "rast.shader.states"

local both, negate, simplify = logic.both, logic.negate, logic.simplify

local UNROLLED_NODES = 500 -- past this, keeping a loop is quicker to compile and no slower to run
local ROUNDS_BEFORE_RETRY = 256
local MAX_PARTING_ROUNDS = 1024
local MAX_READINGS = 12
local MAX_DEPTH = 16
local STEPS_A_ROUND = 8 -- what going round costs the compiler

local ENDLESS = "this loop does not end: give it a limit, as in 'for _ = 1, 100 do'"

local Run = {}
Run.__index = Run

-- Reads one round. Returns the state that goes round again, and the others by where they wait.
function Run:round(waiting)
  local frame, back_at = self.frame, -self.loop.first
  frame.waiting = waiting
  self.run_range(self.context, frame, self.loop)
  local back = waiting[back_at]
  waiting[back_at], frame.waiting = nil, self.outer
  return back, waiting
end

local function sorted_places(waiting)
  local places = {}
  for place in pairs(waiting) do
    places[#places + 1] = place
  end
  table.sort(places)
  return places
end

function Run:release(exits)
  for _, place in ipairs(sorted_places(exits)) do
    states.wait(self.context, self.frame, place, exits[place])
  end
end

-- Every item that entered has left by one of the exits, so together they cover them all.
local function cover(entered, stopped, exits)
  local places, remaining = sorted_places(exits), entered
  for i, place in ipairs(places) do
    local state = exits[place]
    state.where = both(remaining, i == #places or simplify(state.where, stopped))
    remaining = both(remaining, negate(state.where))
    if not state.where then exits[place] = nil end
  end
end

-- The loop's stores assumed that every item had entered it.
local function spare_outsiders(context, carried, entered)
  for _, entry in ipairs(carried:written()) do
    local value = entry.object.fields[entry.key]
    context:overwrite(entry.object, entry.key, entry.old)
    context:store(entry.object, entry.key, value, entered)
  end
end

function Run:finish(carried, scope, back, exits, looping)
  local context, entered = self.context, carried.state.where
  local graph = context.graph
  carried:close(back)
  scope.tests = logic.tests(graph, simplify(back.where, entered))
  graph.scope, context.looping = scope.parent, looping
  self.frame.pc = self.loop.first
  local message = context:where() .. ENDLESS
  if not next(exits) then
    self.frame.problem = self.frame.problem or select(2, pcall(Context.raise, "error", message))
  end
  local tests = logic.tests(graph, simplify(entered, looping))
  scope.node = graph:add { op = "loop", body = scope, tests = tests, message = message }
  table.insert(scope.parent.effects, scope.node)
  spare_outsiders(context, carried, entered)
  cover(entered, both(entered, negate(back.where)), exits)
  return exits
end

-- Returns the loop's exits.
function Run:keep(carried, back)
  local context, live = self.context, self.loop.live
  local outer, looping = context.graph.scope, context.looping
  if outer.depth == MAX_DEPTH then context:refuse("loops nest more than %d deep", MAX_DEPTH) end
  carried:observe(back, live)
  for _ = 1, MAX_READINGS do
    context.graph.scope = outer
    context:rewind(carried.mark)
    self.scope =
      { parent = outer, depth = outer.depth + 1, effects = {}, keeps_rolling = self.retrying }
    local state = carried:open(self.scope)
    context.looping = state.where
    local exits
    back, exits = self:round { [self.loop.first] = state }
    if not back then break end
    if not carried:observe(back, live) then
      return self:finish(carried, self.scope, back, exits, looping)
    end
  end
  self.frame.pc = self.loop.first
  context:refuse "what this loop builds keeps growing: keep a running result instead"
end

-- Returns the exits, or nil having undone everything since `mark`.
function Run:try_keeping(start, mark, back)
  local context, problem_before = self.context, self.frame.problem
  local carried = Carried.new(context, start, mark)
  carried.exact = not self.retrying
  local outcome, problem = context:protect(self.keep, self, carried, back)
  if outcome then return outcome[2] end
  if problem.cause == "limit" or problem.loop and problem.loop ~= self.scope then error(problem) end
  self.frame.waiting, self.frame.problem = self.outer, problem_before
  self.obstacle, self.retrying = problem.message, true
  self.next_try = self.rounds < ROUNDS_BEFORE_RETRY and ROUNDS_BEFORE_RETRY or math.huge
  context:rewind(mark)
end

-- How many more rounds there will be, if this is a `for` over known numbers.
function Run:rounds_left(back)
  local step = self.frame.prototype.steps[self.loop.first]
  if step.op ~= "count" then return nil end
  local now, limit, stride = table.unpack(back.registers, step.at, step.at + 2)
  if math.type(now) and math.type(limit) and math.type(stride) then
    return (limit - now) / stride + 1
  end
end

function Run:should_keep(back, parted, round_size)
  if self.rounds < self.next_try then return false end
  if parted then return true end
  local left = self:rounds_left(back)
  if left then return left > 3 and left * round_size > UNROLLED_NODES end
  return round_size > 0 and self.context.graph.operations - self.first_size > UNROLLED_NODES
end

function Run:count_parting()
  self.partings = self.partings + 1
  if self.partings > MAX_PARTING_ROUNDS then Context.raise("refusal", self.obstacle) end
end

-- Reads one round from `state`. Returns the state for the next, if there is to be one.
function Run:advance(state)
  local context, first = self.context, self.loop.first
  local start, mark, size = states.copy(state), context:mark(), context.graph.operations
  local back, exits = self:round { [first] = state }
  local parted = back and next(exits) ~= nil
  if back and self:should_keep(back, parted, context.graph.operations - size) then
    local kept_exits = self:try_keeping(start, mark, back)
    if not kept_exits then return start end
    back, exits = nil, kept_exits
  elseif parted then
    self:count_parting()
  end
  self.rounds, context.steps = self.rounds + 1, context.steps + STEPS_A_ROUND
  self:release(exits)
  return back
end

local function take_waiting(frame, loop)
  local taken = {}
  for pc, state in pairs(frame.waiting) do
    if loop.members[pc] then
      taken[pc], frame.waiting[pc] = state, nil
    end
  end
  return taken
end

local loops = { ENDLESS = ENDLESS }

---Takes the states that wait inside `loop` to its exits.
---@param context rast.shader.Context
---@param loop rast.shader.Loop
---@param run_range fun(context: rast.shader.Context, frame: table, loop: rast.shader.Loop)
function loops.run(context, frame, loop, run_range)
  local run = { context = context, frame = frame, loop = loop, run_range = run_range }
  run.outer, run.first_size = frame.waiting, context.graph.operations
  run.rounds, run.partings, run.next_try = 0, 0, 0
  setmetatable(run, Run)
  local entering = take_waiting(frame, loop)
  local state = entering[loop.first]
  if #sorted_places(entering) > 1 or not state then -- by a goto into the middle
    local exits
    state, exits = run:round(entering)
    run:release(exits)
  end
  while state do
    states.trim(state, loop.live)
    state = run:advance(state)
  end
end

return loops
