-- rast.animate: calls a script's `draw` for each frame, and hands the pictures to the C encoder.
local core = require "rast.core"
local output = require "rast.animate.output"
local progress = require "rast.animate.progress"
local timeline = require "rast.animate.timeline"

-- A GIF's delays are hundredths of a second, and browsers slow down any below two.
local FASTEST_GIF = 50

---@param options rast.AnimateOptions
---@return integer written
return function(options)
  local fps, first, last = timeline.read(options)
  local format, path_of = output.read(options.output)
  if format == "gif" and fps > FASTEST_GIF then
    error(("animate: a GIF plays at most %d frames a second, got %g"):format(FASTEST_GIF, fps), 2)
  end
  if last < first then return 0 end

  local count, draw = last - first + 1, options.draw
  local movie <close> = core.movie(format, options.output, fps, count)
  local bar <close> = progress.new(count, options.progress ~= false and core.stderr_is_terminal())
  for index = first, last do
    movie:add(draw((index - 1) / fps, index), path_of(index))
    bar:show(index - first + 1)
  end
  movie:finish()
  return count
end
