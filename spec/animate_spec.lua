local Sandbox, core, rast = require "spec.support.sandbox", require "rast.core", require "rast"

local function flat(width, height, ...)
  return rast.texture {
    width = width,
    height = height,
    pixels = string.char(...):rep(width * height),
  }
end

local function counter(_, index) return flat(5, 3, index, 100, 200, 255) end

local SCRIPT = [[
local rast = require "rast"
local pixels = ("\10\20\30\255"):rep(64 * 64)
rast.animate { output = arg[1], seconds = tonumber(arg[2]), draw = function(_, index)
  if index == 3 then io.open("started", "w"):close() end
  return rast.texture { width = 64, height = 64, pixels = pixels }
end }]]

describe("rast.animate", function()
  local box
  before_each(function() box = Sandbox.new() end)
  after_each(function() box:remove() end)

  local function animate(name, options)
    options.output, options.progress = box:path(name), false
    options.draw = options.draw or counter
    return rast.animate(options)
  end

  local function first_pixel(name)
    local pixels = rast.texture.load(box:path(name)):pixels()
    return { pixels:byte(1, 4) }
  end

  it("draws every frame whose time is below the length", function()
    local calls = {}
    local function draw(t, index)
      calls[#calls + 1] = { t, index }
      return counter(t, index)
    end
    assert.equal(3, animate("f-%02d.png", { seconds = 0.6, fps = 4, draw = draw }))
    assert.same({ { 0, 1 }, { 0.25, 2 }, { 0.5, 3 } }, calls)
    assert.same({ "f-01.png", "f-02.png", "f-03.png" }, box:list())
    assert.same({ 2, 100, 200, 255 }, first_pixel "f-02.png")
    assert.equal(7, animate("a.apng", { seconds = 0.28 }))
  end)

  it("copies a picture that the script then reuses", function()
    local frame = rast.framebuffer(200, 200)
    local function draw(_, index)
      frame:set(0, 0, ("#%02x0000"):format(index))
      return frame
    end
    animate("%d.png", { frames = { 1, 30 }, draw = draw })
    for index = 1, 30 do
      assert.same({ index, 0, 0, 255 }, first_pixel(index .. ".png"))
    end
  end)

  it("keeps to `frames`, up to the end", function()
    assert.equal(2, animate("%d.png", { seconds = 1, frames = { 24, 40 } }))
    assert.equal(0, animate("%d.png", { seconds = 1, frames = { 26, 40 } }))
    assert.same({ "24.png", "25.png" }, box:list())
  end)

  it("takes any other % in a name as text", function()
    animate("50%done %s-%03d.png", { frames = { 7, 7 } })
    assert.same({ "50%done %s-007.png" }, box:list())
  end)

  it("writes an APNG's chunks in order", function()
    animate("a.apng", { frames = { 1, 3 }, fps = 12 })
    local bytes, at, chunks = box:read "a.apng", 9, {}
    while at < #bytes do
      local size, name, start = string.unpack(">I4c4", bytes, at)
      local layout = ({ acTL = ">I4I4", fcTL = ">I4I4I4I4I4I2I2BB", fdAT = ">I4" })[name] or ""
      local values = { name, string.unpack(layout, bytes, start) }
      chunks[#chunks + 1], at = table.concat(values, " ", 1, #values - 1), start + size + 4
    end
    local function delay(place) return ("fcTL %d 5 3 0 0 1 12 0 0"):format(place) end
    assert.same(
      { "IHDR", "acTL 3 0", delay(0), "IDAT", delay(1), "fdAT 2", delay(3), "fdAT 4", "IEND" },
      chunks
    )
    assert.same({ 1, 100, 200, 255 }, first_pixel "a.apng")
  end)

  it("keeps the old file, and the pictures already drawn, when `draw` raises", function()
    local function draw(t, index) return index < 4 and counter(t, index) or error "out of ideas" end
    box:write("a.apng", "old")
    for _, name in ipairs { "a.apng", "%d.png" } do
      assert.error_matches(
        function() animate(name, { seconds = 1, draw = draw }) end,
        "out of ideas"
      )
    end
    assert.same({ "1.png", "2.png", "3.png", "a.apng" }, box:list())
    assert.equal("old", box:read "a.apng")
  end)

  it("says what is wrong with its options", function()
    local function growing(_, index) return flat(index, 1, 0, 0, 0, 0) end
    for message, case in pairs {
      ["name-%04d.png"] = { "a.png", { seconds = 1 } },
      [".webm"] = { "a-%d.avi", { seconds = 1 } },
      ["'seconds' must be"] = { "a.apng", {} },
      ["a billion"] = { "a.apng", { seconds = math.huge } },
      ["'fps' must be"] = { "a.apng", { seconds = 1, fps = 0 / 0 } },
      ["'frames' must be"] = { "a.apng", { frames = { 3, 2 } } },
      ["did you mean 'seconds'"] = { "a.apng", { second = 1 } },
      ["a frame or a texture, got nil"] = { "a.apng", { seconds = 1, draw = function() end } },
      ["2x1 follows ones of 1x1"] = { "a.apng", { seconds = 1, draw = growing } },
      ["at most 50"] = { "a.gif", { seconds = 1, fps = 60 } },
      ["missing/1.png: No such file"] = { "missing/%d.png", { seconds = 1 } },
      ["missing/a.mp4: No such file"] = { "missing/a.mp4", { seconds = 1 } },
    } do
      assert.error_matches(function() animate(table.unpack(case)) end, message, 1, true)
    end
    assert.same({}, box:list())
  end)

  it("reports a full disk before the last frame", function()
    box:run "ln -s /dev/full full.apng"
    assert.error_matches(function() animate("full.apng", { seconds = 1e6 }) end, "No space left")
  end)

  it("leaks nothing whichever allocation fails", function()
    local picture = counter(0, 1)
    local options = { frames = { 1, 3 }, draw = function() return picture end }
    collectgarbage()
    local before, failures = core.memory(), 0
    repeat
      core.fail_allocation_after(failures)
      local done, message = pcall(animate, "a.apng", options)
      core.fail_allocation_after(-1)
      assert.is_true(core.memory() <= before)
      if not done then assert.matches("not enough memory", message) end
      assert.same(done and { "a.apng" } or {}, box:list())
      failures = failures + 1
    until done
    assert.is_true(failures > 5)
  end)

  it("names a missing or failing ffmpeg, and keeps the old file", function()
    box:write("script.lua", SCRIPT)
    box:write("a.mp4", "old")
    local line = ("lua=$(command -v %s); PATH=$PWD $lua script.lua a.mp4 10"):format(Sandbox.LUA)
    assert.matches(
      "cannot write a.mp4: cannot start ffmpeg: it is not installed",
      select(3, box:run(line))
    )
    box:write("ffmpeg", "#!/bin/sh\necho 'Unknown encoder' >&2; exit 1")
    assert.matches(
      "ffmpeg failed: Unknown encoder\n",
      select(3, box:run("chmod +x ffmpeg; " .. line))
    )
    assert.same({ "a.mp4", "ffmpeg", "script.lua", "started" }, box:list())
    assert.equal("old", box:read "a.mp4")
  end)

  it("stops at Ctrl-C, even while ffmpeg hangs", function()
    box:write("script.lua", SCRIPT)
    box:write("ffmpeg", "#!/bin/sh\nexec sleep 600")
    local status, _, log = box:run(
      ([[
      chmod +x ffmpeg; PATH=$PWD:$PATH %s script.lua a.mp4 1000 &
      until [ -e started ] || ! kill -0 $!; do sleep 0.02; done; kill -INT $!; wait $!]]):format(
        Sandbox.LUA
      )
    )
    assert.equal(1, status)
    assert.matches("interrupted", log)
    assert.same({ "ffmpeg", "script.lua", "started" }, box:list())
  end)

  it("shows its progress on a terminal only", function()
    box:write("script.lua", SCRIPT)
    local line = Sandbox.LUA .. " script.lua a.apng 1"
    assert.same({ 0, "", "" }, { box:run(line) })
    local _, shown = box:run { "script", "-qec", line, "/dev/null" }
    assert.matches("%[#+%] 25/25, 0:00 left", shown)
  end)

  local describe_with_ffmpeg = Sandbox.has("ffmpeg", "ffprobe") and describe or pending
  describe_with_ffmpeg("read back by ffmpeg", function()
    local function decode(name, decoder)
      local line =
        "ffmpeg -v error -err_detect crccheck+explode %s -i %s -vsync 0 -f rawvideo -pix_fmt rgba -"
      local status, pixels, log =
        box:run(line:format(decoder or "", Sandbox.quote("file:" .. name)))
      assert.same({ 0, "" }, { status, log })
      return pixels
    end

    local function assert_pixel(expected, pixels, at, tolerance)
      for k, value in ipairs(expected) do
        assert.near(value, pixels:byte(at * 4 + k), tolerance)
      end
    end

    it("gives back an APNG's bytes, whether or not a frame is opaque", function()
      local frames =
        { flat(3, 2, 1, 2, 3, 255), flat(3, 2, 4, 5, 6, 128), flat(3, 2, 7, 8, 9, 255) }
      animate("a.apng", { frames = { 1, 3 }, draw = function(_, index) return frames[index] end })
      assert.equal(frames[1]:pixels() .. frames[2]:pixels() .. frames[3]:pixels(), decode "a.apng")
    end)

    for extension, size in pairs { mp4 = 34 * 18, webm = 33 * 17, gif = 33 * 17 } do
      it("keeps the colours and the length of an odd-sized " .. extension, function()
        local name = "-it's $(odd); http:%d." .. extension
        local colors = { { 220, 30, 40, 255 }, { 20, 200, 60, 255 }, { 50, 60, 210, 255 } }
        local function draw(_, index) return flat(33, 17, table.unpack(colors[index])) end
        animate(name, { frames = { 1, 3 }, draw = draw })
        assert.same({ name }, box:list())
        local pixels = decode(name)
        assert.equal(3 * size * 4, #pixels)
        for i, color in ipairs(colors) do
          assert_pixel(color, pixels, i * size - 1, 4)
        end
      end)
    end

    it("gives an MP4's encoder the codes of BT.709", function()
      -- Red, white, blue and green, with the codes that the standard's formulas give.
      local bars = { "\255\0\0\255", "\255\255\255\255", "\0\0\255\255", "\0\255\0\255" }
      local codes = { { 63, 102, 240 }, { 235, 128, 128 }, { 32, 240, 118 }, { 173, 42, 26 } }
      local row = bars[1]:rep(16) .. bars[2]:rep(16) .. bars[3]:rep(16) .. bars[4]:rep(21)
      local picture = rast.texture { width = 69, height = 15, pixels = row:rep(15) }
      animate("a.mp4", { frames = { 1, 1 }, draw = function() return picture end })
      local _, planes = box:run "ffmpeg -v error -i a.mp4 -f rawvideo -pix_fmt yuv420p -"
      assert.equal(70 * 16 * 3 // 2, #planes)
      for i, x in ipairs { 8, 24, 40, 68 } do
        local chroma = 70 * 16 + 35 * 7 + x // 2
        for plane, at in ipairs { 70 * 15 + x + 1, chroma, chroma + 35 * 8 } do
          assert.near(codes[i][plane], planes:byte(at + 1), 1)
        end
      end
    end)

    it("makes an MP4 of the kind that browsers stream", function()
      animate("a.mp4", { seconds = 1, fps = 30 })
      local entries = "stream=codec_name,pix_fmt,color_space,r_frame_rate,nb_frames"
      local _, facts = box:run("ffprobe -v error -of csv -show_entries " .. entries .. " a.mp4")
      assert.equal("stream,h264,yuv420p,bt709,30/1,30\n", facts)
      assert.is_true(box:read("a.mp4"):find "moov" < box:read("a.mp4"):find "mdat")
    end)

    it("keeps alpha in a WebM, and lays an MP4 over black", function()
      local function draw() return flat(16, 16, 255, 255, 255, 128) end
      animate("a.webm", { frames = { 1, 2 }, draw = draw })
      animate("a.mp4", { frames = { 1, 2 }, draw = draw })
      assert_pixel({ 255, 255, 255, 128 }, decode("a.webm", "-c:v libvpx-vp9"), 0, 3)
      assert_pixel({ 188, 188, 188, 255 }, decode "a.mp4", 0, 3)
    end)

    it("reports a full disk", function()
      for _, name in ipairs { "full.mp4", "full.webm", "full.gif" } do
        box:run { "ln", "-s", "/dev/full", name }
        assert.error_matches(function() animate(name, { seconds = 0.2 }) end, "No space left")
      end
    end)
  end)
end)
