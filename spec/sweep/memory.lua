-- Fails each allocation of each call in turn: the core's, and then Lua's own, of which
-- there are so many that the later ones are thinned out.
local core, judge = require "rast.core", require "spec.sweep.judge"
local host, samples = require "spec.support.host", require "spec.sweep.samples"

local function memory_in_use()
  samples.made = {}
  judge.use(core.public.node())
  collectgarbage()
  collectgarbage()
  return (core.memory())
end

local function call_and_use(fail_after, count, fn, arguments)
  fail_after(count)
  local result = fn(table.unpack(arguments, 1, arguments.n))
  judge.put_to_work(result)
end

---Returns whether the call got as far as the failure.
local function try(name, fail_after, count)
  local fn, arguments = judge.prepare(name)
  local done, message = pcall(call_and_use, fail_after, count, fn, arguments)
  local reached = fail_after(-1) < 0
  if not done and not tostring(message):find "not enough memory" then judge.complain(message) end
  -- Its arguments must have survived.
  if reached and not done and not name:find ":close" then
    done, message = pcall(fn, table.unpack(arguments, 1, arguments.n))
    if not done then judge.complain("afterwards, " .. message) end
  end
  return reached
end

local function sweep(name)
  try(name, core.fail_allocation_after, 1 << 40) -- fills the caches that last
  local before = memory_in_use()
  for _, allocator in ipairs {
    { "the core's", core.fail_allocation_after, 0 },
    { "Lua's", host.fail_allocation_after, 16 },
  } do
    local whose, fail_after, thinning = table.unpack(allocator)
    local count, reached = 0, true
    while reached do
      if thinning == 0 or judge.is_due() then
        judge.announce(name, "without", whose, "allocation", count + 1)
        reached = try(name, fail_after, count)
      end
      count = count + 1 + (thinning > 0 and count // thinning or 0)
    end
    judge.tried = judge.tried - 1
    if memory_in_use() > before then judge.complain "a leak, here or before" end
  end
end

return { call = sweep }
