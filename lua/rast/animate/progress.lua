-- A one-line progress bar on stderr, which is wiped when it closes.
local core = require "rast.core"

local WIDTH, REFRESH_SECONDS, WIPE = 30, 0.1, "\r\27[K"

---@class rast.Progress
---@field total integer
---@field visible boolean
---@field started number
---@field shown number
local Progress = {}
Progress.__index = Progress

---@param total integer
---@param visible boolean
---@return rast.Progress
function Progress.new(total, visible)
  return setmetatable(
    { total = total, visible = visible, started = core.now(), shown = 0 },
    Progress
  )
end

---@param done integer at least 1
function Progress:show(done)
  local now = core.now()
  if not self.visible or (now - self.shown < REFRESH_SECONDS and done < self.total) then return end
  self.shown = now
  local left = math.ceil((now - self.started) / done * (self.total - done))
  local filled = WIDTH * done // self.total
  local bar = ("#"):rep(filled) .. ("-"):rep(WIDTH - filled)
  local line = ("[%s] %d/%d, %d:%02d left"):format(bar, done, self.total, left // 60, left % 60)
  io.stderr:write(WIPE, line)
end

function Progress:__close()
  if self.visible then io.stderr:write(WIPE) end
end

return Progress
