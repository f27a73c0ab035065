-- How the benchmarks measure and print. Times are in seconds, by the wall clock.
local now = require("rast.core").now

local BUDGET, MOST_RUNS = 0.05, 200

local timing = {}

---One run. What `job` returns is closed after the clock has stopped.
---@param job fun(run: integer): any
---@param run? integer
---@return number
function timing.once(job, run)
  local start = now()
  local _ <close> = job(run or 1)
  return now() - start
end

---The shortest of three runs, or of as many more as fit in a twentieth of a second.
---@param job fun(run: integer): any
---@return number
function timing.least(job)
  local best, deadline = math.huge, now() + BUDGET
  for run = 1, MOST_RUNS do
    best = math.min(best, timing.once(job, run))
    if run >= 3 and now() > deadline then break end
  end
  return best
end

---@param runs integer an odd number
---@param job fun(run: integer): any
---@return number
function timing.median(runs, job)
  local times = {}
  for run = 1, runs do
    times[run] = timing.once(job, run)
  end
  table.sort(times)
  return times[(runs + 1) // 2]
end

---The shortest time of each job. Taking turns evens out noise, for a ratio between them.
---@param rounds integer
---@param ... fun(run: integer): any
---@return number ...
function timing.in_turns(rounds, ...)
  local jobs, best = { ... }, {}
  for round = 1, rounds do
    for i, job in ipairs(jobs) do
      best[i] = math.min(best[i] or math.huge, timing.once(job, round))
    end
  end
  return table.unpack(best)
end

---The time of one call of a step too short to time alone, with its share of garbage collection.
---@param step fun(i: integer): any
---@param count? integer calls in a run
---@return number
function timing.each(step, count)
  count = count or 5000
  collectgarbage()
  return timing.median(5, function()
    for i = 1, count do
      step(i)
    end
  end) / count
end

local function with_unit(seconds)
  if seconds >= 1e-3 then return ("%7.2f ms"):format(seconds * 1e3) end
  if seconds >= 1e-6 then return ("%7.2f us"):format(seconds * 1e6) end
  return ("%7.2f ns"):format(seconds * 1e9)
end

---Prints a line. With `other`, `note` names the floor or the peer that took that long.
---@param name string
---@param seconds number
---@param note? string
---@param other? number
function timing.report(name, seconds, note, other)
  if other then note = ("%6.2f x %s, %s"):format(seconds / other, with_unit(other), note) end
  print(("%-44s %s  %s"):format(name, with_unit(seconds), note or ""))
end

return timing
