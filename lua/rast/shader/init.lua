-- Shaders: Lua functions that run over many pixels or vertices at once.
local grid = require "rast.shader.grid"

return { fill = grid.fill, surface = grid.surface }
