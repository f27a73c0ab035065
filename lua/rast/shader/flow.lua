-- Finds a function's labels and loops.
--
-- Steps that cannot lead to another round, such as the block before a `break` or a `return`, are
-- not part of their loop. They run once after it, rather than in each round that an item leaves in.

---@class rast.shader.Loop
---@field first integer
---@field last integer
---@field members table<integer, true> its steps
---@field parent rast.shader.Loop?
---@field live integer how many registers carry values into a round

local flow = {}

---How many registers hold local variables at a step. Stripped code does not say, so all may.
---@param prototype rast.shader.Prototype
---@param pc integer
---@return integer
function flow.locals_at(prototype, pc)
  local dump, count = prototype.dump, 0
  if #dump.lines == 0 then return dump.registers end
  for _, variable in ipairs(dump.locals) do
    if variable.first <= pc and pc <= variable.last then count = count + 1 end
  end
  return count
end

local function live_registers(prototype, pc)
  local step = prototype.steps[pc]
  if step.op == "count" then return step.at + 3 end
  return step.op == "iterate" and step.at + 4 or flow.locals_at(prototype, pc)
end

-- Returns the steps that lead to each step, and the loops in the order of their starts.
local function mark_labels(prototype)
  local sources, loops = {}, {}
  local function lead(from, to, jumps)
    sources[to] = sources[to] or {}
    table.insert(sources[to], from)
    if jumps then prototype.labels[to] = true end
  end
  for pc, step in ipairs(prototype.steps) do
    if step.op ~= "return" then lead(pc, step.next, step.next ~= pc + 1 or step.target) end
    if step.target then lead(pc, step.target, true) end
  end
  for pc = 1, #prototype.steps do
    local last = sources[pc] and sources[pc][#sources[pc]] or 0
    if last >= pc then
      loops[#loops + 1] = { first = pc, last = last, live = live_registers(prototype, pc) }
    end
  end
  return sources, loops
end

-- Whether a goto leads into the middle of a loop.
local function is_tangled(loops, sources)
  for _, loop in ipairs(loops) do
    for pc = loop.first + 1, loop.last do
      local from = sources[pc]
      if from and (from[1] < loop.first or from[#from] > loop.last) then return true end
    end
  end
  return false
end

-- Where two loops overlap, the earlier is stretched around the later.
local function take_whole_ranges(loops)
  for i = #loops, 1, -1 do
    local loop = loops[i]
    for _, later in ipairs { table.unpack(loops, i + 1) } do
      if later.first <= loop.last then loop.last = math.max(loop.last, later.last) end
    end
    loop.members = {}
    for pc = loop.first, loop.last do
      loop.members[pc] = true
    end
  end
end

local function steps_leading_back(loop, sources)
  local found, members = { loop.first }, { [loop.first] = true }
  for _, pc in ipairs(found) do
    for _, from in ipairs(sources[pc] or {}) do
      if from > loop.first and not members[from] then
        members[from], found[#found + 1] = true, from
      end
    end
  end
  return members
end

---Fills in `labels` and `loop_at`.
---@param prototype rast.shader.Prototype
function flow.map(prototype)
  local sources, loops = mark_labels(prototype)
  if is_tangled(loops, sources) then take_whole_ranges(loops) end
  for _, loop in ipairs(loops) do
    loop.members = loop.members or steps_leading_back(loop, sources)
    loop.parent = prototype.loop_at[loop.first]
    for pc in pairs(loop.members) do
      prototype.loop_at[pc] = loop
    end
  end
end

return flow
