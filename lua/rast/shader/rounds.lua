-- Writes the instructions of a loop, for assemble.lua.
--
-- A round has a stage for each test, then one for the values that it hands to the next round. The
-- items that leave at a test take with them what the loop's keeps hold by then.
local core = require "rast.core"
local schedule = require "rast.shader.schedule"
local varies = require("rast.shader.graph").varies

local CODES = core.machine()
local ROUND_COST = 4

local function is_in(value, loop) return type(value) == "table" and value.scope == loop end

local function stage_roots(loop)
  local stages = { table.move(loop.effects, 1, #loop.effects, 1, {}) }
  for i, test in ipairs(loop.tests) do
    local roots = table.move(test.operands, 1, #test.operands, 1, {})
    for _, keep in ipairs(loop.keeps) do
      roots[#roots + 1] = keep[i]
    end
    stages[i + 1] = roots
  end
  local handed_on = {}
  for _, carried in ipairs(loop.carried) do
    handed_on[#handed_on + 1] = carried.next
  end
  stages[#stages + 1] = handed_on
  return table.unpack(stages)
end

-- The value from before the loop that `keep` has at every test that varies, if there is one.
local function steady_value(keep, loop)
  local steady = nil
  for i, test in ipairs(loop.tests) do
    if test.varying and steady and steady ~= keep[i] then return nil end
    if test.varying then steady = keep[i] end
  end
  return not is_in(steady, loop) and steady or nil
end

local function emit_keep(assembler, keep, value)
  if not keep.varying then return assembler:emit_copy(keep, value) end
  local code = varies(value) and CODES.keep_column or CODES.keep_scalar
  assembler:emit { code, keep, assembler:operand(value) }
end

-- `held` has what each keep holds for the live items. At a test that does not vary they all leave
-- together, so nothing need be kept until they do. Returns the label past such a test.
local function emit_exit(assembler, loop, i, held, done)
  local test, stay = loop.tests[i], {}
  local stale = {}
  for _, keep in ipairs(loop.keeps) do
    if held[keep] ~= keep[i] then stale[#stale + 1] = keep end
    if test.varying then held[keep] = keep[i] end
  end
  local fused = test.varying and table.remove(stale) or nil
  if not test.varying then assembler:emit_test(test, not test.wanted, stay) end
  for _, keep in ipairs(stale) do
    emit_keep(assembler, keep, keep[i])
  end
  if test.varying then
    assembler:emit_test(test, test.wanted, done, fused, fused and fused[i])
    return nil
  end
  assembler:emit { CODES.jump, done }
  assembler:emit { label = stay }
  return stay
end

-- The counter and its limit, if a round begins by testing that one is below the other.
local function leading_count(loop, stages)
  local test = loop.tests[1]
  if not test or test.varying or not test.wanted or #stages[1] + #stages[2] > 0 then return nil end
  local counter, limit = table.unpack(test.operands)
  if type(counter) ~= "table" or counter.scope ~= loop or not counter.stride then return nil end
  if limit and not is_in(limit, loop) then return counter, limit end
end

local function mentions(instruction, node)
  for _, word in ipairs(instruction.holds or instruction) do
    if word == node then return true end
  end
  return false
end

-- Whether a round is done with a carried column by the time that it computes the next value.
local function can_overwrite(body, carried)
  for at = #body, 1, -1 do
    local instruction = body[at]
    local defined = instruction.defines
    if defined and defined[1] == carried.next then return instruction.in_place end
    if mentions(instruction, carried) then return false end
  end
end

local function emit_repeat(assembler, node, top, past_test, counter, limit)
  local loop, cost, swaps = node.body, ROUND_COST, {}
  for _, carried in ipairs(loop.carried) do
    if carried.varying and can_overwrite(assembler.body, carried) then
      carried.next.overwrites = carried
    elseif carried.varying then
      table.move({ carried, carried.next }, 1, 2, #swaps + 1, swaps)
    elseif not carried.stride then
      assembler:emit_copy(carried, carried.next)
    elseif carried ~= counter then
      assembler:emit_operands({ CODES["add:"] }, { carried, carried, carried.stride, 0, 0 })
    end
  end
  for _, inner in ipairs(loop.nodes) do
    cost = cost + schedule.cost(inner)
  end
  local words = { CODES[counter and "repeat_counting" or "repeat"] }
  assembler:emit_operands(words, counter and { counter, counter.stride, limit } or {})
  if counter then words[#words + 1] = past_test end
  local rest = { top, cost, assembler:message(node.message), #swaps // 2, table.unpack(swaps) }
  table.move(rest, 1, #rest, #words + 1, words)
end

-- A column that was computed for this alone is taken over rather than copied.
local function emit_start(assembler, carried)
  local first = carried.first
  if varies(first) and first.code and first.uses == 1 and is_in(first, carried.scope.parent) then
    carried.overwrites = first
    assembler:emit { defines = { carried } }
  else
    assembler:emit_copy(carried, first)
  end
end

local function emit_rounds(assembler, node, done)
  local loop, top, held = node.body, {}, {}
  assembler:emit_tests(node.tests, done)
  for _, carried in ipairs(loop.carried) do
    emit_start(assembler, carried)
  end
  for _, keep in ipairs(loop.keeps) do
    held[keep] = steady_value(keep, loop)
    if held[keep] then emit_keep(assembler, keep, held[keep]) end
  end
  assembler:emit { label = top }
  local stages, past_tests = { schedule.sequences(loop, stage_roots(loop)) }, {}
  for i, stage in ipairs(stages) do
    assembler:emit_sequence(stage)
    if loop.tests[i - 1] then past_tests[i - 1] = emit_exit(assembler, loop, i - 1, held, done) end
  end
  emit_repeat(assembler, node, top, past_tests[1], leading_count(loop, stages))
end

---@param node table whose `op` is "loop"
return function(assembler, node)
  local loop = node.body
  assembler:emit { defines = loop.keeps }
  assembler:enclose(function(done) emit_rounds(assembler, node, done) end)
  for _, list in ipairs { loop.needs, loop.carried, loop.keeps } do
    assembler:emit { holds = list }
  end
end
