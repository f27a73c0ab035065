-- What a pixel should show, found with no clipping, snapping or tiles: its ray is met with every
-- triangle in turn.
local rast = require "rast"

local reference = {}

---Möller and Trumbore's test, for a ray from the origin.
local function meet(ray, a, b, c)
  local ab, ac = b - a, c - a
  local across, up = ray:cross(ac), (-a):cross(ab)
  local determinant = ab:dot(across)
  local v, w = -a:dot(across) / determinant, ray:dot(up) / determinant
  if v >= 0 and w >= 0 and v + w <= 1 then return ac:dot(up) / determinant, v, w end
end

---The nearest surface at a place in the picture, for a camera at the origin that looks down -Z.
---@param lens { fov: number, near: number, far: number, width: integer, height: integer }
---@param positions rast.Vec3[] three a triangle
---@param colors rast.Vec3[] one a position
---@param x number
---@param y number
---@return { face: integer?, depth: number, color: rast.Vec3 }
function reference.look(lens, positions, colors, x, y)
  local pixel = 2 * math.tan(lens.fov / 2) / lens.height
  local ray = rast.vec3((x - lens.width / 2) * pixel, (lens.height / 2 - y) * pixel, -1)
  local seen = { depth = math.huge, color = rast.vec3(0) }
  for i = 1, #positions, 3 do
    local depth, v, w = meet(ray, table.unpack(positions, i, i + 2))
    if depth and depth >= lens.near and depth <= lens.far and depth < seen.depth then
      local color = colors[i] * (1 - v - w) + colors[i + 1] * v + colors[i + 2] * w
      seen = { face = i // 3 + 1, depth = depth, color = color }
    end
  end
  return seen
end

return reference
