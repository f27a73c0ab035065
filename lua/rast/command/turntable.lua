-- rast turntable: one turn of a model, which loops without a seam.
local Studio, output = require "rast.command.studio", require "rast.animate.output"
local models, rast = require "rast.command.models", require "rast"

return function(options)
  local format, path_of = output.read(options.output)
  if options.transparent and format == "mp4" then
    error("an MP4 cannot be transparent; .webm, .apng and PNG files can", 0)
  end
  local studio = Studio.new(options.model, options)
  local frame <close> = rast.framebuffer(table.unpack(options.size))
  local camera = studio.orbit:camera()
  local count = math.max(1, math.floor(options.seconds * options.fps + 0.5))
  -- The model's own animation plays a whole number of times, as near its true speed as can be.
  local duration = studio.duration or 0
  local played = duration > 0 and duration * math.max(1, (options.seconds / duration + 0.5) // 1)
    or 0

  for index = 1, format == "pictures" and count or 1 do
    models.check_output(path_of(index))
  end
  rast.animate {
    output = options.output,
    fps = options.fps,
    frames = { 1, count },
    draw = function(_, index)
      local share = (index - 1) / count
      studio.pivot.rotation = { 0, 2 * math.pi * share, 0 }
      studio:pose(played * share)
      return frame:render(studio.scene, camera)
    end,
  }
end
