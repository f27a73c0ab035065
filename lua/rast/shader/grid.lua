-- Evaluates a function of (u, v) over a grid: texture fills and parametric surfaces.
local core = require "rast.core"

local grid = {}

function grid.fill(fn, width, height)
  local rows, row = {}, {}
  for y = 1, height do
    for x = 1, width do
      local r, g, b, a = core.to_color((fn((x - 0.5) / width, 1 - (y - 0.5) / height)))
      if not r then error("texture: 'fill' must return a colour", 0) end
      row[x] = string.pack("ffff", r, g, b, a)
    end
    rows[y] = table.concat(row)
  end
  return table.concat(rows)
end

function grid.surface(fn, nu, nv)
  local points = {}
  for j = 0, nv do
    for i = 0, nu do
      local point = fn(i / nu, j / nv)
      points[#points + 1] = string.pack("ddd", point[1], point[2], point[3])
    end
  end
  return table.concat(points)
end

return grid
