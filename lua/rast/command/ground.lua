-- The soft shadow under a model, as from an overcast sky. It is a small picture on the floor, so it
-- costs little at any size of frame, and turns with the model without being made again.
local rast = require "rast"

local SIDE, MARGIN, CLEAR = 128, 0.4, "#00000000"

-- Each layer is the outline of all that is below `height`: the nearer the floor, the sharper and
-- darker its shadow. The lengths suit a model of size 2.
local LAYERS = {
  { height = 0.03, blur = 0.025, opacity = 0.75 },
  { height = 0.25, blur = 0.07, opacity = 0.5 },
  { height = 4, blur = 0.14, opacity = 0.4 },
}

---@class rast.Ground
---@field node rast.Node the floor, to go beside the model under the same parent
---@field model rast.Node
---@field span number
---@field frame rast.Frame
local Ground = {}
Ground.__index = Ground

local function darkness(texture, opacity, cull)
  texture.filter = "bilinear"
  return rast.material {
    model = "unlit",
    color = 0,
    texture = texture,
    opacity = opacity,
    cull = cull,
  }
end

---@param model rast.Node
---@param low rast.Vec3 a corner of the box that the model stays in, and the floor's height
---@param high rast.Vec3
---@return rast.Ground
function Ground.new(model, low, high)
  local span = math.max(high.x - low.x, high.z - low.z) + 2 * MARGIN
  local position = rast.vec3((low.x + high.x) / 2, low.y - 0.002, (low.z + high.z) / 2)
  local node = rast.node { mesh = rast.mesh.plane(span), position = position }
  local frame = rast.framebuffer(SIDE, SIDE, { format = "float" })
  return setmetatable({ node = node, model = model, span = span, frame = frame }, Ground)
end

-- It looks up through the floor, yet has x to the right, as the floor's texture does.
local function camera_below(ground, height)
  local x, y, z = ground.node.position:unpack()
  local half = ground.span / 2
  return rast.camera.matrices {
    view = rast.mat4 { 1, 0, 0, -x, 0, 0, -1, z, 0, -1, 0, y, 0, 0, 0, 1 },
    projection = rast.mat4.orthographic(-half, half, -half, half, 0, height),
  }
end

local function outline_draw(ground, scene, layer)
  local outline <close> = ground.frame:render(scene, camera_below(ground, layer.height)):texture()
  return {
    mesh = ground.node.mesh,
    matrix = rast.mat4.translate(ground.node.position + rast.vec3(0, 0.5, 0)),
    material = darkness(outline:blur(layer.blur * SIDE / ground.span), layer.opacity, "none"),
    blend = "alpha",
    depth = { test = "always" },
  }
end

---Makes the shadow of the model's present pose.
function Ground:update()
  local alone = rast.scene { background = CLEAR, studio = false }
  local parent = assert(self.model.parent)
  local pass = { camera = camera_below(self, 1), clear = CLEAR }
  alone:add(self.model)
  for i, layer in ipairs(LAYERS) do
    pass[i] = outline_draw(self, alone, layer)
  end
  parent:add(self.model)
  self.node.material = darkness(self.frame:draw(pass):texture(), 1, "back")
end

return Ground
