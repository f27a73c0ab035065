-- How the benchmarks measure and print. Times are in seconds, by the wall clock.
local now = require("rast.core").now

local BUDGET, MOST_RUNS = 0.05, 200
local UNITS = { { 1e-3, "ms" }, { 1e-6, "us" }, { 1e-9, "ns" } }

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

---@param seconds number
---@return string
function timing.format(seconds)
  for i, unit in ipairs(UNITS) do
    if seconds >= unit[1] or i == #UNITS then
      return ("%7.2f %s"):format(seconds / unit[1], unit[2])
    end
  end
  return ""
end

---Prints a line. `note` is any text or, with `other`, the name of the floor or peer that took so long.
---@param name string
---@param seconds number
---@param note? string
---@param other? number
function timing.report(name, seconds, note, other)
  if other then note = ("%6.2f x %s of %s"):format(seconds / other, timing.format(other), note) end
  print(("%-44s %s  %s"):format(name, timing.format(seconds), note or ""))
end

return timing
