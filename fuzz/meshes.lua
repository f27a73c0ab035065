-- The target for a format that C reads from memory.
local core, rast, trial = require "rast.core", require "rast", require "fuzz.trial"

-- Numbers at the edges of what the readers' types hold.
local EXTREMES =
  "0 -1 255 256 65536 2147483647 4294967295 4294967296 1e38 -3e38 1e-44 1e308 nan inf"

local function draw(file)
  for _, kind in ipairs { "polygons", "lines", "points" } do
    local mesh <close> = file[kind]
    if mesh then trial.draw(rast.node { mesh = mesh }) end
  end
end

---@param format "obj"|"stl"|"ply"
return function(format)
  local name = "input." .. format
  return {
    mutate = require "fuzz.words"(EXTREMES),
    run = function(bytes)
      trial.run(name, function() return core.read_model(name, format, bytes) end, draw)
    end,
  }
end
