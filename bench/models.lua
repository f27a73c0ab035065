-- Times whole models: loading, the first frame, later frames at 1080p, and posing.
-- Usage: lua5.4 bench/models.lua MODEL [PANORAMA]
local rast = require "rast"
local timing = require "bench.timing"

local function report_median(name, job) timing.report(name, timing.median(21, job)) end

local function peak_megabytes()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmHWM:%s*(%d+)" * 1024 / 1e6
end

local scene = rast.scene { environment = arg[2] and rast.texture.load(arg[2]) }
local frame, model = rast.framebuffer(1920, 1080), nil
local function render() frame:render(scene) end

timing.report("load", timing.once(function() model = scene:add(rast.load(arg[1])) end))
timing.report("first frame", timing.once(render))
print(("%-44s %7.0f MB"):format("peak memory", peak_megabytes()))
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
