-- A model as in a product photograph: lit, framed, and standing on its shadow.
local Ground, Orbit = require "rast.command.ground", require "rast.command.orbit"
local models, rast = require "rast.command.models", require "rast"

local BACKGROUND, CLAY, EDGES = "#f3f4f6", "#7c9dcb", "#1c2330"
local MODEL_SIZE, FILL, MOMENTS, DENSE_VERTICES = 2, 0.8, 24, 20000

---@class rast.Studio
---@field scene rast.Scene
---@field pivot rast.Node holds the model, and turns it about the upright axis
---@field orbit rast.Orbit
---@field model rast.Node
---@field ground? rast.Ground
---@field animation? string|integer
---@field duration? number of the animation
local Studio = {}
Studio.__index = Studio

-- OBJ and PLY files often repeat the positions where patches meet, which would show as creases.
-- On a dense mesh that is joined for the most part, they are too slight to be worth the time.
local function close_seams(model)
  for _, part in ipairs(models.parts(model)) do
    local mesh = assert(part.mesh)
    local worthwhile = mesh.vertex_count < DENSE_VERTICES or mesh.vertex_count > mesh.triangle_count
    if mesh.kind == "polygons" and worthwhile then part.mesh = mesh:weld() end
  end
end

local function paint(model, options)
  local dot = math.max(2, math.min(table.unpack(options.size)) / 256)
  local glaze =
    rast.material { specular = 0.16, shininess = 60, point_size = dot, line_width = dot / 2 }
  local clay = glaze:clone { color = options.color or CLAY }
  for _, part in ipairs(models.parts(model)) do
    if options.color or not part.material then
      part.material = not options.color and part.mesh.has_colors and glaze or clay
    end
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
  if direction:length() == 0 then return 0 end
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

-- Beside the studio's own lights: one that parts a top from the sides, and a near one that keeps
-- flat faces from looking blank.
local function add_lights(scene, orbit)
  local right, up, back = orbit:axes()
  scene.studio = true
  scene:add(rast.light.directional { direction = { 0, -1, 0 }, intensity = 0.16 })
  scene:add(rast.light.point { position = back * 3 + up * 0.8 - right * 1.2, intensity = 0.7 })
end

local function add_ground(studio, playing)
  local function corner(sign)
    local function along(...) return sign * reach(studio, sign * rast.vec3(...), false, playing) end
    return rast.vec3(along(1, 0, 0), along(0, 1, 0), along(0, 0, 1))
  end
  local ground = Ground.new(studio.model, corner(-1), corner(1))
  studio.pivot:add(ground.node)
  ground:update()
  return ground
end

---@param path string
---@param options table the command's
---@return rast.Studio
function Studio.new(path, options)
  local studio = setmetatable({ scene = new_scene(options) }, Studio)
  studio.pivot = studio.scene:add(rast.node {})
  studio.model = studio.pivot:add(models.load(path, options, MODEL_SIZE))
  studio.orbit = Orbit.new(math.rad(options.azimuth), math.rad(options.elevation))
  local format = models.extension(path)
  if format == "obj" or format == "ply" then close_seams(studio.model) end
  paint(studio.model, options)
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
  local ground = not options.no_shadow and add_ground(studio, playing) or nil
  -- The shadow belongs in the picture too.
  local function reach_in(direction)
    local farthest = reach(studio, direction, turning, playing)
    if not ground then return farthest end
    local level = reach(studio, direction * { 1, 0, 1 }, turning, playing)
    return math.max(farthest, level + ground.node.position.y * direction.y)
  end
  studio.orbit.target = (low + high) / 2
  studio.orbit:fit(reach_in, options.size[1] / options.size[2], FILL)

  if not options.environment then add_lights(studio.scene, studio.orbit) end
  studio.ground = ground
  return studio
end

---@param index integer
function Studio:choose_animation(index)
  self.animation, self.duration = index, self.model.animations[index].duration
end

---Moves the model to a time in its animation, if it has one.
---@param t number
function Studio:pose(t)
  if not self.animation then return end
  self.model:pose(self.animation, t)
  if self.ground then self.ground:update() end
end

return Studio
