-- A model as in a product photograph: lit, framed, and on a floor that shows only its shadow.
local Orbit = require "rast.command.orbit"
local models, rast = require "rast.command.models", require "rast"

local BACKGROUND, CLAY, EDGES = "#f3f4f6", "#7f9cc4", "#1c2330"
local MODEL_SIZE, FILL, MOMENTS = 2, 0.8, 24

---@class rast.Studio
---@field scene rast.Scene
---@field pivot rast.Node holds the model, and turns it about the upright axis
---@field orbit rast.Orbit
---@field model rast.Node
---@field animation? string|integer
---@field duration? number of the animation
local Studio = {}
Studio.__index = Studio

local function paint(model, color)
  local material = rast.material { color = color or CLAY, specular = 0.18, shininess = 48 }
  for _, part in ipairs(models.parts(model)) do
    if color or not (part.material or part.mesh:get "colors") then part.material = material end
  end
end

---Draws polygon edges over everything below `root`, and returns a function that undoes it.
---@param root rast.Node
---@return fun()
function Studio.show_edges(root)
  local changed, bare = {}, {}
  local plain = rast.material { wireframe = EDGES }
  for _, part in ipairs(models.parts(root)) do
    local material = part.material
    if not material then
      part.material, bare[#bare + 1] = plain, part
    elseif not material.wireframe and material.model ~= "shadow" then
      material.wireframe, changed[#changed + 1] = EDGES, material
    end
  end
  return function()
    for _, material in ipairs(changed) do
      material.wireframe = nil
    end
    for _, part in ipairs(bare) do
      part.material = nil
    end
  end
end

local function find_animation(model, wanted)
  for index, animation in ipairs(model.animations) do
    if animation.name == wanted then return index end
  end
  local index = math.tointeger(tonumber(wanted))
  if index and model.animations[index] then return index end
  error(("there is no animation '%s'; rast info lists them"):format(wanted), 0)
end

-- How far the model ever gets in a direction, as it turns and plays. With the direction turned
-- onto x, the model's tight bounds give that exactly.
local function reach(studio, direction, turning, playing)
  local x = direction:normalize()
  local y = x:cross(math.abs(x.x) < 0.5 and { 1, 0, 0 } or { 0, 1, 0 }):normalize()
  local z = x:cross(y)
  local onto_x = rast.mat4 { x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, 0, 0, 0, 1 }
  local farthest = -math.huge
  for moment = 1, (turning or playing) and MOMENTS or 1 do
    -- Turning faster than it plays pairs each pose with an unrelated angle.
    local angle = turning and 7 * 2 * math.pi * moment / MOMENTS or 0
    studio.pivot.matrix = onto_x * rast.mat4.rotate(angle, { 0, 1, 0 })
    if playing then studio:pose(studio.duration * moment / MOMENTS) end
    farthest = math.max(farthest, select(2, studio.model:bounds()).x)
  end
  studio.pivot.matrix = rast.mat4()
  return farthest * direction:length()
end

local function new_scene(options)
  if options.background == "environment" and not options.environment then
    error("--background environment needs --environment FILE", 0)
  end
  local background = options.transparent and "#00000000" or options.background or BACKGROUND
  local scene = rast.scene { background = background }
  if options.environment then
    models.protect(options.environment)
    scene.environment, scene.tonemap = rast.texture.load(options.environment), "neutral"
    scene.ambient = 0
  end
  return scene
end

local function add_lights(scene, orbit, options)
  local rig = scene:add { rotation = { 0, orbit.azimuth, 0 } }
  rig:add(rast.light.directional {
    direction = { 0.35, -1, -0.4 },
    intensity = 0.5,
    radius = 0.2,
    shadow = not options.no_shadow,
  })
  scene.studio = not options.environment
end

local function add_floor(scene, height)
  scene:add {
    mesh = rast.mesh.plane(3 * MODEL_SIZE),
    material = rast.material { model = "shadow", cull = "back" },
    position = { 0, height - 0.001 * MODEL_SIZE, 0 },
    cast_shadow = false,
  }
end

---@param path string
---@param options table the command's
---@return rast.Studio
function Studio.new(path, options)
  local studio = setmetatable({ scene = new_scene(options) }, Studio)
  studio.pivot = studio.scene:add {}
  studio.model = studio.pivot:add(models.load(path, options, MODEL_SIZE))
  studio.orbit = Orbit.new(math.rad(options.azimuth), math.rad(options.elevation))
  paint(studio.model, options.color)
  if options.wireframe then Studio.show_edges(studio.model) end

  local animated = #studio.model.animations > 0 and (options.time or options.command == "view")
  if options.animation or animated then
    studio:choose_animation(find_animation(studio.model, options.animation or "1"))
    studio:pose(options.time or 0)
  end
  local low, high = studio.model:bounds()
  if not (low and high) then error("it has nothing to draw", 0) end
  local turning, playing =
    options.command == "turntable", options.command ~= "render" and studio.animation
  local function reach_in(direction) return reach(studio, direction, turning, playing) end
  studio.orbit.target = (low + high) / 2
  studio.orbit:fit(reach_in, options.size[1] / options.size[2], FILL)

  add_lights(studio.scene, studio.orbit, options)
  if not options.no_shadow then add_floor(studio.scene, -reach_in(rast.vec3(0, -1, 0))) end
  return studio
end

---@param index integer
function Studio:choose_animation(index)
  self.animation, self.duration = index, self.model.animations[index].duration
end

---Moves the model to a time in its animation, if it has one.
---@param t number
function Studio:pose(t)
  if self.animation then self.model:pose(self.animation, t) end
end

return Studio
