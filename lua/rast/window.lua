-- rast.window: a window for a script's own loop, over the optional module rast.sdl.
local core = require "rast.core"

local KEYS = { "title", "width", "height", "fps" }
local LARGEST_SIDE = 16384
local MOST_QUEUED = 1024 -- a loop that never reads its events must not fill the memory

-- SDL has one queue for all windows, so each event is passed on to the state of its own.
local states_by_id = setmetatable({}, { __mode = "v" })
local states = setmetatable({}, { __mode = "k" })

local function load_sdl()
  if package.searchpath("rast.sdl", package.cpath) then return require "rast.sdl" end
  error("window: this rast was built without SDL2; install it (libsdl2-dev) and build again", 0)
end

local function deliver(state, event)
  if event.type == "close" then state.open = false end
  if event.type == "resize" then
    state.width, state.height = event.width, event.height
  end
  event.key = event.key and event.key:lower()
  if #state.queue == MOST_QUEUED then table.remove(state.queue, 1) end
  state.queue[#state.queue + 1] = event
end

-- Takes in all that has happened, or else sleeps a moment, but at most `seconds`.
local function pump(sdl, seconds)
  local event, id = sdl.poll(seconds)
  while event do
    if states_by_id[id] then deliver(states_by_id[id], event) end
    event, id = sdl.poll(0)
  end
end

local function state_of(window)
  local state = states[window] or error("expected a window", 3)
  return state.handle and state or error("attempt to use a closed window", 3)
end

local function check_rate(fps)
  if type(fps) == "number" and fps > 0 then return fps end
  error("window: 'fps' must be a positive number", 3)
end

local function check_title(title)
  return type(title) == "string" and title or error("window: 'title' must be a string", 3)
end

local function check_side(side, key)
  local whole = math.type(side) and math.tointeger(side)
  if whole and whole >= 1 and whole <= LARGEST_SIDE then return whole end
  error(("window: '%s' must be an integer from 1 to %d"):format(key, LARGEST_SIDE), 3)
end

local methods = {}

function methods.show(window, picture)
  local state = state_of(window)
  local kind = core.type_of(picture)
  if kind ~= "frame" and kind ~= "texture" then
    error("window: expected a frame or a texture to show, got " .. kind, 2)
  end
  local pixels = picture:pixels()
  repeat
    pump(state.sdl, state.due - core.now())
  until core.now() >= state.due or not state.open
  state.due = math.max(state.due + 1 / state.fps, core.now())
  state.handle:show(pixels, picture.width, picture.height)
  return window
end

function methods.events(window, seconds)
  local state = state_of(window)
  if type(seconds or 0) ~= "number" then error("window: the wait must be a number", 2) end
  local deadline = core.now() + (seconds or 0)
  pump(state.sdl, 0)
  while #state.queue == 0 and core.now() < deadline do
    pump(state.sdl, deadline - core.now())
  end
  return function() return table.remove(state.queue, 1) end
end

function methods.close(window)
  local state = states[window] or error("expected a window", 2)
  if state.handle then state.handle:close() end
  state.handle, state.open = nil, false
end

local READABLE = { title = true, width = true, height = true, fps = true, open = true }
local Window = { __name = "window", __close = methods.close }

function Window.__index(window, key)
  local state = states[window]
  if key == "time" then return core.now() - state.opened end
  if READABLE[key] then return state[key] end
  return methods[key]
end

function Window.__newindex(window, key, value)
  local state = state_of(window)
  if key == "title" then
    state.title = check_title(value)
    state.handle:set_title(value)
  elseif key == "fps" then
    state.fps = check_rate(value)
  else
    error(("window: '%s' cannot be assigned; 'title' and 'fps' can"):format(tostring(key)), 2)
  end
end

---@param options? rast.WindowOptions
---@return rast.Window
return function(options)
  core.check_keys(options, KEYS, "window")
  options = options or {}
  local state = {
    title = check_title(options.title or "rast"),
    width = check_side(options.width or 960, "width"),
    height = check_side(options.height or 540, "height"),
    fps = check_rate(options.fps or 60),
    sdl = load_sdl(),
    queue = {},
    open = true,
  }
  state.handle = state.sdl.open(state.title, state.width, state.height)
  state.opened, state.due = core.now(), core.now()
  local window = setmetatable({}, Window)
  states[window], states_by_id[state.handle:id()] = state, state
  return window
end
