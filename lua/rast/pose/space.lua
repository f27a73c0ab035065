-- Where nodes and joints are, for the length of one pose. All is relative to the model's root, so
-- how the model is placed, even at a scale of zero, cannot change its shape.
local core = require "rast.core"
local rast = require "rast"

---@class rast.PoseSpace
---@field matrices table<rast.Node, rast.Mat4>
---@field root rast.Node
---@field skins table<rast.Skin, { place: rast.Mat4, joints: rast.Mat4[] }>
local Space = {}
Space.__index = Space

---@param root rast.Node
---@return rast.PoseSpace
function Space.new(root)
  return setmetatable({ root = root, matrices = { [root] = rast.mat4() }, skins = {} }, Space)
end

---@param node rast.Node
---@return rast.Mat4
function Space:matrix_of(node)
  local matrix = self.matrices[node]
  if matrix then return matrix end
  local parent = node.parent
  local above = parent and self:matrix_of(parent)
    or core.try_inverse(self.root:world_matrix()) -- a joint was moved out of the model
    or rast.mat4()
  matrix = above * node.matrix
  self.matrices[node] = matrix
  return matrix
end

---The joints alone place a skin, so the matrix of the node that shows it is cancelled here.
---@param skin rast.Skin
---@param node rast.Node
---@return rast.Mat4[]? matrices nil if the node is scaled to nothing
function Space:joint_matrices(skin, node)
  local place, known = self:matrix_of(node), self.skins[skin]
  if known and known.place == place then return known.joints end
  local inverse, joints = core.try_inverse(place), {}
  if not inverse then return nil end
  for i, joint in ipairs(skin.joints) do
    joints[i] = inverse * self:matrix_of(joint) * skin.inverse_binds[i]
  end
  self.skins[skin] = { place = place, joints = joints }
  return joints
end

return Space
