-- Each of these runs a script in a process of its own, which a crash or a hang cannot hide in.
local Sandbox, lfs = require "spec.support.sandbox", require "lfs"

-- A sanitizer reserves terabytes of addresses, holds back freed memory and is slow.
local SANITIZED = os.getenv "LD_PRELOAD" ~= nil

---What a script prints. FOLDER in its command line stands for a temporary folder.
local function output_of(command, preamble)
  local box <close> = Sandbox.new()
  local line = ("cd %s && ulimit -t 1800 && %s %s %s")
    :format(Sandbox.quote(lfs.currentdir()), preamble or "", Sandbox.LUA, command)
    :gsub("FOLDER ", box.folder .. " ")
  local status, output, log = box:run(line)
  assert(status == 0, output .. log)
  return output
end

describe("every public function", function()
  local function sweep(name, stride)
    local settings = "RAST_SWEEP_FOLDER=FOLDER SDL_VIDEODRIVER=dummy RAST_SWEEP_STRIDE=%s"
    stride = os.getenv "RAST_SWEEP_STRIDE" or stride
    local output = output_of("spec/sweep/run.lua " .. name, settings:format(stride))
    assert(output:find "^%d%d+ trials\n$", output)
  end

  it(
    "gives a result or a clear error, whatever its arguments",
    function() sweep("arguments", 23) end
  )
  it("raises for each allocation that fails, and leaks nothing", function() sweep("memory", 7) end)
  it("survives a finalizer that closes its arguments", function() sweep("finalizers", 7) end)
end)

describe("a request past a limit", function()
  it("is refused within 1 GiB", function()
    local cap = SANITIZED and "ASAN_OPTIONS=$ASAN_OPTIONS:max_allocation_size_mb=1024"
      or "ulimit -v 1048576 && RAST_THREADS=2"
    assert.equal("done\n", output_of("spec/support/refusals.lua FOLDER ", cap))
  end)
end)

describe("a file of an awkward shape", function()
  it(
    "is drawn, or refused by name",
    function() assert.matches("done\n$", output_of "spec/support/hostile.lua FOLDER 10000") end
  )
end)

describe("a long run", function()
  it("stays flat in memory without collectgarbage or close", function()
    local quarters = {}
    for line in output_of("spec/support/rounds.lua FOLDER 800"):gmatch "[^\n]+" do
      table.insert(quarters, { line:match "(%d+)%s+(%d+)%s+(%d+)" })
    end
    for kind = 1, SANITIZED and 2 or 3 do
      assert.is_true(tonumber(quarters[4][kind]) < 1.25 * quarters[2][kind])
    end
  end)

  it(
    "may share the process with other Lua states, and fork",
    function() assert.equal("done\n", output_of "spec/support/states.lua") end
  )

  it("stops at Ctrl-C", function()
    local output, count = output_of "spec/support/interruptions.lua FOLDER ", 0
    for name, message in output:gmatch "([^\t]+)\t%S+\t([^\n]*)\n" do
      assert(message:find "interrupted", name .. "\n" .. output)
      count = count + 1
    end
    assert.is_true(count > 10)
  end)
end)
