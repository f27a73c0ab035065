-- node:pose
local Rig = require "rast.pose.rig"
local core = require "rast.core"
local tree = require "rast.model.tree"

local function is_finite(value) return math.type(value) and math.abs(value) < math.huge end

---The first of several that share a name is played last, so it wins where they differ.
local function play_matching(rig, which, t)
  local played = false
  for i = #rig.animations, 1, -1 do
    local animation = rig.animations[i]
    if i == which or animation.name == which then
      rig:play(animation, t)
      played = true
    end
  end
  return played
end

local function refuse(roots, which)
  local names = {}
  for _, root in ipairs(roots) do
    for _, animation in ipairs(core.attachment(root).animations) do
      names[#names + 1] = animation.name
    end
  end
  if #names == 0 then error("pose: the node has no animations", 3) end
  if type(which) == "string" then core.check_choice(which, names, "pose: the animation") end
  error(("pose: the animation must be a name or an index from 1 to %d"):format(#names), 3)
end

---@param node rast.Node
---@param which? string|integer
---@param t? number
---@return rast.Node
return function(node, which, t)
  tree.check_node(node, "pose")
  local roots = Rig.roots_from(node)
  t = t == nil and 0 or t
  if not is_finite(t) then error("pose: the time must be a finite number of seconds", 2) end
  local found = which == nil
  for _, root in ipairs(roots) do
    local rig = core.attachment(root)
    if which == nil or play_matching(rig, which, t) then
      rig:deform(root)
      found = true
    end
  end
  if not found then refuse(roots, which) end
  return node
end
