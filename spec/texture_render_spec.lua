local rast = require "rast"
local textures = require "spec.support.textures"

local WIDTH, HEIGHT = 96, 64

local function floor_scene(texture)
  local scene = rast.scene { background = 0.5 }
  scene:add {
    mesh = rast.mesh {
      positions = { -50, 0, 50, 50, 0, 50, 50, 0, -50, -50, 0, -50 },
      uvs = { 0, 0, 100, 0, 100, 100, 0, 100 },
      faces = { { 1, 2, 3, 4 } },
    },
    material = rast.material { model = "unlit", texture = texture },
  }
  return scene, rast.camera.perspective { position = { 0.2, 1, 0 }, target = { 0.2, 0, -4 } }
end

local function render(texture, supersample)
  local options = { samples = 1, supersample = supersample, srgb = false }
  return rast.framebuffer(WIDTH, HEIGHT, options):render(floor_scene(texture))
end

describe("a drawn texture", function()
  local checks = textures.bytes(64, 64, function(x, y) return (x // 32 + y // 32) % 2 * 255 end)

  it("is nearer the truth at a grazing angle with each filter beyond trilinear", function()
    checks.filter = "nearest"
    local truth = render(checks, 8):pixels()
    local function error_of(filter)
      checks.filter = filter
      local pixels, sum = render(checks, 1):pixels(), 0
      for i = 1, #pixels, 4 do
        sum = sum + (pixels:byte(i) - truth:byte(i)) ^ 2
      end
      return math.sqrt(sum / (WIDTH * HEIGHT))
    end
    local trilinear = error_of "trilinear"
    assert.is_true(trilinear < error_of "bilinear")
    for _, filter in ipairs { "ripmap", "anisotropic", "ewa" } do
      assert.near(0, error_of(filter) / trilinear, 0.8, filter)
    end
  end)

  it("shows a texel that was set since the last frame", function()
    local texture = textures.bytes(1, 1, function() return 0 end)
    local frame, scene, camera = rast.framebuffer(WIDTH, HEIGHT), floor_scene(texture)
    assert.same({ 0, 0, 0, 255 }, { frame:render(scene, camera):get(48, 60) })
    texture:set(0, 0, "#3366cc")
    assert.same({ 0x33, 0x66, 0xcc, 255 }, { frame:render(scene, camera):get(48, 60) })
  end)
end)

describe("a filled texture", function()
  it("holds the function's colour at each texel's centre", function()
    local texture =
      rast.texture { width = 4, height = 2, fill = function(u, v) return rast.vec3(u, v, 3) end }
    textures.assert_texels(
      texture,
      function(x, y) return { (x + 0.5) / 4, 1 - (y + 0.5) / 2, 3, 1 } end
    )
  end)
end)
