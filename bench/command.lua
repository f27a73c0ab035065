-- lua bench/command.lua MODEL [CASE...]
-- Times the command as a whole process: `start`, `render` (beside f3d, which needs a display),
-- `mp4` (beside ffmpeg alone on the same frames) and `png`. It needs GNU time, and a built tree.
local Sandbox, core = require "spec.support.sandbox", require "rast.core"

local box <close> = Sandbox.new()
local model = assert(core.real_path(arg[1] or ""), "give a model's path")
local RAST = Sandbox.line { Sandbox.LUA, Sandbox.RAST }
local MODEL = Sandbox.quote(model)
local TURN = ("%s turntable %s --size 1920x1080 --seconds 4 -o "):format(RAST, MODEL)

local function time(name, runs, line)
  local results = {}
  for i = 1, runs do
    local started = core.now()
    local status, _, log = box:run("env time -f '%M %P' " .. line)
    assert(status == 0, log)
    results[i] = { core.now() - started, log:match "(%d+) (%S+)\n$" }
  end
  table.sort(results, function(a, b) return a[1] < b[1] end)
  local seconds, kibibytes, busy = table.unpack(results[(runs + 1) // 2])
  print(("%-22s %8.1f ms %6.1f MiB %6s CPU"):format(name, 1000 * seconds, kibibytes / 1024, busy))
end

local cases = {}

function cases.start()
  local timer = "local t = os.clock(); require 'rast'; print(1000 * (os.clock() - t))"
  print(("%-22s %8.2f ms"):format("require rast", select(2, box:run { Sandbox.LUA, "-e", timer })))
  time("rast --version", 21, RAST .. " --version")
end

function cases.render()
  time("rast render", 11, ("%s render %s --size 512"):format(RAST, MODEL))
  time("f3d", 3, ("f3d %s --resolution 512,512 --output f3d.png"):format(MODEL))
end

function cases.mp4()
  time("turntable to MP4", 1, TURN .. "a.mp4")
  box:run(TURN .. "a.apng && ffmpeg -i a.apng -f rawvideo -pix_fmt rgba raw")
  local input = "-f rawvideo -pixel_format rgba -video_size 1920x1080 -i raw"
  time("ffmpeg alone", 1, ("ffmpeg %s -pix_fmt yuv420p -crf 18 b.mp4"):format(input))
end

function cases.png() time("turntable to PNG", 1, TURN .. "%04d.png") end

for _, name in ipairs(arg[2] and { table.unpack(arg, 2) } or { "start", "render", "mp4", "png" }) do
  assert(cases[name], "there is no case " .. name)()
end
