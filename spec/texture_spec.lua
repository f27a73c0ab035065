local core = require "rast.core"
local rast = require "rast"
local textures = require "spec.support.textures"

local assert_color = textures.assert_color
local FILTERS = { "nearest", "bilinear", "bicubic", "trilinear", "ripmap", "anisotropic", "ewa" }
local WRAPS = { "repeat", "clamp", "mirror" }

describe("a texture", function()
  it("holds sRGB pixels in rows from the top, and gives linear colours", function()
    local pixels = "\255\0\188\255" .. "\0\10\0\51"
    local texture = rast.texture { width = 1, height = 2, pixels = pixels }
    assert.same({ 1, 2, pixels }, { texture.width, texture.height, texture:pixels() })
    assert_color({ 1, 0, 0.502886, 1 }, texture:get(0, 0))
    assert_color({ 0, 10 / 255 / 12.92, 0, 0.2 }, texture:get(0, 1))
    texture.srgb = false
    assert_color({ 1, 0, 188 / 255, 1 }, texture:get(0, 0))
  end)

  it("has options that can be read and assigned", function()
    local texture = rast.texture { width = 1, height = 1 }
    assert.same(
      { "anisotropic", 16, "repeat" },
      { texture.filter, texture.anisotropy, texture.wrap }
    )
    texture.wrap = { "clamp", "mirror" }
    assert.same({ "clamp", "mirror" }, texture.wrap)
    assert.error_matches(function() texture.filter = "bilnear" end, "did you mean 'bilinear'")
    assert.error_matches(function() texture.width = 2 end, "cannot be assigned")
  end)

  it("shows a changed texel to the next lookup, and keeps track of alpha", function()
    local texture = textures.bytes(2, 1, function() return 0 end)
    assert_color({ 0, 0, 0, 1 }, texture:sample { 0.25, 0.5 })
    texture:set(0, 0, "#ff000080")
    assert.is_true(texture.has_alpha)
    assert_color({ 1, 0, 0, 128 / 255 }, texture:sample { 0.25, 0.5 })
    assert.is_false(texture:set(0, 0, 1).has_alpha)
  end)

  it("names what is wrong with its input", function()
    local function refuses(options, message)
      assert.error_matches(function() rast.texture(options) end, message)
    end
    refuses({ width = 2, height = 2, pixels = "abc" }, "16 bytes.*got 3")
    refuses({ width = 16385, height = 1 }, "'width' must be an integer from 1 to 16384")
    refuses({ widht = 1, height = 1 }, "did you mean 'width'")
    refuses({ width = 1, height = 1, anisotropy = 17 }, "from 1 to 16")
    local texture = rast.texture { width = 1, height = 1 }
    assert.error_matches(function() texture:get(1, 0) end, "from 0 to 0")
    texture:close()
    assert.error_matches(function() texture:sample { 0, 0 } end, "closed texture")
  end)

  it("survives each failed allocation and leaks nothing", function()
    local source = textures.bytes(7, 5, function(x, y) return 30 * x, 50 * y, 0, 200 end)
    local png = core.encode_png(source)
    local box, heights = rast.mesh.box(1), textures.greys { { 1 } }
    box:displace(heights, 1):close() -- builds what the texture keeps
    local jobs = {
      function() return source:blur(30) end,
      function() return source:resize(20, 2) end,
      function() return source:convolve { { 1, 2 } } end,
      function() return source:lowpass(0.2) end,
      function() return box:displace(heights, 1) end,
      function() return core.encode_png(source) and source:mipmap(0) end,
      function()
        local texture = core.decode_textures({ { bytes = png, name = "a" } })[1]
        return type(texture) == "string" and error(texture) or texture
      end,
    }
    for _, job in ipairs(jobs) do
      collectgarbage()
      local before, allowed, done, result = core.memory(), 0, false, nil
      while not done do
        core.fail_allocation_after(allowed)
        done, result = pcall(job)
        core.fail_allocation_after(-1)
        if not done then assert.matches("not enough memory", result) end
        allowed = allowed + 1
      end
      result:close()
      assert.is_true(allowed > 1 and core.memory() <= before)
    end
  end)
end)

