-- lua spec/sweep/run.lua SWEEP [PATTERN]: runs a sweep over the calls whose names match. It prints
-- each problem, and last the number of trials. Files go to the folder RAST_SWEEP_FOLDER.
local calls, exports = require "spec.sweep.calls", require "spec.sweep.exports"
local judge, samples = require "spec.sweep.judge", require "spec.sweep.samples"
local rast = require "rast"

local sweep, pattern = require("spec.sweep." .. arg[1]), arg[2] or ""

io.stdout:setvbuf "line"
rast.threads(1)
rast.on_warning = function() end
if not package.searchpath("rast.sdl", package.cpath) then exports.window = nil end

local names, covered = {}, {}
for name in pairs(calls) do
  covered[name:match "%S+"] = true
  if exports[name:match "%S+"] and name:find(pattern) then table.insert(names, name) end
end
table.sort(names)
for name in pairs(exports) do
  if not covered[name] then print(name .. " needs a call in spec/sweep/calls.lua") end
end

for _, name in ipairs(names) do
  local fn, arguments = judge.prepare(name)
  local done, message = pcall(fn, table.unpack(arguments, 1, arguments.n))
  if done then
    sweep.call(name)
  else
    print(("%s: its valid call fails: %s"):format(name, message))
  end
end
for _, kind in ipairs(sweep.kind and samples.KINDS or {}) do
  if (kind .. " fields"):find(pattern) then sweep.kind(kind) end
end
print(judge.tried .. " trials")
