-- Which frames an animation has.
local core = require "rast.core"

local timeline = {}

local KEYS = { "output", "seconds", "fps", "frames", "draw", "progress" }
local SLOWEST, FASTEST, MOST_FRAMES = 0.001, 1000, 1000000000

-- The level blames the caller of rast.animate.
local function check(valid, key, expected, value)
  if valid then return end
  local shown = type(value) == "number" and tostring(value) or type(value)
  error(("animate: '%s' must be %s, got %s"):format(key, expected, shown), 4)
end

local function within(value, low, high)
  return type(value) == "number" and value >= low and value <= high
end

local function is_index(value, low) return within(value, low, MOST_FRAMES) and value % 1 == 0 end

---Checks the options. The range is empty when `frames` lies past the end of `seconds`.
---@param options rast.AnimateOptions
---@return number fps
---@return integer first
---@return integer last
function timeline.read(options)
  core.check_keys(options or false, KEYS, "animate")
  local fps, seconds, frames = options.fps or 25, options.seconds, options.frames
  check(type(options.draw) == "function", "draw", "a function", options.draw)
  check(within(fps, SLOWEST, FASTEST), "fps", "a number from 0.001 to 1000", fps)
  check(type(options.progress or false) == "boolean", "progress", "a boolean", options.progress)

  local first, last = 1, MOST_FRAMES
  if frames ~= nil then
    local valid = type(frames) == "table"
      and #frames == 2
      and is_index(frames[1], 1)
      and is_index(frames[2], frames[1])
    check(valid, "frames", "{ first, last }, counted from 1", frames)
    first, last = math.floor(frames[1]), math.floor(frames[2])
  end
  if seconds ~= nil or frames == nil then
    local valid = within(seconds, 0, MOST_FRAMES / fps) and seconds > 0
    check(valid, "seconds", "a positive number that makes at most a billion frames", seconds)
    -- Every frame whose t is below `seconds`; the slack keeps 0.28 * 25 at seven frames.
    last = math.min(last, math.ceil(seconds * fps * (1 - 1e-12)))
  end
  return fps, first, last
end

return timeline
