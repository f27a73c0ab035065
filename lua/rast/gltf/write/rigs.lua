-- Skins and animations. `written` tells where each node of the saved tree went.
local terms = require "rast.gltf.terms"

local rigs = {}

local MATRIX = ("f"):rep(16)
local PATH_OF = {}
for path, field in pairs(terms.PATHS) do
  PATH_OF[field] = path
end

---@class rast.gltf.Written
---@field outer integer the glTF node that has its placement
---@field inner integer the one that has its children; the same unless it is sheared
---@field morphs? boolean whether `inner` has a mesh with morph targets

---@param builder rast.gltf.Builder
---@param skin rast.Skin
---@param written table<rast.Node, rast.gltf.Written>
---@return integer index
function rigs.add_skin(builder, skin, written)
  return builder:once({ skin }, function()
    local joints, matrices = {}, {}
    for i, joint in ipairs(skin.joints) do
      local numbers = { skin.inverse_binds[i]:transpose():unpack() }
      numbers[4], numbers[8], numbers[12], numbers[16] = 0, 0, 0, 1
      joints[i], matrices[i] = written[joint].inner, string.pack(MATRIX, table.unpack(numbers))
    end
    local accessor = builder:add_accessor(table.concat(matrices), { type = "MAT4" })
    return builder:add("skins", { joints = joints, inverseBindMatrices = accessor })
  end)
end

local function sampler_for(builder, track, type)
  local times, values = track.times, track.values
  local input = builder:once({ "times", times }, function()
    local first, last = string.unpack("f", times), string.unpack("f", times, #times - 3)
    return builder:add_accessor(times, { type = "SCALAR", min = { first }, max = { last } })
  end)
  local output = builder:once(
    { type, values },
    function() return builder:add_accessor(values, { type = type }) end
  )
  return { input = input, output = output, interpolation = track.interpolation }
end

---@param builder rast.gltf.Builder
---@param rig rast.Rig
---@param written table<rast.Node, rast.gltf.Written>
function rigs.add_animations(builder, rig, written)
  for _, animation in ipairs(rig.animations) do
    local channels, samplers = {}, {}
    for _, channel in ipairs(animation.channels) do
      local place, field = written[rig.targets[channel.target]], channel.field
      if place and (field ~= "weights" or place.morphs) then
        local target = { node = field == "weights" and place.inner or place.outer }
        target.path = PATH_OF[field]
        table.insert(channels, { sampler = #samplers, target = target })
        table.insert(samplers, sampler_for(builder, channel.track, terms.PATH_TYPES[target.path]))
      end
    end
    if #channels > 0 then
      builder:add("animations", { name = animation.name, channels = channels, samplers = samplers })
    end
  end
end

return rigs
