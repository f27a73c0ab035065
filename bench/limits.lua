-- lua bench/limits.lua, after `make test`
-- The slowest case, in seconds of CPU, of each of the specs' scripts that try rast's limits.
local Sandbox, timing = require "spec.support.sandbox", require "bench.timing"

local box <close> = Sandbox.new()

local function report_slowest(title, script, argument)
  local line = Sandbox.line { Sandbox.LUA, "spec/support/" .. script, box.folder, argument }
  local output <close> = assert(io.popen(line))
  local slowest, most = "none", 0.0
  for name, printed in output:read("a"):gmatch "([^\t\n]+)\t(%S+)" do
    local seconds = assert(tonumber(printed))
    if seconds > most then
      slowest, most = name, seconds
    end
  end
  timing.report(title, most, slowest)
end

report_slowest("refusal past a limit", "refusals.lua", "timed")
report_slowest("awkward file, 10,000 items", "hostile.lua", "10000")
report_slowest("awkward file, 100,000 items", "hostile.lua", "100000")
report_slowest("work after Ctrl-C", "interruptions.lua", "")
