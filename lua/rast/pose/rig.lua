-- What can move in a loaded model. A rig is attached to the model's root.
local core = require "rast.core"
local track = require "rast.pose.track"

---@class rast.Channel
---@field target integer in the rig's `targets`, so that clones can share their animations
---@field field "position"|"rotation"|"scale"|"weights"
---@field track rast.Track
---@field rest any the field's value before any animation

---@class rast.Animation: rast.AnimationRecord
---@field channels rast.Channel[]

---@class rast.Rig
---@field animations rast.Animation[]
---@field targets rast.Node[] the nodes that animations move
---@field movers table<integer, rast.Animation> for each target, the animation that last moved it
---@field deformed rast.Node[] the nodes that have a deformer
---@field numbers? table<rast.Node, integer> the inverse of `targets`, until the rig is attached
local Rig = {}
Rig.__index = Rig

---@return rast.Rig
function Rig.new()
  local rig = { animations = {}, targets = {}, movers = {}, deformed = {}, numbers = {} }
  return setmetatable(rig, Rig)
end

local function owner_of(node, field) return field == "weights" and core.attachment(node) or node end

---@param node rast.Node
---@param field string
---@param keys rast.Track
---@return rast.Channel
function Rig:channel(node, field, keys)
  if not self.numbers[node] then
    table.insert(self.targets, node)
    self.numbers[node] = #self.targets
  end
  local rest = owner_of(node, field)[field]
  return { target = self.numbers[node], field = field, track = keys, rest = rest }
end

---@param root rast.Node
function Rig:attach(root)
  local records = {}
  for i, animation in ipairs(self.animations) do
    records[i] = { name = animation.name, duration = animation.duration }
  end
  root.animations, self.numbers = records, nil
  core.attach(root, self)
end

---@param node rast.Node
---@return rast.Rig?
function Rig.of(node)
  local attachment = core.attachment(node)
  return getmetatable(attachment) == Rig and attachment or nil
end

---@param node rast.Node
---@return rast.Node[] roots the node if it has a rig, or else the nearest ones below it that do
function Rig.roots_from(node)
  local roots, queue = {}, { node }
  for _, candidate in ipairs(queue) do
    if Rig.of(candidate) then
      roots[#roots + 1] = candidate
    else
      local children = candidate.children
      table.move(children, 1, #children, #queue + 1, queue)
    end
  end
  return roots
end

---A node that was taken out of the model before cloning is not the clone's to move.
function Rig:clone(_, copies)
  local clone = { animations = self.animations, targets = {}, movers = {}, deformed = {} }
  for i, node in pairs(self.targets) do
    clone.targets[i], clone.movers[i] = copies[node], self.movers[i]
  end
  for _, node in ipairs(self.deformed) do
    clone.deformed[#clone.deformed + 1] = copies[node]
  end
  return setmetatable(clone, Rig)
end

function Rig:assign(channel, value)
  local node = self.targets[channel.target]
  if node then owner_of(node, channel.field)[channel.field] = value end
end

function Rig:undo(animation)
  for _, channel in ipairs(animation.channels) do
    self:assign(channel, channel.rest)
    self.movers[channel.target] = nil
  end
end

---Animations that move a node in common are alternatives, so the earlier one is undone. Others
---stay as they are, which lets a script play several at once.
---@param animation rast.Animation
---@param t number
function Rig:play(animation, t)
  t = animation.duration > 0 and t % animation.duration or 0
  for _, channel in ipairs(animation.channels) do
    local mover = self.movers[channel.target]
    if mover and mover ~= animation then self:undo(mover) end
    self.movers[channel.target] = animation
    local sample = channel.field == "rotation" and track.rotation or track.numbers
    self:assign(channel, sample(channel.track, t))
  end
end

---Brings every skin and morphed mesh up to date with the joints and weights.
---@param root rast.Node
function Rig:deform(root)
  if #self.deformed == 0 then return end
  local space = require("rast.pose.space").new(root)
  for _, node in ipairs(self.deformed) do
    core.attachment(node):apply(node, space)
  end
end

return Rig
