-- Renders each scene with rast and with llvmpipe, a frame each in turn, and compares the time and
-- the picture.
local gl, llvmpipe = require "bench.gl", require "bench.render.llvmpipe"
local shapes = require "bench.render.shapes"

local parser = require "argparse"("bench/render/run", "Times rast beside Mesa llvmpipe.")
parser:argument("names", "Scenes to run; all by default."):args "*"
parser:option("--scenes", "A Lua file that lists more scenes."):count "*"
parser:option("--model", "The OBJ file for the scenes that show a model.")
parser:option("--frames", "Timed frames a scene.", "15"):convert(tonumber)
parser:option("--each", "Fail if a scene's ratio is below this.", "0"):convert(tonumber)
parser:option("--mean", "Fail if the geometric mean is below this.", "0"):convert(tonumber)
parser:option("--out", "Folder to write the pictures to, as PAM.")
parser:flag("--alone", "Time rast only, as for profiling.")
parser:flag("--self-check", "Put llvmpipe on both sides.")
local options = parser:parse()
local rast = options.self_check and llvmpipe or require "rast"
shapes.model_path = options.model

local WARM_UP_FRAMES, TIME_STEP = 3, 0.07

local function median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

-- Returns the frame, and a function that draws it at a time and gives the milliseconds taken.
local function prepare(renderer, case)
  local scene, camera, move = case.build(renderer)
  local frame = renderer.framebuffer(case.width, case.height, { samples = case.samples or 1 })
  local function draw(t)
    local start = gl.milliseconds()
    move(t)
    local moving = gl.milliseconds() - start
    frame:render(scene, camera)
    if renderer == llvmpipe then return moving + frame.milliseconds end
    frame:get(0, 0)
    return gl.milliseconds() - start
  end
  return frame, draw
end

local function pixels_of(frame, case, who)
  local pixels = frame:pixels()
  if options.out then
    local file <close> = assert(io.open(("%s/%s-%s.pam"):format(options.out, case.name, who), "wb"))
    local header = "P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
    assert(file:write(header:format(case.width, case.height), pixels))
  end
  return pixels
end

local function measure(case)
  case.width, case.height = case.width or 1920, case.height or 1080
  local our_frame, draw_ours = prepare(rast, case)
  local their_frame, draw_theirs
  if not (case.alone or options.alone) then
    their_frame, draw_theirs = prepare(llvmpipe, case)
  end
  local ours, theirs, ratios = {}, {}, {}
  for i = 1 - WARM_UP_FRAMES, options.frames do
    local a, b = draw_ours(i * TIME_STEP), draw_theirs and draw_theirs(i * TIME_STEP)
    if i > 0 then
      ours[i], theirs[i], ratios[i] = a, b, b and b / a
    end
  end
  local result, our_pixels = { ours = median(ours) }, pixels_of(our_frame, case, "rast")
  if not their_frame then return result end
  local squared_error, off = gl.difference(our_pixels, pixels_of(their_frame, case, "llvmpipe"))
  result.theirs, result.ratio = median(theirs), median(ratios)
  result.decibels, result.off = 10 * math.log(255 ^ 2 / squared_error, 10), 100 * off
  return result
end

local function chosen_cases()
  local all, by_name, chosen = {}, {}, {}
  for _, path in ipairs(options.scenes) do
    for _, case in ipairs(dofile(path)) do
      assert(not by_name[case.name], "two scenes are named " .. case.name)
      all[#all + 1], by_name[case.name] = case, case
    end
  end
  for i, name in ipairs(options.names) do
    chosen[i] = by_name[name] or parser:error(("there is no scene '%s'"):format(name))
  end
  return #chosen > 0 and chosen or all
end

local short, log_sum, count = {}, 0, 0

local function report(case, r)
  io.write(("%-18s %9.2f"):format(case.name, r.ours))
  if not r.ratio then return print() end
  print((" %12.2f %7.2f %8.1f %7.3f"):format(r.theirs, r.ratio, r.decibels, r.off))
  log_sum, count = log_sum + math.log(r.ratio), count + 1
  if r.ratio < options.each then short[#short + 1] = ("%s %.2fx"):format(case.name, r.ratio) end
  if r.decibels < case.decibels then
    short[#short + 1] = ("%s %.1f dB"):format(case.name, r.decibels)
  end
end

local cases = chosen_cases()
print(("%s, %s"):format(llvmpipe.version, options.model or "the stand-in model"))
print "scene                rast ms  llvmpipe ms   ratio  PSNR dB   off %"
for _, case in ipairs(cases) do
  local ran, result = pcall(measure, case)
  if ran then
    report(case, result)
  else
    print(("%-18s %s"):format(case.name, result))
    short[#short + 1] = case.name .. " fails"
  end
  collectgarbage()
end
local mean = count > 0 and math.exp(log_sum / count) or 0
if count > 0 then print(("geometric mean %.2fx over %d scenes"):format(mean, count)) end
if #short > 0 then print("short: " .. table.concat(short, ", ")) end
os.exit(#short == 0 and mean >= options.mean)