describe("the sampler", function()
  before_each(function() math.randomseed(5) end)

  it("puts (0, 0) at the bottom left", function()
    local texture = textures.greys({ { 1, 2 }, { 3, 4 } }, { filter = "nearest" })
    assert_color({ 3 }, texture:sample { 0, 0 })
    assert_color({ 2 }, texture:sample { 0.51, 0.51 })
    texture.filter = "bilinear"
    assert_color({ 1.25 + 0.5 * 2 }, texture:sample { 0.375, 0.5 })
  end)

  local kernels = {
    bilinear = function(x) return math.max(0, 1 - x) end,
    bicubic = function(x)
      return x < 1 and 1.5 * x ^ 3 - 2.5 * x ^ 2 + 1 or -0.5 * x ^ 3 + 2.5 * x ^ 2 - 4 * x + 2
    end,
  }
  for filter, kernel in pairs(kernels) do
    it("matches the " .. filter .. " kernel under each wrap", function()
      for _, wrap in ipairs(WRAPS) do
        local texture = textures.noise(5, 3, { filter = filter, wrap = wrap })
        for _ = 1, 60 do
          local u, v = math.random() * 4 - 2, math.random() * 4 - 2
          local x, y, sum = u * 5 - 0.5, (1 - v) * 3 - 0.5, rast.vec4(0)
          if wrap == "clamp" then
            x, y = math.max(0, math.min(4, x)), math.max(0, math.min(2, y))
          end
          for j = math.floor(y) - 1, math.floor(y) + 2 do
            for i = math.floor(x) - 1, math.floor(x) + 2 do
              local weight = kernel(math.abs(i - x)) * kernel(math.abs(j - y))
              sum = sum + textures.at(texture, i, j) * weight
            end
          end
          assert_color(sum, texture:sample { u, v })
        end
      end
    end)
  end

  it("keeps every 8-bit code of a large texture", function()
    local row = textures.bytes(256, 1, function(x) return x end):pixels()
    local texture = rast.texture { width = 256, height = 300, pixels = row:rep(300) }
    assert.equal(row:rep(150), texture:resize(256, 150):pixels())
    local copy = rast.texture { width = 256, height = 1 }
    for x = 0, 255 do
      copy:set(x, 0, texture:sample { (x + 0.5) / 256, 0.5 })
    end
    assert.equal(row, copy:pixels())
  end)

  it("averages linear light, weighted by alpha", function()
    local checks = textures.bytes(2, 2, function(x, y) return (x + y) % 2 * 255 end)
    assert.equal("\188\188\188\255", checks:mipmap(1):pixels())
    local cutout = rast.texture { width = 2, height = 1, pixels = "\255\0\0\255\0\255\0\0" }
    assert_color({ 1, 0, 0, 0.5 }, cutout:mipmap(1):get(0, 0), 1e-4)
    assert_color({ 1, 0, 0, 0.25 }, cutout:sample { 0.625, 0.5 })
    assert_color({ 0, 1, 0, 0 }, cutout:sample { 0.75, 0.5 })
  end)

  it("shares odd sizes out by area, so each level keeps the mean", function()
    local level = textures.greys({ { 1, 2, 4, 8, 16 } }):mipmap(1)
    assert_color({ (1 + 2 + 2) / 2.5 }, level:get(0, 0))
    assert_color({ (2 + 8 + 16) / 2.5 }, level:get(1, 0))
    for _, filter in ipairs { "trilinear", "ripmap" } do
      local texture = textures.noise(301, 11, { filter = filter })
      assert_color(texture:fft():get(0, 0) / (301 * 11), texture:mipmap(8):get(0, 0))
    end
  end)

  it("takes the trilinear level from the longer step", function()
    local texture = textures.noise(32, 32, { filter = "trilinear" })
    local uv = { 0.3, 0.6 }
    local expected = (texture:mipmap(1):sample(uv) + texture:mipmap(2):sample(uv)) / 2
    assert_color(expected, texture:sample(uv, 1.5))
    assert_color(expected, texture:sample(uv, { 2 / 32, 2 / 32 }, { 0, 1 / 32 }))
  end)

  for _, filter in ipairs { "ripmap", "anisotropic", "ewa" } do
    it("blurs along a long footprint and not across it, with " .. filter, function()
      local function stripes(x, y) return x // 2 % 2, y // 4 % 2, 0 end
      local texture = textures.floats(64, 64, stripes, { filter = filter })
      local color = texture:sample({ 0.51, 1 - 6 / 64 }, { 12 / 64, 0 }, { 0, 1 / 64 })
      assert_color({ 0.5, 1 }, color, 0.06)
    end)
  end

  for _, filter in ipairs { "anisotropic", "ewa" } do
    it("follows a diagonal footprint, with " .. filter, function()
      local function stripes(x, y) return (x + y) // 8 % 2, (x - y) // 8 % 2, 0 end
      local texture = textures.floats(64, 64, stripes, { filter = filter })
      local color = texture:sample({ 22.5 / 64, 1 - 22 / 64 }, { 8 / 64, 8 / 64 }, { 0, 0 })
      assert_color({ 1, 0.5 }, color, 0.06)
    end)

    it("wraps a long footprint as if the texture went on, with " .. filter, function()
      for _, wrap in ipairs(WRAPS) do
        local small = textures.noise(16, 16, { filter = filter, wrap = wrap })
        local function continued(x, y) return textures.at(small, x - 24, y - 24):unpack() end
        local large = textures.floats(64, 64, continued, { filter = filter })
        for _ = 1, 30 do
          local uv = rast.vec2(math.random(), math.random()) * 2 - 0.5
          local step = rast.vec2(math.random() - 0.5, math.random() - 0.5)
          local expected = large:sample((uv + 1.5) / 4, step / 4, { 0, 0 })
          assert_color(expected, small:sample(uv, step, { 0, 0 }), 1e-4)
        end
      end
    end)
  end

  it("gives a uniform texture's colour for any coordinate and footprint", function()
    local numbers = { 0, 1, -1e-9, 0.37, -2.5, 1e9, -1e30, math.huge, -math.huge, 0 / 0 }
    local function pick() return numbers[math.random(#numbers)] end
    local function any() return { pick(), pick() } end
    for _, filter in ipairs(FILTERS) do
      for _, wrap in ipairs(WRAPS) do
        local options = { filter = filter, wrap = wrap }
        local texture = textures.floats(
          math.random(40),
          math.random(9),
          function() return 0.25 end,
          options
        )
        for _ = 1, 100 do
          assert_color({ 0.25, 0.25, 0.25, 1 }, texture:sample(any(), any(), any()))
        end
      end
    end
  end)
end)

describe("mesh:displace", function()
  local square = rast.mesh {
    positions = { 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0 },
    faces = { { 1, 2, 3, 4 } },
    uvs = { 0, 0, 1, 0, 1, 1, 0, 1 },
  }

  it("moves points along their normals by raw heights, and the normals follow", function()
    local ramp = textures.bytes(2, 1, function(x) return x * 51 end, { wrap = "clamp" })
    for _, heights in ipairs { ramp, ramp:blur(0) } do
      local tilted = square:displace(heights, 5)
      assert_color({ 0, 0, 0, 1, 0, 1, 1, 1, 1, 0, 1, 0 }, tilted:get "positions")
      assert_color({ -math.sqrt(0.5), 0, math.sqrt(0.5) }, tilted:get "normals")
    end
  end)

  it("opens no crack where UVs, normals and even positions are split", function()
    local roof = rast.mesh {
      positions = { 0, 0, 0, 0, 0, 1, 1, -1, 0, 0, 1e-9, 1, 0, 0, 0, -1, -1, 0 },
      triangles = { 1, 2, 3, 4, 5, 6 },
      uvs = { 0.25, 0, 0.25, 0, 0.25, 0, 0.75, 0, 0.75, 0, 0.75, 0 },
    }
    local moved = roof:displace(textures.greys { { 0, 1 } }, 0.2)
    local p, n = moved:get "positions", moved:get "normals"
    assert_color({ 0, 0.1, 0, 0, 0.1, 1 }, p)
    assert_color({ p[4], p[5], p[6], p[1], p[2], p[3] }, { table.unpack(p, 10, 15) })
    assert.is_true(n[1] > 0.5 and n[13] < -0.5)
  end)

  it("needs UVs", function()
    local bare = rast.mesh { positions = square:get "positions", triangles = { 1, 2, 3 } }
    assert.error_matches(function() bare:displace(textures.greys { { 1 } }, 1) end, "with UVs")
  end)
end)
