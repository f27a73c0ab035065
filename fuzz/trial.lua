-- What every target demands of a reader: a model that works, or an error that names the file,
-- quickly and without a leak.
local core, rast = require "rast.core", require "rast"

local trial = {}

local MAX_SECONDS, RUNS_BETWEEN_LEAK_CHECKS = 3, 500
local ACCIDENTS = { "attempt to ", "bad argument", "stack overflow", "integer representation" }

rast.threads(1)
rast.on_warning = function() end

---Where a target may write. It starts as a copy of the pictures and buffers of the fixtures.
trial.folder = os.getenv "RAST_FUZZ_FOLDER"

---@param name string
---@param bytes string
---@return string path
function trial.write(name, bytes)
  local path = trial.folder .. "/" .. name
  os.remove(path) -- truncating a file makes some file systems wait for the disk
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  return path
end

---@param node rast.Node
function trial.draw(node)
  local scene, frame <close> = rast.scene(), rast.framebuffer(8, 8, { samples = 1 })
  scene:add(node)
  frame:render(scene)
end

local runs = 0

local function check_for_leaks()
  collectgarbage()
  collectgarbage()
  assert(core.memory() == 0, "memory is still in use")
end

---@param name string what an error must mention
---@param read fun(): any
---@param use fun(model: any) must not fail
function trial.run(name, read, use)
  runs = runs + 1
  if runs % RUNS_BETWEEN_LEAK_CHECKS == 0 then check_for_leaks() end
  local started = os.clock()
  local done, result = pcall(read)
  if done then
    use(result)
  else
    assert(result:find(name, 1, true), result)
    for _, accident in ipairs(ACCIDENTS) do
      assert(not result:find(accident, 1, true), result)
    end
  end
  assert(os.clock() - started < MAX_SECONDS, "a small file took long")
end

return trial
