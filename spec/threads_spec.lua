local busy_scene, core, rast =
  require "spec.support.busy_scene", require "rast.core", require "rast"

describe("the renderer", function()
  local threads, script = rast.threads(), os.tmpname()
  after_each(function() rast.threads(threads) end)
  teardown(function() os.remove(script) end)

  ---What a script prints in a process of its own, which must end well.
  local function output_of(environment, source)
    assert(io.open(script, "w")):write(source):close()
    local process =
      assert(io.popen(("%s %s '%s'"):format(environment, os.getenv "LUA" or "lua5.4", script)))
    local output = process:read "a"
    assert(process:close())
    return output
  end

  it("gives the same bytes for any number of threads, and on a second render", function()
    for _, options in ipairs {
      { samples = 1 },
      { samples = 8 },
      { supersample = 2, filter = "tent" },
    } do
      rast.threads(1)
      local frame, scene, camera = busy_scene(options)
      local expected = frame:pixels()
      for _, count in ipairs { 2, 7, 1 } do
        rast.threads(count)
        assert.is_true(expected == frame:render(scene, camera):pixels())
      end
    end
  end)

  it("gives the same volumes, planar and area shadows for any threads, and with AVX2", function()
    local source = 'io.write(require "spec.support.shadow_stage".busy_pixels())'
    local simd = rast.simd() == "avx512" and " RAST_SIMD=avx2" or ""
    assert.is_true(
      output_of("RAST_THREADS=1", source) == output_of("RAST_THREADS=5" .. simd, source)
    )
  end)

  it("gives the same bytes with AVX-512 and AVX2, and nearly so with the baseline", function()
    local source = 'io.write(require "spec.support.busy_scene"():pixels())'
    local expected, baseline = busy_scene():pixels(), output_of("RAST_SIMD=base", source)
    if rast.simd() == "avx512" then
      assert.is_true(expected == output_of("RAST_SIMD=avx2", source))
    end
    local worst = 0
    for i = 1, #expected do
      worst = math.max(worst, math.abs(expected:byte(i) - baseline:byte(i)))
    end
    assert.near(0, worst, 1)
  end)

  -- Under ASan this finds lanes that follow the triangle numbers of an earlier picture.
  it("carries nothing over from one picture to the next", function()
    rast.threads(1)
    local material = rast.material { normal_map = rast.texture { width = 1, height = 1 } }
    local function side_by_side(mesh, shift)
      local draws = { { mesh = mesh, material = material }, { mesh = mesh, material = material } }
      draws[2].matrix = rast.mat4.translate(shift, 0, 0.1)
      draws.lights = { rast.light.directional { direction = { 0, -1, -1 } } }
      return draws
    end
    local upright = rast.mat4.rotate(math.pi / 2, { 1, 0, 0 })
    local grid = rast.mesh.plane(2, 5):transform(upright)
    for side = 4, 30 do
      local fine = side_by_side(grid, side % 2 * 1.9)
      local coarse = side_by_side(rast.mesh.plane(1):transform(upright), 0.5)
      local expected = rast.framebuffer(side, side):draw(coarse):pixels()
      assert.equal(expected, rast.framebuffer(side, side):draw(fine):draw(coarse):pixels())
    end
  end)

  it("allocates nothing to render again", function()
    rast.threads(1) -- otherwise a worker may meet a fuller tile than it has had before
    local frame, scene, camera = busy_scene { buffers = { "depth", "id" } }
    local _, allocations = core.memory()
    frame:render(scene, camera)
    assert.equal(allocations, select(2, core.memory()))
  end)

  it("raises for each allocation that fails, and leaks nothing", function()
    local _, scene, camera = busy_scene()
    local expected, failures = rast.framebuffer(40, 30):render(scene, camera):pixels(), 0
    collectgarbage()
    local before = core.memory()
    repeat
      local frame = rast.framebuffer(40, 30)
      core.fail_allocation_after(failures)
      local done, message = pcall(frame.render, frame, scene, camera)
      core.fail_allocation_after(-1)
      assert(done or tostring(message):find "not enough memory", message)
      assert.is_true(expected == frame:render(scene, camera):pixels())
      frame:close()
      assert.equal(before, (core.memory()))
      failures = failures + 1
    until done
    assert.is_true(failures > 3)
  end)

  it("is unloaded cleanly with its workers alive", function()
    for _ = 1, 5 do
      assert.equal(
        "done",
        output_of("RAST_THREADS=7", 'require "spec.support.busy_scene"() io.write "done"')
      )
    end
  end)

  it("works in a forked child, and in the parent afterwards", function()
    local source = [[
      local render = require "spec.support.busy_scene"
      local expected = render():pixels()
      local child_succeeded = require("spec.support.host").fork_and_wait()
      if child_succeeded == nil then os.exit(render():pixels() == expected, true) end
      io.write(tostring(child_succeeded and render():pixels() == expected))
    ]]
    assert.equal("true", output_of("RAST_THREADS=4", source))
  end)
end)
