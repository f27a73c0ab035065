-- Closes the arguments of each call in the middle of it, from a finalizer, at each of the first
-- places where Lua can collect. Whatever the call has not anchored is collected there too.
local judge, samples = require "spec.sweep.judge", require "spec.sweep.samples"

local PLACES = 10

local countdown = 0
local Fuse = {}

local function relax() collectgarbage("incremental", 200, 100, 13) end

function Fuse.__gc()
  countdown = countdown - 1
  if countdown > 0 then setmetatable({}, Fuse) end
  if countdown == 0 then samples.ruin() end
end

local function call_with_fuse(place, fn, arguments)
  collectgarbage("setpause", 0) -- with steps this large, a whole cycle at every chance
  collectgarbage("incremental", 0, 1000, 40)
  collectgarbage "step"
  countdown = place
  setmetatable({}, Fuse)
  return fn(table.unpack(arguments, 1, arguments.n))
end

local function sweep(name)
  if not judge.is_due() then return end
  local place = 1
  repeat
    local fn, arguments = judge.prepare(name)
    if not samples.made[1] then return end
    judge.announce(name, "with all closed at collection", place)
    local done, result = judge.attempt(call_with_fuse, place, fn, arguments)
    local reached = countdown <= 0
    countdown = 0
    relax()
    if done then judge.use(result) end
    place = place + 1 + place // PLACES * place
  until not reached or place > PLACES * PLACES
end

return { call = sweep }
