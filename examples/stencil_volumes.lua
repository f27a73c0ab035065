-- Stencil shadow volumes by hand, in the three steps that rast.shadow.volume takes for you. The
-- left half shows the volumes themselves, and the right half the shadow that they give.
local rast = require "rast"
local mat4 = rast.mat4

local source = rast.vec3(1.5, 6, 1.5)
local lamp = rast.light.point { position = source, intensity = 26 }
local camera =
  rast.camera.perspective { position = { 0, 4, 8 }, target = { -0.2, 1, 0 }, fov = 0.62 }

local function object(mesh, color, matrix)
  return { mesh = mesh:transform(matrix), color = color } -- in world space, as the light is
end
local floor = object(rast.mesh.plane(40), "#d0d0d0", mat4())
local casters = {
  object(
    rast.mesh.torus(0.8, 0.22),
    "#ffc23e",
    mat4.translate(0.2, 2.4, 0) * mat4.euler(0.5, 0, 0)
  ),
  object(rast.mesh.sphere(0.7), "#3ec6ff", mat4.translate(-1, 0.7, 0)),
  object(rast.mesh.box(0.7), "#ff6b4a", mat4.translate(1.4, 1.2, 1) * mat4.euler(0.6, 0.5, 0)),
}
local everything = { floor, table.unpack(casters) }

---One pass that draws the scene, and each caster's volume in the given state.
local function pass_with(volume_state)
  local pass = { camera = camera, lights = { lamp }, ambient = 0.15, clear = "#20242c" }
  for _, item in ipairs(everything) do
    pass[#pass + 1] = { mesh = item.mesh, material = rast.material { color = item.color } }
  end
  for _, caster in ipairs(casters) do
    local draw =
      { mesh = caster.mesh:shadow_volume(rast.vec4(source, 1)), depth = { write = false } }
    for key, value in pairs(volume_state) do
      draw[key] = value
    end
    pass[#pass + 1] = draw
  end
  return pass
end

local volumes =
  pass_with { material = rast.material { model = "unlit", color = "#7040ff", opacity = 0.15 } }

-- 1. Draw the scene, which fills the depth buffer.
-- 2. Count the volumes' faces behind it (z-fail): back faces up and front faces down.
local shadows = pass_with {
  color_write = false,
  stencil = { back = { depth_fail = "increment" }, front = { depth_fail = "decrement" } },
}

-- 3. Where the count is not 0, draw the scene again with ambient light alone.
for _, item in ipairs(everything) do
  shadows[#shadows + 1] = {
    mesh = item.mesh,
    material = rast.material { color = 0, specular = 0, ambient = item.color },
    depth = { test = "equal" },
    stencil = { test = "notequal", value = 0 },
  }
end

local frame = rast.framebuffer(1200, 540)
volumes.viewport, shadows.viewport = { 0, 0, 600, 540 }, { 600, 0, 600, 540 }
frame:draw(volumes):draw(shadows):save(arg[1] or "stencil_volumes.png")
