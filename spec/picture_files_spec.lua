local core = require "rast.core"
local rast = require "rast"
local textures = require "spec.support.textures"

local assert_color = textures.assert_color

local function crc32(text)
  local crc = 0xFFFFFFFF
  for i = 1, #text do
    crc = crc ~ text:byte(i)
    for _ = 1, 8 do
      crc = crc >> 1 ~ 0xEDB88320 * (crc & 1)
    end
  end
  return crc ~ 0xFFFFFFFF
end

local function chunk(name, body)
  return string.pack(">I4", #body) .. name .. body .. string.pack(">I4", crc32(name .. body))
end

-- A PNG whose one row is stored without compression.
local function png(width, depth, color_type, row, extra_chunks, interlace)
  local data, a, b = "\0" .. row, 1, 0
  for i = 1, #data do
    a = (a + data:byte(i)) % 65521
    b = (b + a) % 65521
  end
  local block = string.pack("<I2I2", #data, #data ~ 0xFFFF) .. data
  return "\x89PNG\r\n\26\n"
    .. chunk("IHDR", string.pack(">I4I4BBxxB", width, 1, depth, color_type, interlace or 0))
    .. (extra_chunks or "")
    .. chunk("IDAT", "\x78\1\1" .. block .. string.pack(">I2I2", b, a))
    .. chunk("IEND", "")
end

describe("picture files", function()
  local stem, made = os.tmpname(), {}

  local function path(extension)
    made[stem .. "." .. extension] = true
    return stem .. "." .. extension
  end

  local function saved(texture, extension)
    texture:save(path(extension))
    local file <close> = assert(io.open(path(extension), "rb"))
    return file:read "a"
  end

  local function loaded(bytes, options)
    assert(io.open(path "any", "wb")):write(bytes):close()
    return rast.texture.load(path "any", options)
  end

  teardown(function()
    os.remove(stem)
    for name in pairs(made) do
      os.remove(name)
    end
  end)

  local opaque = textures.bytes(37, 29, function(x, y) return 6 * x, 8 * y, 200 - x - y end)
  local translucent = textures.bytes(
    37,
    29,
    function(x, y) return 6 * x, 8 * y, 9, 255 - x * y // 4 end
  )

  it("keep every byte as PNG, BMP and TGA, and are known by their content", function()
    for _, extension in ipairs { "png", "BMP", "tga" } do
      for _, texture in ipairs { opaque, translucent } do
        assert.equal(texture:pixels(), loaded(saved(texture, extension)):pixels())
      end
    end
  end)

  it("lay a JPEG over white", function()
    assert_color(opaque:get(20, 10), loaded(saved(opaque, "jpeg")):get(20, 10), 0.02)
    local glass = textures.bytes(8, 8, function() return 0, 0, 255, 51 end)
    assert_color({ 0.8, 0.8, 1, 1 }, loaded(saved(glass, "jpg")):get(4, 4), 0.02)
  end)

  it("keep each row of a tall JPEG in its place", function()
    for _, height in ipairs { 64, 65, 700 } do
      local tall = textures.bytes(21, height, function(x, y) return 4 * x, y // 3, 90 end)
      local before, after = tall:pixels(), loaded(saved(tall, "jpg")):pixels()
      assert.equal(#before, #after)
      for i = 1, #before do
        if math.abs(before:byte(i) - after:byte(i)) > 4 then error("byte " .. i) end
      end
    end
  end)

  it("keep light above 1 as HDR", function()
    local bright = textures.floats(9, 2, function(x) return 64 * x, 8, -1 end)
    textures.assert_texels(loaded(saved(bright, "hdr")), function(x) return { 64 * x, 8, 0, 1 } end)
  end)

  it("may be grey, indexed or 16-bit PNGs", function()
    assert.equal("\7\7\7\255\9\9\9\255", loaded(png(2, 8, 0, "\7\9")):pixels())
    local palette = chunk("PLTE", "\1\2\3\4\5\6") .. chunk("tRNS", "\128")
    assert.equal("\4\5\6\255\1\2\3\128", loaded(png(2, 1, 3, "\x80", palette)):pixels())
    local deep = png(1, 16, 0, string.pack(">I2", 30001))
    assert_color({ 30001 / 65535 }, loaded(deep, { srgb = false }):sample { 0.5, 0.5 }, 1e-7)
    assert_color({ ((30001 / 65535 + 0.055) / 1.055) ^ 2.4 }, loaded(deep):get(0, 0), 1e-7)
  end)

  it("may be interlaced PNGs, which hold more bytes than plain ones", function()
    local passes = table.concat({ "\1", "\3", "\2\4" }, "\0")
    assert.equal(
      "\1\1\1\255\2\2\2\255\3\3\3\255\4\4\4\255",
      loaded(png(4, 8, 0, passes, nil, 1)):pixels()
    )
  end)

  it("may be BMPs stored from the top", function()
    local header = string.pack("<c2I4I4I4I4i4i4I2I2", "BM", 62, 0, 54, 40, 1, -2, 1, 24)
    assert.equal(
      "\3\2\1\255\6\5\4\255",
      loaded(header .. ("\0"):rep(24) .. "\1\2\3\0\4\5\6\0"):pixels()
    )
  end)

  it("turn a photograph upright", function()
    local jpeg =
      saved(textures.bytes(32, 16, function(x, y) return x // 16 * 255, y // 8 * 255, 0 end), "jpg")
    -- For each orientation: is the corner that comes to the top left stored right, and bottom?
    local corners =
      { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { 0, 0 }, { 0, 1 }, { 1, 1 }, { 1, 0 } }
    for code, corner in ipairs(corners) do
      local order = code % 2 == 0 and "<" or ">"
      local tiff = string.pack(
        order .. "c2I2I4I2I2I2I4I2I2I4",
        order == "<" and "II" or "MM",
        42,
        8,
        1,
        0x112,
        3,
        1,
        code,
        0,
        0
      )
      local segment = string.pack(">I2I2", 0xFFE1, #tiff + 8) .. "Exif\0\0" .. tiff
      local photo = loaded(jpeg:sub(1, 2) .. segment .. jpeg:sub(3))
      assert.equal(code < 5 and 32 or 16, photo.width)
      assert_color(corner, photo:get(2, 2), 0.05)
    end
  end)

  it("are refused with the name and the cause", function()
    for _, extension in ipairs { "png", "jpg", "bmp", "tga", "hdr" } do
      local bytes = saved(opaque, extension)
      assert.error_matches(
        function() loaded(bytes:sub(1, #bytes * 3 // 4)) end,
        "%.any: .*cut short"
      )
    end
    local jpeg = saved(opaque, "jpg")
    local counts = jpeg:find "\255\196" + 5
    local too_many_codes = jpeg:sub(1, counts - 1) .. ("\255"):rep(16) .. jpeg:sub(counts + 16)
    assert.error_matches(function() loaded(too_many_codes) end, "JPEG is damaged")
    assert.error_matches(function() loaded "GIF89a" end, "not a PNG, JPEG")
    assert.error_matches(function() loaded(png(20000, 8, 0, "")) end, "20000 x 1 .* 16384")
    assert.error_matches(function() rast.texture.load(path "missing") end, "%.missing")
    assert.error_matches(function() opaque:save(path "gif") end, "must end in %.png")
    assert.error_matches(function() opaque:save(stem .. "/no/folder.png") end, "cannot write")
  end)

  it("are decoded in a batch, each with its own outcome", function()
    local results = core.decode_textures {
      { bytes = core.encode_png(translucent), name = "good", options = { wrap = "clamp" } },
      { bytes = "", name = "bad" },
    }
    assert.same({ translucent:pixels(), "clamp" }, { results[1]:pixels(), results[1].wrap })
    assert.equal("cannot read bad: the file is empty", results[2])
  end)
end)
