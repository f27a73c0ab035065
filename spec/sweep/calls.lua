-- A valid call of each export: a function that returns its arguments, after the object if it is a
-- method. Further calls of one export carry a suffix after a space.
local rast, S = require "rast", require "spec.sweep.samples"

local CASES = "spec/fixtures/cases/"
local PICTURE = CASES .. "map_options/tiles.png"

local function output(name) return os.getenv "RAST_SWEEP_FOLDER" .. "/" .. name end

local calls = {}

---Gives each of the names, separated by spaces, the same arguments.
local function each(names, arguments)
  for name in names:gmatch "%S+" do
    calls[name] = arguments
  end
end

local function numbers(...)
  local list = { ... }
  return function() return table.unpack(list) end
end

local function x_axis() return { 1, 0, 0 } end
local function y_axis() return { 0, 1, 0 } end
local function options() return {} end

each(
  [[simd mat3 mat4 shadow:close
  vector:length vector:normalize vector:abs vector:floor vector:unpack vector:__unm vector:__len
  vector:__tostring quat:inverse quat:normalize quat:matrix quat:unpack quat:__unm quat:__tostring
  mat3:unpack mat3:inverse mat3:transpose mat3:determinant mat3:decompose mat3:__tostring
  mat4:unpack mat4:inverse mat4:transpose mat4:determinant mat4:decompose mat4:__tostring
  mesh:bounds mesh:area mesh:volume mesh:triangulate mesh:close curve:length curve:continuity
  curve:close texture:pixels texture:fft texture:close spectrum:inverse spectrum:texture
  spectrum:close node:clone node:bounds node:world_matrix node:remove camera:view_matrix
  frame:pixels frame:close]],
  numbers()
)
each(
  [[material material:clone scene light.directional light.point light.spot camera.perspective
  camera.orthographic camera.matrices shadow.map shadow.area shadow.volume shadow.texture
  mesh:with_normals mesh:subdivide mesh:remesh]],
  options
)
each("threads texture:mipmap", numbers(1))
each(
  [[vec2 vec3 vec4 fract color mesh:weld curve:at curve:tangent curve:split texture:blur
  texture:lowpass texture:highpass]],
  numbers(0.25)
)
each(
  [[step mat4.viewport mat3:get mat4:get texture:get spectrum:get frame:get frame:depth
  frame:normal frame:pick]],
  numbers(1, 1)
)
each("mesh.plane mesh.sphere texture:resize", numbers(3, 4))
each("mix clamp smoothstep quat.euler mat4.euler", numbers(0, 1, 0.5))
each("mesh.cylinder mesh.cone mesh.torus", numbers(1, 0.5, 4))
each("mat4.frustum mat4.orthographic", numbers(-1, 1, -1, 1, 1, 9))
each(
  [[noise hash mat4.translate mat4.scale mat4:point mat4:direction mesh.box vector:dot
  vector:cross vector:reflect vector:min vector:max vector:__add vector:__sub vector:__mul
  vector:__div vector:__idiv vector:__mod vector:__pow vector:__eq]],
  function() return { 1, 2, 3 } end
)
each("mat3.translate mat3.scale mat3:point mat3:direction", function() return { 1, 2 } end)
each("mat3.shear mat4.shear", function() return { xy = 1 } end)
each("quat:dot quat:__mul quat:__eq", S.quat)
each("mat3:__mul mat3:__eq", S.mat3)
each("mat4:__mul mat4:__eq mesh:transform", S.mat4)
each("curve.bezier curve.piecewise", S.points)
each("curve.catmull_rom", function() return S.points(), {} end)
each("frame:set texture:set", function() return 1, 1, x_axis() end)
each("mesh:simplify node:simplify", function() return { ratio = 0.8 } end)

calls["mat4 of numbers"] = function() return { S.mat4():unpack() } end
calls["quat"] = numbers(0, 0, 0, 1)
calls["barycentric"] = function() return S.vector(), x_axis(), y_axis(), { 0, 0, 1 } end
calls["quat.rotate"] = function() return 1, x_axis() end
calls["quat:slerp"] = function() return S.quat(), 0.5 end
calls["mat3.rotate"] = function() return 1, { 1, 2 } end
calls["mat4.rotate"] = function() return 1, x_axis(), y_axis() end
calls["mat4.trs"] = function() return x_axis(), S.quat(), 2 end
calls["mat4.look_at"] = function() return S.vector(), x_axis(), y_axis() end
calls["mat4.perspective"] = numbers(1, 1, 1, 9)
calls["mat4.planar_shadow"] = function() return { 0, 1, 0, 0 }, { 1, 2, 3, 1 } end

local function square() return { 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0 } end

calls["mesh"] = function()
  return { positions = square(), normals = square(), colors = square(), faces = { { 1, 2, 3, 4 } } }
end
calls["mesh of triangles"] = function()
  return { positions = S.points(), uvs = { 0, 0, 1, 0, 1, 1 }, triangles = { 1, 2, 3 } }
end
calls["mesh of lines"] = function() return { positions = square(), lines = { 1, 2 } } end
calls["mesh.merge"] = function() return { S.mesh(), S.mesh() } end
calls["mesh.parametric"] = function()
  return function(u, v) return rast.vec3(u, v, u * v) end, 2, 3
