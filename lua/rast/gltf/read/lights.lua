-- KHR_lights_punctual's lights, at a brightness that suits a picture.
local rast = require "rast"
local terms = require "rast.gltf.terms"

local lights = {}

-- The most light that a typical part of a model receives from its own lights, all told.
local BRIGHTEST = 2
local SAMPLES = 32

---@param document rast.gltf.Document
---@param light table
---@return rast.Light
function lights.read(document, light)
  local options = { color = light.color, intensity = light.intensity / terms.LUX_PER_INTENSITY }
  if light.type ~= "point" then options.direction = { 0, 0, -1 } end
  if light.range and light.range > 0 then options.range = light.range end
  if light.type == "spot" then
    options.angle = light.spot.outerConeAngle
    options.inner_angle = math.min(light.spot.innerConeAngle, options.angle)
  end
  return document:call(light.place, rast.light[light.type], options)
end

local function light_arriving(node, all, positions)
  local low, high = node.mesh:bounds()
  local world = node:world_matrix()
  local center, nearest = world:point((low + high) / 2), world:direction(high - low):length() / 4
  local total = 0
  for i, light in ipairs(all) do
    local distance = math.max((positions[i] - center):length(), nearest)
    local falloff = light.kind == "directional" and 1 or distance ^ -2
    total = total + light.intensity * math.max(light.color.rgb:unpack()) * falloff
  end
  return total < math.huge and total or 0
end

---Files give real candelas and lux, often thousands, and leave the exposure to the viewer. So the
---lights are dimmed together, as a camera would, until the median mesh is not washed out.
---@param all rast.Light[]
---@param drawn rast.Node[] the nodes that have meshes
function lights.expose(all, drawn)
  if #all == 0 or #drawn == 0 then return end
  local positions, levels = {}, {}
  for i, light in ipairs(all) do
    positions[i] = light:world_matrix():point { 0, 0, 0 }
  end
  for i = 1, #drawn, #drawn // SAMPLES + 1 do
    levels[#levels + 1] = light_arriving(drawn[i], all, positions)
  end
  table.sort(levels)
  local dimming = math.min(BRIGHTEST / levels[#levels // 2 + 1], 1)
  for _, light in ipairs(all) do
    light.intensity = light.intensity * dimming
  end
end

return lights
