-- A material library, with the model that uses each of its materials.
local rast, trial = require "rast", require "fuzz.trial"

local TRIANGLE = "mtllib input.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"

local function run(bytes)
  local lines = { TRIANGLE }
  for name in bytes:gmatch "newmtl +([%w_]+)" do
    lines[#lines + 1] = ("usemtl %s\nf 1/1 2/2 3/3\n"):format(name)
  end
  trial.write("input.mtl", bytes)
  local path = trial.write("input.obj", table.concat(lines))
  trial.run("input.", function() return rast.load(path) end, trial.draw)
end

return { run = run, mutate = require "fuzz.words" "0 -1 1e29 -1e29 1e-44 1e308 nan inf 1,5 1.#IND" }
