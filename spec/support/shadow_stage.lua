-- Scenes for the shadows that work from geometry, and reading how much light each pixel gets.
local drawing, rast = require "spec.support.drawing", require "rast"

local stage = {}

stage.matte = rast.material { color = 1, specular = 0 }

---A white floor at y = 0 that is 20 wide, under one light and nothing else.
---@return rast.Scene
function stage.floor(light, material)
  local scene = rast.scene { ambient = 0 }
  scene:add { mesh = rast.mesh.plane(20), material = material or stage.matte, name = "floor" }
  scene:add(light)
  return scene
end

---Looks straight down on a square of the floor from just above it, under any caster.
---@return rast.Camera
function stage.plan(side, x)
  return rast.camera.orthographic {
    position = { x or 0, 0.1, 0 },
    target = { x or 0, 0, 0 },
    up = { 0, 0, -1 },
    height = side,
    near = 0,
    far = 1,
  }
end

---For each pixel, the share of its light that `shadow` leaves it; 1 where none arrives.
---@return number[]
function stage.shares(frame, scene, camera, light, shadow)
  light.shadow = false
  local full = drawing.reds(frame:render(scene, camera))
  light.shadow = shadow
  local shares = drawing.reds(frame:render(scene, camera))
  for i, red in ipairs(shares) do
    shares[i] = full[i] > 0 and red / full[i] or 1
  end
  return shares
end

---How many pixels' worth of light is missing.
---@return number
function stage.darkness(shares)
  local sum = 0
  for _, share in ipairs(shares) do
    sum = sum + 1 - share
  end
  return sum
end

---How many pixels differ by more than `tolerance`.
---@return integer
function stage.differences(a, b, tolerance)
  local count = 0
  for i, share in ipairs(a) do
    if math.abs(share - b[i]) > (tolerance or 0.01) then count = count + 1 end
  end
  return count
end

---Three squares around one edge, of which two run the same way along it.
stage.fins = rast.mesh {
  positions = {
    { 0, 0, -0.5 },
    { 0, 0, 0.5 },
    { 0.7, 0.2, 0.5 },
    { 0.7, 0.2, -0.5 },
    { -0.6, 0.4, 0.5 },
    { -0.6, 0.4, -0.5 },
    { 0.1, -0.6, 0.5 },
    { 0.1, -0.6, -0.5 },
  },
  faces = { { 1, 2, 3, 4 }, { 1, 2, 5, 6 }, { 2, 1, 8, 7 } },
}

---Open, and shades its own inside.
stage.bowl = rast.mesh.parametric(function(u, v)
  local angle = 2 * math.pi * u
  return rast.vec3(0.8 * v * math.cos(angle), 0.7 * v * v, 0.8 * v * math.sin(angle))
end, 12, 4)

local function between(low, high) return low + (high - low) * math.random() end

---Adds closed, open and non-manifold meshes above the floor, some mirrored, culled or flattened.
function stage.scatter(scene, count)
  local meshes = { rast.mesh.torus(0.6, 0.25, 12), stage.fins, rast.mesh.box(1), stage.bowl }
  local scales = { 1, { -1, 1, 1 }, { 1.5, 0.5, 1 }, 1, { 1, 0, 1 } }
  for i = 1, count do
    local cull = i % 3 == 0 and "back" or "none"
    scene:add {
      mesh = meshes[i % #meshes + 1],
      material = stage.matte:clone { shading = "flat", cull = cull },
      position = { between(-2, 2), between(1.4, 3), between(-2, 2) },
      rotation = { between(0, 6), between(0, 6), 0 },
      scale = scales[i % #scales + 1],
    }
  end
end

---A picture with every such shadow in it and the camera in some of them, for comparing bytes.
---@return string
function stage.busy_pixels()
  math.randomseed(7)
  local scene, shadow = stage.floor(rast.light.directional { intensity = 0.1 }), rast.shadow
  stage.scatter(scene, 12)
  scene:add { mesh = rast.mesh.box(1), material = rast.material { opacity = 0.5 } }
  for i, technique in ipairs {
    shadow.volume {},
    shadow.volume { method = "z-pass" },
    shadow.planar {},
    shadow.area { samples = 16 },
  } do
    local position = { 2 * i - 5, 6, -3 }
    scene:add(
      rast.light.point { position = position, intensity = 12, radius = 0.4, shadow = technique }
    )
  end
  local camera = rast.camera.perspective { position = { 0, 1, 2.5 }, fov = 1.5 }
  return rast.framebuffer(203, 131):render(scene, camera):pixels()
end

return stage
