-- rast view: a window on a model or a script, which follows the file as it is saved.
local Studio, failure = require "rast.command.studio", require "rast.command.failure"
local core, models, rast = require "rast.core", require "rast.command.models", require "rast"
local load_subject = require "rast.command.subjects"

local WATCH_SECONDS, ZOOM_STEP = 0.1, 0.88
local HELP = [[
drag: orbit   right drag: pan   wheel: zoom   r: reset the view
w: wireframe   s: screenshot   space: pause   a: next animation   q: quit]]

local Viewer = {}
Viewer.__index = Viewer

-- An error stops the show, but not the viewer: the last good picture stays until the next save.
function Viewer:attempt(action, ...)
  local done, problem = pcall(action, self, ...)
  if done then return true end
  if failure.is_interrupt(problem) then error(problem, 0) end
  failure.report(problem)
  self.window.title = "error: " .. failure.describe(problem)
  return false
end

function Viewer:load()
  local subject = load_subject(self.path, self.options)
  self.subject, self.stale, self.broken = subject, true, false
  self.hide_edges = self.hide_edges and subject.model and Studio.show_edges(subject.model)
  self.window.title = self.path
end

function Viewer:watch()
  local _, stamp = core.file_status(self.path)
  if stamp and stamp ~= self.stamp then
    self.stamp = stamp
    self:attempt(Viewer.load)
  end
end

function Viewer:draw()
  local subject, width, height = self.subject, self.window.width, self.window.height
  if subject.picture then
    self.picture = subject.picture(self.time)
  else
    if not self.frame or self.frame.width ~= width or self.frame.height ~= height then
      self.frame = rast.framebuffer(width, height)
    end
    if subject.move then subject.move(self.time) end
    local camera = self.orbit and self.orbit:camera() or subject.camera
    self.picture = self.frame:render(subject.scene, camera)
  end
  self.window:show(self.picture)
end

local keys = {}

function keys.q(viewer) viewer.done = true end
keys.escape = keys.q
function keys.r(viewer) viewer.orbit = nil end
function keys.space(viewer) viewer.paused = not viewer.paused end

function keys.a(viewer)
  if viewer.subject.next_animation then viewer.subject.next_animation() end
end

function keys.w(viewer)
  local hide, model = viewer.hide_edges, viewer.subject.model
  if hide then hide() end
  viewer.hide_edges = not hide and model and Studio.show_edges(model)
end

function keys.s(viewer)
  if viewer.stale and not viewer.broken then viewer:draw() end
  if not viewer.picture then return end
  local number = 0
  local path
  repeat
    number = number + 1
    path = ("%s-%03d.png"):format(models.name(viewer.path), number)
  until not core.file_status(path)
  viewer.picture:save(path)
  print(path)
end

function Viewer:steer(event)
  self.orbit = self.orbit or self.subject.orbit()
  local orbit, dx, dy = self.orbit, event.dx / self.window.height, event.dy / self.window.height
  if event.type == "wheel" then
    orbit.distance = orbit.distance * ZOOM_STEP ^ event.dy
  elseif event.button == "left" then
    orbit:turn(-math.pi * dx, math.pi * dy)
  else
    orbit:pan(-dx, dy)
  end
end

function Viewer:handle(event)
  if event.type == "key" and keys[event.key] then
    keys[event.key](self)
  elseif
    self.subject.orbit and (event.type == "wheel" or event.type == "move" and event.button)
  then
    self:steer(event)
  elseif event.type ~= "resize" then
    return
  end
  self.stale = true
end

function Viewer:step()
  local playing = not (self.subject.still or self.paused or self.broken)
  local started = core.now()
  if (self.stale or playing) and not self.broken then
    self.stale, self.broken = false, not self:attempt(Viewer.draw)
  end
  for event in self.window:events(playing and 0 or WATCH_SECONDS) do
    self:attempt(Viewer.handle, event)
  end
  if playing then self.time = self.time + core.now() - started end
  self:watch()
end

return function(options)
  local path, width, height = options.file, table.unpack(options.size)
  if not core.file_status(path) then error("there is no file " .. path, 0) end
  local window <close> = rast.window { title = path, width = width, height = height }
  local viewer = setmetatable({ path = path, options = options, window = window, time = 0 }, Viewer)
  viewer.subject, viewer.broken = { still = true }, true
  io.stdout:setvbuf "line"
  print(HELP)
  viewer:watch()
  while window.open and not viewer.done do
    viewer:step()
  end
end
