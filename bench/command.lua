-- lua bench/command.lua MODEL [CASE...]
-- Times the command as a whole process: `start`, `info`, `convert`, `render` (beside f3d, which
-- needs a display), `mp4` (beside ffmpeg alone on the same frames) and `png`. It needs GNU time.
local Sandbox, core = require "spec.support.sandbox", require "rast.core"
local timing = require "bench.timing"

local box <close> = Sandbox.new()
local model = assert(core.real_path(arg[1] or ""), "give a model's path")
local RAST = Sandbox.line { Sandbox.LUA, Sandbox.RAST }
local MODEL = Sandbox.quote(model)
local TURN = ("%s turntable %s --size 1920x1080 --seconds 4 -o "):format(RAST, MODEL)

local function time(name, runs, line)
  local kibibytes, busy
  local seconds = timing.median(runs, function()
    local status, _, log = box:run("env time -f '%M %P' " .. line)
    assert(status == 0, log)
    kibibytes, busy = log:match "(%d+) (%S+)\n$"
  end)
  timing.report(name, seconds, ("%6.1f MiB %6s CPU"):format(kibibytes / 1024, busy))
end

local cases = {}

function cases.start()
  local timer = "local t = os.clock(); require 'rast'; print(os.clock() - t)"
  local _, printed = box:run { Sandbox.LUA, "-e", timer }
  timing.report("require rast", assert(tonumber(printed)))
  time("rast --version", 21, RAST .. " --version")
end

function cases.render()
  time("rast render", 11, ("%s render %s --size 512"):format(RAST, MODEL))
  time("f3d", 3, ("f3d %s --resolution 512,512 --output f3d.png"):format(MODEL))
end

function cases.info() time("rast info", 11, ("%s info %s"):format(RAST, MODEL)) end

function cases.convert()
  time("rast convert to GLB", 11, ("%s convert %s a.glb"):format(RAST, MODEL))
end

function cases.mp4()
  time("turntable to MP4", 1, TURN .. "a.mp4")
  box:run(TURN .. "a.apng && ffmpeg -i a.apng -f rawvideo -pix_fmt rgba raw")
  local input = "-f rawvideo -pixel_format rgba -video_size 1920x1080 -i raw"
  time("ffmpeg alone", 1, ("ffmpeg %s -pix_fmt yuv420p -crf 18 b.mp4"):format(input))
end

function cases.png() time("turntable to PNG", 1, TURN .. "%04d.png") end

local ALL = { "start", "info", "convert", "render", "mp4", "png" }
for _, name in ipairs(arg[2] and { table.unpack(arg, 2) } or ALL) do
  assert(cases[name], "there is no case " .. name)()
end
