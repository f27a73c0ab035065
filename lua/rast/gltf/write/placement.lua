-- A node's matrix as translation, rotation and scale, which is all that glTF allows.
local rast = require "rast"

local placement = {}

local PAIRS = { { 1, 2 }, { 1, 3 }, { 2, 3 } }
local MAX_SWEEPS = 16

---@param object table a glTF node, which is returned
---@param position? rast.Vec3
---@param rotation? rast.Quat
---@param scale? rast.Vec3
---@return table
function placement.set(object, position, rotation, scale)
  if position and position ~= rast.vec3(0) then object.translation = { position:unpack() } end
  if rotation and rotation ~= rast.quat() then
    object.rotation = { rotation:normalize():unpack() }
  end
  if scale and scale ~= rast.vec3(1) then object.scale = { scale:unpack() } end
  return object
end

local AXES = { rast.vec3(1, 0, 0), rast.vec3(0, 1, 0), rast.vec3(0, 0, 1) }

---The turn in the plane of two columns that makes them perpendicular, or nil if they are.
local function squaring_turn(matrix, first, second)
  local a, b = matrix:direction(AXES[first]), matrix:direction(AXES[second])
  if math.abs(a:dot(b)) <= 1e-6 * a:length() * b:length() then return nil end
  local angle = math.atan(2 * a:dot(b), a:dot(a) - b:dot(b)) / 2
  return rast.quat.rotate(angle, AXES[first]:cross(AXES[second]))
end

---A rotation R for which matrix · R has no shear, by one-sided Jacobi sweeps; nil if it has none.
local function unshearing(matrix)
  local total
  for _ = 1, MAX_SWEEPS do
    local before = total
    for _, pair in ipairs(PAIRS) do
      local turn = squaring_turn(total and matrix * total:matrix() or matrix, pair[1], pair[2])
      total = turn and (total or rast.quat()) * turn or total
    end
    if total == before then break end
  end
  return total
end

---Places `object` as `node` is placed. Shear takes a second node, inside the first.
---@param builder rast.gltf.Builder
---@param object table
---@param node rast.Node
---@return rast.Quat? rotation of that inner node
function placement.copy(builder, object, node)
  local matrix = node.matrix
  local x, y, z, w = select(13, matrix:unpack())
  if x ~= 0 or y ~= 0 or z ~= 0 or w ~= 1 then
    local name = node.name and ('"%s"'):format(node.name) or "a node"
    error(("%s: glTF cannot hold the projective matrix of %s"):format(builder.path, name), 0)
  end
  local turn = unshearing(matrix)
  if turn then
    placement.set(object, (matrix * turn:matrix()):decompose())
    return turn:inverse()
  end
  local rotation, scale = node.rotation, node.scale ---@type any, any
  if not rotation.slerp then rotation = rast.quat.euler(rotation:unpack()) end
  placement.set(object, node.position, rotation, scale)
end

return placement
