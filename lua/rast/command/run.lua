-- rast run: a script, or with --frames one shard of each animation that it makes.
local output, timeline = require "rast.animate.output", require "rast.animate.timeline"
local rast, run_script = require "rast", require "rast.command.script"

local function sharded(animate, shard)
  return function(options)
    local _, first, last = timeline.read(options)
    if output.read(options.output) ~= "pictures" then
      local advice = "--frames needs numbered pictures, since each shard would replace %s"
      error(advice:format(options.output), 2)
    end
    local frames = { math.max(first, shard[1]), math.min(last, shard[2]) }
    if frames[1] > frames[2] then return 0 end
    return animate(setmetatable({ frames = frames }, { __index = options }))
  end
end

return function(options)
  if options.frames then rast.animate = sharded(rast.animate, options.frames) end
  run_script(options.script, options.arguments)
end
