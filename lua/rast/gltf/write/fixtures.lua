-- Cameras and lights.
local rast = require "rast"
local terms = require "rast.gltf.terms"

local fixtures = {}

---glTF has no planes that follow the scene, so these enclose what is saved with room to spare.
local function planes_for(builder, camera, root)
  local box = builder:once({ "bounds" }, function() return { root:bounds() } end)
  local eye, reach = camera:world_matrix():point { 0, 0, 0 }, 1
  if box[1] then reach = (eye - box[1]):length() + (box[2] - box[1]):length() + 1e-9 end
  local near = math.max(camera.near or math.min(reach, camera.far or reach) / 1000, 0)
  return near, math.max(camera.far or near + 2 * reach, near * 1.001 + 1e-9)
end

---@param builder rast.gltf.Builder
---@param camera rast.Camera
---@param root rast.Node all that is being saved
---@return integer? index
function fixtures.add_camera(builder, camera, root)
  local kind, near, far = camera.kind, planes_for(builder, camera, root)
  local lens = { znear = near, zfar = far }
  if kind == "perspective" then
    lens.yfov, lens.zfar = camera.fov, camera.far
  elseif kind == "orthographic" then
    lens.xmag, lens.ymag = camera.height / 2, camera.height / 2
  else
    return builder:warn("glTF has no form for rast.camera.%s", kind)
  end
  return builder:add("cameras", { type = kind, [kind] = lens })
end

---The rotation that takes -Z, along which glTF's lights shine, to `direction`.
local function aim(direction)
  local x, y, z = direction:normalize():unpack()
  if z > 1 - 1e-12 then return rast.quat(0, 1, 0, 0) end
  return rast.quat(y, -x, 0, 1 - z):normalize()
end

---@param builder rast.gltf.Builder
---@param light rast.Light
---@return integer index
---@return rast.Quat? rotation that its node needs, within the light's own
function fixtures.add_light(builder, light)
  local color = light.color.rgb:max(rast.vec3(0))
  local peak = math.max(1, color:unpack())
  local result = { type = light.kind, color = { (color / peak):unpack() } }
  result.intensity = light.intensity * peak * terms.LUX_PER_INTENSITY
  if light.kind ~= "directional" and (light.range or 0) > 0 then result.range = light.range end
  if light.kind == "spot" then
    local outer = rast.clamp(light.angle, 1e-6, math.pi / 2 - 1e-9)
    local inner = math.min(light.inner_angle or (0.8 * light.angle), outer * 0.9999)
    result.spot = { innerConeAngle = inner, outerConeAngle = outer }
  end
  local lights = builder:once({ "lights" }, function() return {} end)
  builder:extend(builder.json, "KHR_lights_punctual", { lights = lights })
  lights[#lights + 1] = result
  local rotation = light.kind ~= "point" and aim(light.direction) or nil
  return #lights - 1, rotation ~= rast.quat() and rotation or nil
end

return fixtures
