-- Times preparing and filtering pictures, beside ImageMagick where it has a match.
-- Usage: lua5.4 bench/textures.lua [PATTERN]   runs the jobs whose names match
local rast = require "rast"
local timing = require "bench.timing"

local pattern, stem = arg[1] or "", os.tmpname()

---Detail at every scale, as in a photograph.
local function picture(width, height)
  math.randomseed(1)
  local codes = {}
  for i = 1, 256 * 256 do
    codes[i] = string.char(math.random(255), math.random(255), math.random(255), 255)
  end
  local noise = rast.texture { width = 256, height = 256, pixels = table.concat(codes) }
  local smooth <close> = noise:resize(width, height)
  return rast.texture { width = width, height = height, pixels = smooth:pixels() }
end

---What `operation` adds to ImageMagick's time for reading the picture.
local function magick_time(texture, operation)
  texture:save(stem .. ".bmp")
  local function convert(arguments)
    return timing.least(
      function() assert(os.execute(("convert '%s.bmp' %s null:"):format(stem, arguments))) end
    )
  end
  local time = convert(operation) - convert ""
  os.remove(stem .. ".bmp")
  return time
end

local function report(name, texture, job, operation)
  name = ("%s, %d x %d"):format(name, texture.width, texture.height)
  if not name:find(pattern) then return end
  local peer = operation and magick_time(texture, operation)
  timing.report(name, timing.least(job), peer and "ImageMagick", peer)
end

local function time_preparing(texture)
  local function first(name, lookup)
    report(name, texture, function()
      texture.filter = texture.filter -- drops what was built
      lookup()
    end)
  end
  first("first lookup", function() texture:sample { 0, 0 } end)
  first("first reflection", function() texture:reflection({ 0, 0, 1 }, 0.5) end)
end

local function time_signals(texture, compared)
  local side = texture.width
  for _, sigma in ipairs { 2, 8, 100 } do
    local operation = compared and sigma < 10 and "-blur 0x" .. sigma
    report("blur " .. sigma, texture, function() return texture:blur(sigma) end, operation)
  end
  for _, size in ipairs { side // 4, side * 3 // 4 } do
    local operation = compared and ("-filter Catrom -resize %dx%d"):format(size, size)
    report(
      "resize to " .. size,
      texture,
      function() return texture:resize(size, size) end,
      operation
    )
  end
  local sharpen = { { 0, -1, 0 }, { -1, 5, -1 }, { 0, -1, 0 } }
  report("convolve 3 x 3", texture, function() return texture:convolve(sharpen) end)
  report("fft", texture, function() return texture:fft() end)
  report("lowpass", texture, function() return texture:lowpass(0.1) end)
end

local function time_displacing(texture)
  local plane = rast.mesh.plane(1, 1000)
  report("displace 1M points", texture, function() return plane:displace(texture, 1) end)
end

for _, side in ipairs { 256, 1021, 4096 } do
  local texture <close> = picture(side, side)
  time_preparing(texture)
  time_signals(texture, side == 4096)
end
time_displacing(picture(1024, 1024))
os.remove(stem)
