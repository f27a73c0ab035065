-- lua rounds.lua FOLDER COUNT: loads, renders and saves in a loop, never collecting or closing.
-- For each quarter of the run it prints the most memory in use: the core's, Lua's, the process's.
local core, rast = require "rast.core", require "rast"

local MODELS = { "map_options/panel.obj", "data_uris.gltf", "two_solids.stl", "big_endian.ply" }
local OUTPUTS = { "out.glb", "out.obj", "out.ply" }

local function resident_bytes()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmHWM:%s*(%d+)" * 1024
end

for _ = 1, 4 do
  local in_core, in_lua = 0, 0
  for round = 1, arg[2] // 4 do
    local scene = rast.scene()
    local model = scene:add(rast.load("spec/fixtures/cases/" .. MODELS[round % #MODELS + 1]))
    scene:add(rast.light.directional { shadow = round % 16 == 0 })
    rast.framebuffer(64, 48):render(scene):save(arg[1] .. "/out.png")
    model:save(arg[1] .. "/" .. OUTPUTS[round % #OUTPUTS + 1])
    in_core = math.max(in_core, (core.memory()))
    in_lua = math.max(in_lua, math.floor(collectgarbage "count" * 1024))
  end
  print(in_core, in_lua, resident_bytes())
end
