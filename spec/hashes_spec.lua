-- Each feature gives the same bytes everywhere. `make hashes` records them after a change that is
-- meant to alter them; .ci/run compares them under Clang and on Arm too.
local Sandbox, rast = require "spec.support.sandbox", require "rast"

local function lines_of(text)
  local lines = {}
  for hash, name in text:gmatch "(%x+) (%S+)\n" do
    lines[name] = hash
  end
  if rast.simd() == "neon" then lines.lowpass = nil end -- Debian's KISS FFT fuses there alone
  return lines
end

local function hashes(environment, folder)
  local command = ("%s %s spec/support/hashes.lua %s"):format(
    environment,
    Sandbox.LUA,
    folder or ""
  )
  local process = assert(io.popen(command))
  local output = process:read "a"
  assert(process:close())
  return lines_of(output)
end

describe("each feature", function()
  local recorded = lines_of(assert(io.open "spec/fixtures/hashes.txt"):read "a")
  local it_if_fused = rast.simd() == "base" and pending or it

  it_if_fused("has its recorded hash for any number of threads", function()
    for _, count in ipairs { 1, 2, 7 } do
      assert.same(recorded, hashes("RAST_THREADS=" .. count))
    end
  end)

  if rast.simd() == "avx512" then
    it("has it with AVX2 too", function() assert.same(recorded, hashes "RAST_SIMD=avx2") end)
  end

  it_if_fused("draws within one level of that with the baseline", function()
    local best <close> = Sandbox.new()
    local base <close> = Sandbox.new()
    hashes("", best.folder)
    hashes("RAST_SIMD=base", base.folder)
    assert.is_true(#best:list() > 30)
    for _, name in ipairs(best:list()) do
      local expected, actual = best:read(name), base:read(name)
      for i = 1, #expected do
        if math.abs(expected:byte(i) - actual:byte(i)) > 1 then error(name .. " differs") end
      end
    end
  end)
end)
