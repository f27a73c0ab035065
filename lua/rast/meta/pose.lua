---@meta

---@class rast.Node
local Node = {}

---Sets the model as one of its `animations` has it at a time, and returns the node. The animation
---loops, and moves nodes, skins and morph targets. On a scene or a group it poses each model below
---that has such an animation. With no arguments it only makes skins follow their joints.
---@param animation? string|integer a name, or an index into `animations`
---@param t? number in seconds; 0 by default
---@return self
function Node:pose(animation, t) end
