-- Toon shading: each light is cut into three bands, and surfaces seen edge-on are inked.
local rast = require "rast"

local toon = rast.shader {
  fragment = function(f, u)
    if f.normal:dot(f.view) < 0.3 then return "#1c1826" end
    local color = u.color.rgb * 0.25
    for direction, radiance in f:lights() do
      local band = math.ceil(3 * math.max(0, f.normal:dot(direction))) / 3
      local glints = f.normal:dot((direction + f.view):normalize()) > 0.985
      color = color + radiance * (glints and 1 or u.color.rgb * band)
    end
    return color
  end,
}

local scene = rast.scene { background = "#f3ead8" }
scene:add(rast.light.directional { direction = { 1, -1.2, -1 }, intensity = 0.8 })
local shapes = { rast.mesh.sphere(0.9, 96), rast.mesh.torus(0.8, 0.35, 96), rast.mesh.box(1.7) }
shapes[3] = shapes[3]:subdivide({ levels = 5 }):transform(rast.mat4.scale { 1, 1.5, 1 })
for i, color in ipairs { "#e8543f", "#3f9be8", "#6cc04a" } do
  scene:add {
    mesh = shapes[i],
    material = rast.material { shader = toon, uniforms = { color = rast.color(color) } },
    position = { 2.4 * (i - 2), 0, 0 },
    rotation = { 0.9, 0, 0.4 },
  }
end

local camera = rast.camera.perspective { position = { 0, 0, 12 }, fov = math.rad(21) }
rast.framebuffer(960, 540, { supersample = 2 }):render(scene, camera):save(arg[1] or "toon.png")
