-- What `rast view` can show: a model in the studio, or whatever a script makes.
local Orbit, Studio = require "rast.command.orbit", require "rast.command.studio"
local core, models, rast = require "rast.core", require "rast.command.models", require "rast"
local run_script, timeline = require "rast.command.script", require "rast.animate.timeline"

---Either a scene for the viewer to draw, or a `picture` that draws itself.
---@class rast.Subject
---@field scene? rast.Scene
---@field model? rast.Node the part of the scene that can get a wireframe
---@field camera? rast.Camera
---@field orbit? fun(): rast.Orbit where the user's own view starts
---@field move? fun(t: number)
---@field next_animation? fun()
---@field picture? fun(t: number): rast.Frame|rast.Texture
---@field still? boolean time changes nothing

local function from_model(path, options)
  local studio = Studio.new(path, options)
  local subject = { scene = studio.scene, model = studio.model, camera = studio.orbit:camera() }
  subject.still = not studio.animation
  function subject.orbit() return setmetatable({}, { __index = studio.orbit }) end
  function subject.move(t) studio:pose(t) end
  function subject.next_animation()
    local count = #studio.model.animations
    if count > 0 then studio:choose_animation(studio.animation % count + 1) end
  end
  return subject
end

local function from_scene(scene, camera, move, options)
  if core.type_of(scene) ~= "scene" then
    local item = core.type_of(scene) == "mesh" and { mesh = scene } or scene
    scene = rast.scene()
    scene:add(item)
  end
  local low, high = scene:bounds()
  local centre = low and (low + high) / 2 or rast.vec3(0)
  if not camera then
    camera = Orbit.new(math.rad(options.azimuth), math.rad(options.elevation)):camera()
    if low then camera:fit(scene, { aspect = options.size[1] / options.size[2] }) end
  end
  local subject = { scene = scene, model = scene, camera = camera, move = move, still = not move }
  function subject.orbit() return Orbit.from_camera(camera, centre) end
  return subject
end

local function from_animation(options)
  local fps, first, last = timeline.read(options)
  local subject = {}
  function subject.picture(t)
    local index = first + math.floor(t * fps) % math.max(last - first + 1, 1)
    return options.draw((index - 1) / fps, index)
  end
  return subject
end

-- Runs the script, noting its last animation instead of writing it, and its last render.
local function observe(path)
  local seen, frame = {}, core.methods.frame
  local animate, render = rast.animate, frame.render
  local _ <close> = setmetatable({}, {
    __close = function()
      rast.animate, frame.render = animate, render
    end,
  })
  rast.animate = function(options)
    timeline.read(options)
    seen.animation = options
    return 0
  end
  frame.render = function(self, scene, camera, ...)
    seen.scene, seen.camera = scene, camera
    return render(self, scene, camera, ...)
  end
  return seen, run_script(path, {})
end

local function from_script(path, options)
  local seen, result, camera, move = observe(path)
  local kind = core.type_of(result)
  if kind == "frame" or kind == "texture" then
    return { picture = function() return result end, still = true }
  end
  if kind == "scene" or kind == "node" or kind == "mesh" then
    return from_scene(result, camera, move, options)
  end
  if seen.animation then return from_animation(seen.animation) end
  if seen.scene then return from_scene(seen.scene, seen.camera, nil, options) end
  error(path .. " renders nothing, and returns no scene, node, mesh or picture", 0)
end

---@param path string
---@param options table the command's
---@return rast.Subject
return function(path, options)
  return (models.extension(path) == "lua" and from_script or from_model)(path, options)
end
