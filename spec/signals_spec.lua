local rast = require "rast"
local textures = require "spec.support.textures"

local assert_color, assert_texels = textures.assert_color, textures.assert_texels

local function convolved_at(texture, rows, x, y)
  local sum = rast.vec3(0)
  for j, row in ipairs(rows) do
    for i, weight in ipairs(row) do
      sum = sum + textures.at(texture, x + #row // 2 + 1 - i, y + #rows // 2 + 1 - j).rgb * weight
    end
  end
  return { sum:unpack() }
end

describe("pictures as signals:", function()
  before_each(function() math.randomseed(11) end)

  it("convolve turns an impulse into the kernel", function()
    local rows = { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, -9 } }
    local result = textures.greys({ { 0, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0 } }):convolve(rows)
    assert_texels(result, function(x, y) return rast.vec4(rast.vec3(rows[y + 1][x + 1]), 1) end)
  end)

  it("convolve follows the wrap, across its blocks", function()
    local rows = { { 0.5, -1, 2, 0.25 }, { 1, 0, -0.5, 3 } }
    for _, wrap in ipairs { "repeat", "clamp", "mirror" } do
      for _, size in ipairs { { 131, 3 }, { 2, 35 } } do
        local texture = textures.noise(size[1], size[2], { wrap = wrap })
        local function expected(x, y) return convolved_at(texture, rows, x, y) end
        assert_texels(texture:convolve(rows), expected)
      end
    end
  end)

  it("blur is a Gaussian, narrow or wide", function()
    for _, sigma in ipairs { 1.5, 40 } do
      local weights, reach = {}, math.ceil(5 * sigma)
      for i = -reach, reach do
        weights[#weights + 1] = math.exp(-0.5 * (i / sigma) ^ 2) / (sigma * math.sqrt(2 * math.pi))
      end
      for _, wrap in ipairs { "repeat", "clamp" } do
        local row = textures.floats(
          150,
          1,
          function(x) return x // 50 % 2, x / 150, 0 end,
          { wrap = wrap }
        )
        local column = textures.floats(
          1,
          150,
          function(_, y) return row:get(y, 0):unpack() end,
          { wrap = wrap }
        )
        local across, down = row:blur(sigma), column:blur(sigma)
        for x = 0, 149, 7 do
          local expected = convolved_at(row, { weights }, x, 0)
          assert_color(expected, across:get(x, 0), 3e-4)
          assert_color(expected, down:get(0, x), 3e-4)
        end
      end
    end
  end)

  it("a clear pixel's colour does not bleed", function()
    local cutout = rast.texture { width = 2, height = 1, pixels = "\255\0\0\255\0\255\0\0" }
    local averaged = cutout:convolve { { 0.5, 0.5 } }
    for _, result in ipairs { cutout:blur(3), cutout:resize(1, 1), averaged } do
      assert_color({ 1, 0, 0, 0.5 }, result:get(0, 0), 1e-4)
    end
  end)

  it("resize keeps a ramp straight and evens out what is too fine", function()
    local ramp = textures.bytes(
      40,
      20,
      function(x, y) return 5 * x, 10 * y, x % 2 * 255 end,
      { srgb = false }
    )
    for _, size in ipairs { { 10, 5 }, { 100, 50 }, { 80, 5 }, { 13, 33 } } do
      local resized = ramp:resize(size[1], size[2])
      local x, y = size[1] // 2, size[2] // 2
      local across, down = (x + 0.5) * 40 / size[1] - 0.5, (y + 0.5) * 20 / size[2] - 0.5
      assert_color({ 5 * across / 255, 10 * down / 255 }, resized:get(x, y), 5e-4)
    end
    assert.near(0.5, ramp:resize(13, 5):get(6, 2).z, 0.01)
  end)

  it("fft matches the sum that defines it, at any size", function()
    for _, size in ipairs { { 8, 6 }, { 7, 13 }, { 1, 22 }, { 37, 1 } } do
      local width, height = size[1], size[2]
      local texture = textures.noise(width, height)
      local spectrum = texture:fft()
      for _ = 1, 8 do
        local kx, ky = math.random(-width, width), math.random(-height, height)
        local re, im = rast.vec4(0), rast.vec4(0)
        for i = 0, width * height - 1 do
          local x, y = i % width, i // width
          local angle = -2 * math.pi * (kx * x / width + ky * y / height)
          re = re + texture:get(x, y) * math.cos(angle)
          im = im + texture:get(x, y) * math.sin(angle)
        end
        local real, imaginary = spectrum:get(kx, ky)
        assert_color(re, real, 1e-4)
        assert_color(im, imaginary, 1e-4)
      end
      local back = spectrum:inverse()
      assert_texels(back, function(x, y) return texture:get(x, y) end)
      assert.is_false(back.has_alpha)
    end
  end)

  it("convolving multiplies the spectra", function()
    local rows = { { 0, 1, 2 }, { -1, 3, 0 }, { 0.5, 0, 1 } }
    local texture = textures.noise(14, 9)
    local impulse = textures.floats(
      14,
      9,
      function(x, y) return (rows[(y + 1) % 9 + 1] or {})[(x + 1) % 14 + 1] or 0 end
    )
    local picture, kernel, product = texture:fft(), impulse:fft(), texture:convolve(rows):fft()
    for k = 0, 14 * 9 - 1 do
      local a, b = picture:get(k % 14, k // 14)
      local c, d = kernel:get(k % 14, k // 14)
      local real, imaginary = product:get(k % 14, k // 14)
      assert_color({ (a * c - b * d).rgb:unpack() }, real, 1e-3)
      assert_color({ (a * d + b * c).rgb:unpack() }, imaginary, 1e-3)
    end
  end)

  local function slow(x) return 0.5 + 0.2 * math.cos(2 * math.pi * x * 2 / 20) end
  local function quick(y) return 0.1 * math.sin(2 * math.pi * y * 5 / 14) end
  local waves = textures.floats(20, 14, function(x, y) return slow(x) + quick(y) end)

  it("lowpass and highpass part two waves", function()
    assert_texels(waves:lowpass(0.2), function(x) return { slow(x), slow(x), slow(x), 1 } end)
    assert_texels(
      waves:highpass(0.2),
      function(_, y) return { quick(y), quick(y), quick(y), 1 } end
    )
  end)

  it("the spectrum's picture has zero frequency in the middle", function()
    local picture, lit = waves:fft():texture(), {}
    for i = 0, 20 * 14 - 1 do
      if picture:get(i % 20, i // 20).x > 0.01 then lit[#lit + 1] = { i % 20, i // 20 } end
    end
    assert.same({ { 10, 2 }, { 8, 7 }, { 10, 7 }, { 12, 7 }, { 10, 12 } }, lit)
    assert_color({ 1, 1, 1, 1 }, picture:get(10, 7))
  end)

  it("bad arguments are named", function()
    assert.error_matches(function() waves:blur(-1) end, "sigma")
    assert.error_matches(function() waves:lowpass(10) end, "0 to 0.5 cycles")
    assert.error_matches(function() waves:resize(0, 1) end, "from 1 to 16384")
    assert.error_matches(function() waves:mipmap(5) end, "from 0 to 4")
    assert.error_matches(function() waves:convolve { 1, 2 } end, "row 1 must be a list")
    assert.error_matches(function() waves:convolve { { 1 }, { 1, 2 } } end, "row 2 must have 1")
    assert.error_matches(function() waves:convolve { { 0 / 0 } } end, "finite")
  end)
end)
