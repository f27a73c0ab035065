-- Times meshing and tracing implicit solids: lua5.4 bench/implicit.lua [PATTERN] [FOLDER]
-- Only the cases whose names match are run. With a folder, the pictures are saved there.
local rast = require "rast"
local timing = require "bench.timing"

local sdf, mat4 = rast.sdf, rast.mat4
local pattern, folder = arg[1] or "", arg[2]

-- 21 primitives under 20 set operations, 6 of them smooth.
local function flange()
  local solid = (sdf.cylinder(1, 0.3) & sdf.box { 1.9, 1, 1.9 }):union(sdf.cylinder(0.45, 1.6), 0.1)
  for i = 1, 6 do
    local turn = mat4.rotate(i * math.pi / 3, { 0, 1, 0 })
    local rib = turn * mat4.translate { 0.5, 0.15, 0 } * mat4.rotate(math.pi / 4, { 0, 0, 1 })
    local hole = turn * mat4.rotate(math.pi / 6, { 0, 1, 0 }) * mat4.translate { 0.75, 0, 0 }
    solid = solid:union(sdf.box({ 0.5, 0.5, 0.08 }):transform(rib), i <= 5 and 0.03 or 0)
    solid = solid - sdf.cylinder(0.09, 1):transform(hole)
  end
  for side = -1, 1, 2 do
    solid = solid | sdf.torus(0.45, 0.08):transform(mat4.translate { 0, 0.7 * side, 0 })
    solid = solid - sdf.sphere(0.4):transform(mat4.translate { 0, 0.9 * side, 0 })
  end
  return solid - sdf.cylinder(0.25, 2) - sdf.box { 0.1, 2, 0.66 }
end

local function tangle(p)
  local squares = p * p * 5.76
  return squares:dot(squares) - 5 * (squares.x + squares.y + squares.z) + 11.8
end

local SOLIDS = {
  { "sphere", sdf.sphere(1) },
  { "flange", flange() },
  { "menger", sdf.menger(4) },
  { "mandelbulb", sdf.mandelbulb() },
  { "tangle", rast.implicit(tangle, { bounds = { { -1, -1, -1 }, { 1, 1, 1 } } }) },
}

local function report(name, operation)
  if not name:find(pattern) then return end
  local note
  local seconds = timing.median(3, function() note = operation() end)
  timing.report(name, seconds, note)
  return true
end

local frame = rast.framebuffer(1920, 1080)
local camera =
  rast.camera.perspective { position = { 3, 2.8, 4.5 }, target = { 0, -0.2, 0 }, fov = 0.6 }

local function trace(name, solid, light)
  local scene = rast.scene()
  scene:add { mesh = rast.mesh.plane(40), position = { 0, -1.1, 0 } }
  scene:add { sdf = solid, material = rast.material { color = "#d09050" } }
  light.direction = { 1, -2, -1 }
  scene:add(rast.light.directional(light))
  if report(name, function() frame:render(scene, camera) end) and folder then
    frame:save(("%s/%s.png"):format(folder, name:gsub(" ", "-")))
  end
end

for _, case in ipairs(SOLIDS) do
  local name, solid = table.unpack(case)
  report("mesh " .. name, function()
    local mesh <close> = solid:mesh { resolution = 256 }
    return mesh.triangle_count .. " triangles"
  end)
  trace("trace " .. name, solid, {})
  trace("shadow " .. name, solid, { shadow = true })
  trace("penumbra " .. name, solid, { shadow = true, radius = 0.05 })
end
