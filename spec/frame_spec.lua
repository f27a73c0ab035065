local core, rast = require "rast.core", require "rast"
local near = require "spec.support.near"

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

describe("a frame", function()
  local stem = os.tmpname()
  teardown(function()
    for _, ending in ipairs { "", ".npy", ".png", ".xyz" } do
      os.remove(stem .. ending)
    end
  end)

  it("starts clear, with empty buffers", function()
    local frame = rast.framebuffer(3, 2, { buffers = { "id", "depth", "normal" } })
    assert.same({ 3, 2, 4, 1, "box", "rgba8", true }, {
      frame.width,
      frame.height,
      frame.samples,
      frame.supersample,
      frame.filter,
      frame.format,
      frame.srgb,
    })
    assert.same({ "depth", "normal", "id" }, frame.buffers)
    assert.equal(("\0"):rep(24), frame:pixels())
    assert.equal(math.huge, frame:depth(2, 1))
    assert.equal(rast.vec3(0), frame:normal(2, 1))
    assert.is_nil(frame:pick(2, 1))
  end)

  it("stores sRGB, linear bytes or floats", function()
    local function painted(options)
      return rast.framebuffer(2, 2, options):set(1, 0, { 0.2, 4, 0, 0.2 })
    end
    assert.same({ 124, 255, 0, 51 }, { painted():get(1.9, 0.5) })
    assert.same({ 51, 255, 0, 51 }, { painted({ srgb = false }):get(1, 0) })
    assert.equal(painted():pixels(), painted({ format = "float" }):pixels())
    near({ 0.2, 4, 0, 0.2 }, painted({ format = "float" }):texture():get(1, 0), 1e-7)
  end)

  it("gives a texture that clamps and no longer follows it", function()
    local frame = rast.framebuffer(1, 1):set(0, 0, "#61626364")
    local texture = frame:texture()
    frame:set(0, 0, 1):close()
    assert.same({ "abcd", "clamp" }, { texture:pixels(), texture.wrap })
  end)

  it("saves pictures, and its buffers as NumPy arrays", function()
    local frame =
      rast.framebuffer(3, 2, { buffers = { "depth", "normal", "id" } }):set(1, 1, "#61626364")
    assert.equal(frame:save(stem .. ".png"):pixels(), rast.texture.load(stem .. ".png"):pixels())
    for buffer, form in pairs {
      color = { "|u1", "2, 3, 4", frame:pixels() },
      depth = { "<f4", "2, 3", string.pack("<f", math.huge):rep(6) },
      normal = { "<f4", "2, 3, 3", ("\0"):rep(72) },
      id = { "<u4", "2, 3", ("\0"):rep(24) },
    } do
      frame:save(stem .. ".npy", buffer)
      local bytes = read(stem .. ".npy")
      local magic, header, start = string.unpack("<c8s2", bytes)
      assert.same({ "\x93NUMPY\1\0", 1, form[3] }, { magic, start % 64, bytes:sub(start) })
      local dictionary = "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }"
      assert.equal(dictionary:format(form[1], form[2]), header:match "^(.-) *\n$")
    end
  end)

  it("raises when a save fails, and leaves the old file", function()
    local frame = rast.framebuffer(64, 64):save(stem .. ".png")
    local before, failures = read(stem .. ".png"), 0
    assert.error_matches(function() frame:save(stem .. "/none/a.npy") end, "none/a.npy")
    assert.error_matches(function() frame:save(stem .. ".xyz") end, "xyz")
    frame:set(0, 0, 1)
    repeat
      assert.equal(before, read(stem .. ".png"))
      core.fail_allocation_after(failures)
      local saved = pcall(frame.save, frame, stem .. ".png")
      core.fail_allocation_after(-1)
      failures = failures + 1
    until saved
    assert.is_true(failures > 1)
  end)

  it("names what is wrong", function()
    local frame, new =
      rast.framebuffer(3, 2), --[[@as table]]
      rast.framebuffer --[[@as function]]
    for message, action in pairs {
      ["from 1 to 16384 expected"] = function() new(0, 1) end,
      ["'samples' must be 1, 4 or 8"] = function() new(1, 1, { samples = 2 }) end,
      ["did you mean 'normal'"] = function() new(1, 1, { buffers = { "normals" } }) end,
      ["'width' cannot be assigned"] = function() frame.width = 1 end,
      ["3 is out of range"] = function() frame:get(3, 0) end,
      ["-0.5 is out of range"] = function() frame:set(0, -0.5, 1) end,
      ['buffers = { "depth" }'] = function() frame:depth(0, 0) end,
      ["'viewport' must be"] = function()
        frame:render(rast.scene(), nil, { viewport = { 0, 0, 0, 1 } })
      end,
      ["scene expected"] = function() frame:render {} end,
      ["there is no 'environment'"] = function()
        frame:render(rast.scene { background = "environment" })
      end,
      ["item 1 needs a 'mesh'"] = function() frame:draw { {} } end,
      ["did you mean 'lequal'"] = function() frame:draw { { depth = { test = "lequals" } } } end,
      ["did you mean 'camera'"] = function() frame:draw { camra = 1 } end,
      ["'lights' must be a list of lights"] = function() frame:draw { lights = { 1 } } end,
    } do
      assert.error_matches(action, message, 1, true)
    end
  end)

  it("refuses closed meshes and textures", function()
    local frame, mesh = rast.framebuffer(1, 1), rast.mesh { positions = { 0, 0, 0 } }
    local texture = frame:texture()
    local item = { mesh = mesh, material = rast.material { normal_map = texture } }
    local node, scene = rast.node(item), rast.scene { environment = texture }
    for _, closed in ipairs { texture, mesh } do
      closed:close()
      local message = closed == mesh and "closed mesh" or "closed texture"
      assert.error_matches(function() frame:render(node) end, message)
      assert.error_matches(function() frame:draw { item } end, message)
    end
    assert.error_matches(function() frame:render(scene) end, "closed texture")
  end)

  it("frees all of its memory when closed, or when it cannot be made", function()
    collectgarbage()
    local before, failures = core.memory(), 0
    repeat
      core.fail_allocation_after(failures)
      local made, frame = pcall(rast.framebuffer, 8, 8, { buffers = { "depth", "normal", "id" } })
      core.fail_allocation_after(-1)
      if made then
        frame:close()
        assert.error_matches(function() frame:get(0, 0) end, "closed frame")
      end
      failures = failures + 1
      collectgarbage()
      assert.equal(before, (core.memory()))
    until made
    assert.equal(5, failures)
  end)
end)
