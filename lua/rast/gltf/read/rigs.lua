-- A file's skins, morph targets and animations, as rast.pose plays them. The objects of the file's
-- nodes have their `loaded` node by now, and the nodes of their mesh's parts in `part_nodes`.
local Deformer = require "rast.pose.deformer"
local Rig = require "rast.pose.rig"
local rast = require "rast"
local terms = require "rast.gltf.terms"

local MATRIX, MATRIX_BYTES = ("f"):rep(16), 64
local BYTES_PER_RECORD = 256 -- what a joint or a channel takes as Lua values

---@return rast.Skin
local function read_skin(document, skin)
  local accessor = skin.inverseBindMatrices
  local floats = accessor and document:read_floats(accessor, "inverse bind matrices", "MAT4")
  if accessor and accessor.count < #skin.joints then
    document:fail(skin.place, "has %d joints but %d matrices", #skin.joints, accessor.count)
  end
  local joints, inverse_binds = {}, {}
  for i, joint in ipairs(skin.joints) do
    joints[i], inverse_binds[i] = joint.loaded, rast.mat4()
    if floats then
      local numbers = { string.unpack(MATRIX, floats, (i - 1) * MATRIX_BYTES + 1) }
      numbers[4], numbers[8], numbers[12], numbers[16], numbers[17] = 0, 0, 0, 1, nil
      inverse_binds[i] = rast.mat4(numbers):transpose()
    end
  end
  return { joints = joints, inverse_binds = inverse_binds }
end

local function skin_for(document, source, part)
  local skin = source.skin
  if not skin or part.joints_needed == 0 then return nil end
  if part.joints_needed > #skin.joints then
    local message = "its mesh uses joint %d, but %s has only %d"
    document:fail(source.place, message, part.joints_needed - 1, skin.place, #skin.joints)
  end
  document:spend(source.place, #skin.joints * BYTES_PER_RECORD)
  skin.loaded = skin.loaded or read_skin(document, skin)
  return skin.loaded
end

local function add_deformers(document, source, rig)
  for i, part in ipairs(source.mesh.parts) do
    local skin = skin_for(document, source, part)
    if skin or #part.targets > 0 then
      document:spend(source.place, part.bytes + #part.targets * 16)
      local given, weights = source.weights or source.mesh.weights or {}, {}
      for k = 1, #part.targets do
        weights[k] = given[k] or 0
      end
      Deformer.attach(source.part_nodes[i], skin, part.targets, weights)
      table.insert(rig.deformed, source.part_nodes[i])
    end
  end
end

---@return string times
local function read_times(document, accessor)
  local times = document:read_floats(accessor, "key times", "SCALAR")
  if accessor.last_time then return times end
  if accessor.count == 0 then document:fail(accessor.place, "has no key times") end
  local last = -math.huge
  for at = 1, #times, 4 do
    local time = string.unpack("f", times, at)
    if time < last then document:fail(accessor.place, "key times run backwards") end
    last = time
  end
  accessor.last_time = last
  return times
end

---@return rast.Track
local function read_track(document, sampler, path, width)
  local times = read_times(document, sampler.input)
  local values = document:read_floats(sampler.output, path, terms.PATH_TYPES[path])
  local keys = sampler.input.count
  local needed = keys * width * (sampler.interpolation == "CUBICSPLINE" and 3 or 1)
  if #values ~= 4 * needed then
    local message = "has %d numbers, where %d keys of %s need %d"
    document:fail(sampler.output.place, message, #values // 4, keys, path, needed)
  end
  return { times = times, values = values, width = width, interpolation = sampler.interpolation }
end

local function add_channels(document, source, path, sampler, rig, channels)
  if path ~= "weights" then
    local track = read_track(document, sampler, path, terms.WIDTHS[terms.PATH_TYPES[path]])
    return table.insert(channels, rig:channel(source.loaded, terms.PATHS[path], track))
  end
  for i, part in ipairs(source.mesh and source.mesh.parts or {}) do
    document:spend(source.place, BYTES_PER_RECORD + 16 * #part.targets)
    if #part.targets > 0 then
      local track = read_track(document, sampler, path, #part.targets)
      table.insert(channels, rig:channel(source.part_nodes[i], "weights", track))
    end
  end
end

---@return rast.Animation
local function read_animation(document, animation, number, rig)
  local channels, duration = {}, 0
  for i, channel in ipairs(animation.channels) do
    local sampler, target = animation.samplers[channel.sampler + 1], channel.target
    if not sampler then
      local place = ("%s.channels[%d]"):format(animation.place, i - 1)
      document:fail(place, "there is no sampler %d", channel.sampler)
    end
    if target.node and target.node.loaded and terms.PATHS[target.path] then
      add_channels(document, target.node, target.path, sampler, rig, channels)
      duration = math.max(duration, sampler.input.last_time or 0)
    end
  end
  local name = animation.name ~= "" and animation.name or "animation " .. number
  return { name = name, duration = duration, channels = channels }
end

---Attaches a rig to `root` if anything below it can move, and puts it in its rest pose.
---@param document rast.gltf.Document
---@param root rast.Node
---@param sources table[] the file's nodes that were loaded
return function(document, root, sources)
  local rig = Rig.new()
  for _, source in ipairs(sources) do
    if source.mesh then add_deformers(document, source, rig) end
  end
  for i, animation in ipairs(document.json.animations) do
    rig.animations[i] = read_animation(document, animation, i, rig)
  end
  if #rig.deformed == 0 and #rig.animations == 0 then return end
  rig:attach(root)
  document:call(nil, rig.deform, rig, root)
end