end
calls["mesh.bezier_surface"] = function() return { S.points(), S.points() }, 2 end
calls["mesh:get"] = numbers "normals"
calls["mesh:get faces"] = numbers "faces"
calls["mesh:set"] = function() return "positions", S.mesh():get "positions" end
calls["mesh:displace"] = function() return S.texture(), 0.5 end
calls["mesh:subdivide triangles"] = function() return { scheme = "loop", crease = 1 } end
calls["mesh:shadow_volume"] = function() return { 1, 2, 3, 1 } end
calls["curve.bernstein"] = numbers(3, 1, 0.5)
calls["curve.bspline"] = function()
  return S.points(), { degree = 2, knots = { 0, 0, 0, 1, 2, 2, 2 }, weights = { 1, 2, 1, 1 } }
end
calls["curve:mesh"] = function() return { radius = 0.1, segments = 3, sides = 3 } end

for _, format in ipairs { "obj", "ply", "stl", "glb" } do
  calls["mesh:save " .. format] = function() return output("mesh." .. format), {} end
  calls["node:save " .. format] = function() return output("node." .. format), {} end
end
for format, name in pairs {
  obj = "map_options/panel.obj",
  ply = "big_endian.ply",
  stl = "two_solids.stl",
  gltf = "data_uris.gltf",
} do
  calls["load " .. format] = function() return CASES .. name, { size = 2 } end
  calls["mesh.load " .. format] = function() return CASES .. name, {} end
end
for _, format in ipairs { "png", "jpg", "bmp", "tga", "hdr" } do
  calls["texture:save " .. format] = function() return output("texture." .. format) end
  calls["texture.load " .. format] = function()
    S.texture():save(output("picture." .. format))
    return output("picture." .. format), {}
  end
end

calls["texture"] = function() return { width = 1, height = 2, pixels = "abcdefgh" } end
calls["texture filled"] = function()
  return { width = 2, height = 2, fill = function(u, v) return { u, v, 0 } end }
end
calls["texture.cube"] = function() return S.texture(), {} end
calls["texture.cube of faces"] = function()
  return { PICTURE, PICTURE, PICTURE, PICTURE, PICTURE, rast.texture.load(PICTURE) }
end
calls["texture:sample"] = function() return { 0.5, 0.5 }, 1 end
calls["texture:sample by steps"] = function() return { 0.5, 0.5 }, { 1, 0 }, { 0, 0.1 } end
calls["texture:sample a direction"] = x_axis
calls["texture:reflection"] = function() return x_axis(), 0.5 end
calls["texture:convolve"] = function() return { { 1, 2, 1 } } end

local function ball(p) return p:length() - 1 end

each("sdf implicit", function() return ball, { bounds = { { -1, -1, -1 }, { 1, 1, 1 } } } end)
each("sdf.sphere sdf.box sdf.menger", numbers(1))
each("sdf.cylinder sdf.torus", numbers(1, 0.5))
each("sdf:union sdf:intersect sdf:subtract", function() return S.sdf(), 0.1 end)
each("sdf:__bor sdf:__band sdf:__sub", S.sdf)
each("sdf:distance sdf:contains", x_axis)
calls["sdf.mandelbulb"] = numbers(8)
calls["sdf:transform"] = S.mat4
calls["sdf:mesh"] = function() return { resolution = 4 } end

calls["shader"] = function()
  return { fragment = S.fragment(), vertex = function() end }
end
calls["material pbr"] = function() return { model = "pbr", normal_map = S.texture() } end
calls["material with relief"] = function()
  return { bump_map = S.texture(), displacement_map = S.texture(), wireframe = true }
end
calls["material shaded"] = function() return { shader = S.shader(), uniforms = { t = 1 } } end
calls["shadow:texture"] = function()
  local scene = rast.node { mesh = rast.mesh.box() }
  scene:add(rast.light.directional { shadow = S.made[1] })
  rast.framebuffer(4, 4):render(scene)
end
calls["shadow.planar"] = function() return { plane = { 0, 1, 0, 1 } } end
calls["node"] = function() return { mesh = S.mesh(), position = x_axis() } end
calls["node:add"] = S.node
calls["node:find"] = numbers "child"
calls["node:pose"] = numbers()
calls["camera.intrinsics"] = function() return { fx = 5 } end
calls["camera:fit"] = function() return S.node(), {} end
calls["camera:projection_matrix"] = S.frame
calls["camera:project"] = function() return x_axis(), { 4, 4 } end
calls["camera:unproject"] = function() return 1, 1, 1, S.frame() end

calls["framebuffer"] = function() return 3, 2, { supersample = 2, buffers = { "id" } } end
calls["frame:render"] = function() return S.scene(), S.camera(), { viewport = { 0, 0, 4, 4 } } end
calls["frame:draw"] = function()
  local draw = { mesh = S.mesh(), material = S.material(), depth = {}, stencil = { front = {} } }
  return { draw, camera = S.camera(), lights = { S.light() } }
end
calls["frame:pick what was drawn"] = function()
  S.made[1]:render(S.node())
  return 3, 2
end
calls["frame:apply"] = function() return S.fragment(), {} end
calls["frame:texture"] = numbers "depth"
calls["frame:save"] = function() return output "frame.png" end
calls["frame:save npy"] = function() return output "frame.npy", "normal" end

calls["load with a warning"] = numbers(CASES .. "missing_mtl.obj")
calls["mesh:simplify with a warning"] = function() return { triangles = 1 } end
calls["frame:render with a warning"] = function()
  local scene = S.scene()
  scene:add(S.light()).shadow = rast.shadow.texture { size = 16 }
  return scene
end

calls["keyframes"] = function() return { { 0, x_axis() }, { 1, y_axis() } } end
for _, name in ipairs { "film.apng", "film-%d.png" } do
  calls["animate " .. name] = function()
    return { output = output(name), seconds = 0.08, frames = { 1, 2 }, draw = S.frame }
  end
end
calls["window"] = function() return { width = 8, height = 8 } end

return calls
