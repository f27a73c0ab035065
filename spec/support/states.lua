-- Several Lua states use rast at once on threads of their own, in coroutines too, and are closed
-- while the others still work. Then the process forks. With the argument "alone" the child starts
-- no threads, which ThreadSanitizer cannot follow there.
local host = require "spec.support.host"

local WORK = [[
  local rast, features = require "rast", require "spec.support.features"
  local names, threads = ...
  local function work()
    for name in names:gmatch "%S+" do
      rast.threads(threads)
      local result = features[name]()
      coroutine.yield(result.pixels and result:pixels() or result.triangle_count or result)
    end
  end
  local first, second = coroutine.wrap(work), coroutine.wrap(work)
  for name in names:gmatch "%S+" do
    assert(first() == second(), name .. " differs")
  end
]]

local function state(names, threads) return ("load(%q)(%q, %d)"):format(WORK, names, threads) end

local function round()
  return host.run_states(
    state("samples-4 pbr shadow-automatic file-jpg shader", 4),
    state("shader model filter-ewa pbr shadow-volume sdf", 3),
    state("simplify remesh isosurface file-glb loop samples-8", 4),
    state("file-jpg lowpass blur shadow-area buffer-depth file-obj", 2),
    state("fill", 7)
  )
end

local function render_alone()
  require("rast").threads(1)
  return require("spec.support.features").pbr() ~= nil
end

assert(round())
require("spec.support.features").pbr() -- so that there are workers to lose
local child_succeeded = host.fork_and_wait()
if child_succeeded == nil then os.exit((arg[1] == "alone" and render_alone or round)(), true) end
assert(child_succeeded and round())
print "done"
