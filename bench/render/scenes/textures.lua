-- Texture filtering beyond the trilinear `city`.
local basics = require "bench.render.scenes.basics"

local city
for _, scene in ipairs(basics) do
  if scene.name == "city" then city = scene end
end

-- The same city with each renderer's 16x anisotropic filter. The two choose their probes
-- differently, so the pictures agree less closely.
local function anisotropic_city(rast)
  local function texture(options)
    options.filter = "anisotropic"
    return rast.texture(options)
  end
  return city.build(setmetatable({ texture = texture }, { __index = rast }))
end

return { { name = "city-anisotropic", build = anisotropic_city, decibels = 42 } }
