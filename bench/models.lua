-- Times whole models: loading, the first frame, later frames at 1080p, and posing.
-- Usage: lua5.4 bench/models.lua MODEL [PANORAMA]
local now = require("system").monotime
local rast = require "rast"

local function seconds(job, ...)
  local start = now()
  job(...)
  return now() - start
end

local function report(name, time) print(("%-28s %8.3f ms"):format(name, time * 1e3)) end

local function report_median(name, job)
  local times = {}
  for i = 1, 21 do
    times[i] = seconds(job, i)
  end
  table.sort(times)
  report(name, times[11])
end

local function peak_megabytes()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmHWM:%s*(%d+)" * 1024 / 1e6
end

local scene = rast.scene { environment = arg[2] and rast.texture.load(arg[2]) }
local frame, model = rast.framebuffer(1920, 1080), nil
local function render() frame:render(scene) end

report("load", seconds(function() model = scene:add(rast.load(arg[1])) end))
report("first frame", seconds(render))
print(("%-28s %8.0f MB"):format("peak memory", peak_megabytes()))
report_median("frame, 4 samples", render)
frame = rast.framebuffer(1920, 1080, { samples = 1 })
report_median("frame, 1 sample", render)
if scene.environment then
  scene.background = "environment"
  report_median("  before the panorama", render)
end
if model.animations[1] then
  report_median("pose", function(i) model:pose(1, i / 25) end)
  report_median("pose and frame", function(i)
    model:pose(1, i / 25)
    render()
  end)
end
