-- A node's skin and morph targets. The node shows a private copy of its mesh, which each pose
-- rewrites in place.
local core = require "rast.core"
local warn = require "rast.warn"

---@class rast.Skin
---@field joints rast.Node[]
---@field inverse_binds rast.Mat4[] from the mesh at rest to each joint's space

---@class rast.Deformer
---@field rest rast.Mesh
---@field posed rast.Mesh
---@field skin? rast.Skin
---@field joint_matrices rast.Mat4[] of the latest pose
---@field targets rast.Mesh[]
---@field weights number[] replaced as a whole, since clones share it
local Deformer = {}
Deformer.__index = Deformer

local NONE = {}

---@param node rast.Node its mesh is the one at rest
---@param skin? rast.Skin
---@param targets rast.Mesh[]
---@param weights number[]
function Deformer.attach(node, skin, targets, weights)
  local self = { rest = node.mesh, skin = skin, targets = targets, weights = weights }
  self.posed, self.joint_matrices = core.deformable_copy(self.rest), NONE
  node.mesh = self.posed
  core.attach(node, setmetatable(self, Deformer))
end

---@param node rast.Node
---@return rast.Deformer? deformer nil unless the node's present mesh can be deformed
function Deformer.of(node)
  local self = core.attachment(node)
  return getmetatable(self) == Deformer and self:follow(node) and self or nil
end

local function clone_skin(skin, copies)
  if not copies[skin] then
    local joints = {}
    for i, joint in ipairs(skin.joints) do
      joints[i] = copies[joint] or joint
    end
    copies[skin] = { joints = joints, inverse_binds = skin.inverse_binds }
  end
  return copies[skin]
end

function Deformer:clone(copy, copies)
  local clone = {}
  for key, value in pairs(self) do
    clone[key] = value
  end
  clone.skin = self.skin and clone_skin(self.skin, copies)
  if copy.mesh == self.posed then
    clone.posed = core.deformable_copy(self.posed)
    copy.mesh = clone.posed
  end
  return setmetatable(clone, Deformer)
end

---The same joints, bound to a mesh that is already in their latest pose.
function Deformer:rebound_skin()
  local inverse_binds = {}
  for i, inverse_bind in ipairs(self.skin.inverse_binds) do
    local undo = self.joint_matrices[i] and core.try_inverse(self.joint_matrices[i])
    inverse_binds[i] = undo and inverse_bind * undo or inverse_bind
  end
  return { joints = self.skin.joints, inverse_binds = inverse_binds }
end

---If the node was given another mesh, as `simplify` does, that one is skinned from now on, provided
---it kept its joints and weights. Morph targets fit only the mesh that they came with.
---@param node rast.Node
---@return boolean deformable
function Deformer:follow(node)
  local mesh = node.mesh
  if mesh == self.posed then return true end
  if not mesh or mesh == self.refused then return false end
  local rest, has_joints = core.deformable_copy(mesh)
  local keeps_skin = self.skin and has_joints
  if keeps_skin then
    self.rest, self.posed, self.skin = rest, core.deformable_copy(rest), self:rebound_skin()
    node.mesh = self.posed
  end
  self.refused = not keeps_skin and mesh or nil
  local lost = #self.targets > 0 and "morph targets" or not keeps_skin and "skin"
  if keeps_skin then self.targets = NONE end
  if lost then warn('the new mesh of "%s" does not follow its %s', node.name or "a node", lost) end
  return keeps_skin or false
end

---@param node rast.Node
---@param space rast.PoseSpace
function Deformer:apply(node, space)
  if not self:follow(node) then return end
  local joints = not self.skin and NONE or space:joint_matrices(self.skin, node)
  if not joints then return end
  core.deform_mesh(self.rest, self.posed, self.targets, self.weights, joints)
  self.joint_matrices = joints
end

return Deformer
