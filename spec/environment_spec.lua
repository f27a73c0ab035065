local rast = require "rast"
local textures = require "spec.support.textures"

local assert_color, vec3 = textures.assert_color, rast.vec3

local function random_direction()
  return (vec3(math.random(), math.random(), math.random()) - 0.5):normalize()
end

local function panorama_direction(x, y, width)
  local longitude, latitude =
    ((x + 0.5) / width - 0.5) * 2 * math.pi, (0.25 - (y + 0.5) / width) * 2 * math.pi
  local ring = math.cos(latitude)
  return vec3(ring * math.sin(longitude), math.sin(latitude), -ring * math.cos(longitude))
end

describe("surroundings", function()
  local compass = textures.floats(
    128,
    64,
    function(x, y) return (panorama_direction(x, y, 128) + 1):unpack() end
  )

  before_each(function() math.randomseed(3) end)

  it("are the same as a panorama centred on -Z and as its cube", function()
    local cube = rast.texture.cube(compass)
    assert.same({ 32, 32, "cube" }, { cube.width, cube.height, cube.mapping })
    for _ = 1, 200 do
      local direction = random_direction()
      assert_color(rast.vec4(direction + 1, 1), compass:sample(direction * 3), 0.003)
      assert_color(rast.vec4(direction + 1, 1), cube:sample(direction), 0.012)
    end
  end)

  it("may be a mirror ball seen from +Z", function()
    local ball = textures.floats(
      64,
      64,
      function(x, y) return (x + 0.5) / 64, 1 - (y + 0.5) / 64, 0 end,
      { mapping = "sphere" }
    )
    assert_color({ 0.5, 0.5 }, ball:sample { 0, 0, 1 })
    assert_color({ 0.5 + math.sqrt(0.125), 0.5 }, ball:sample { 1, 0, 0 })
    assert_color({ 0.5, 0.5 - math.sqrt(0.125) }, ball:sample { 0, -1, 0 })
  end)

  it("may be six faces, laid out as in OpenGL and joined without seams", function()
    local faces = {}
    for i = 1, 6 do
      faces[i] = textures.floats(4, 4, function(x, y) return i, x, y end)
    end
    local cube = rast.texture.cube(faces)
    local top_left =
      { { 4, 3, 3 }, { -4, 3, -3 }, { -3, 4, -3 }, { -3, -4, 3 }, { -3, 3, 4 }, { 3, 3, -4 } }
    for i, direction in ipairs(top_left) do
      assert_color({ i, 0, 0 }, cube:sample(direction))
    end
    for level = 0, 2 do
      assert_color({ (1 + 5) / 2 }, cube:sample({ 1, 0, 0.99999 }, level), 1e-3)
      assert_color({ (1 + 5) / 2 }, cube:sample({ 0.99999, 0, 1 }, level), 1e-3)
    end
    faces[4] = textures.noise(4, 3)
    assert.error_matches(function() rast.texture.cube(faces) end, "face 4 is 4 x 3")
    assert.error_matches(function() cube:sample { 0.5, 0.5 } end, "by direction")
  end)

  it("give the cosine-weighted mean as ambient light", function()
    for _ = 1, 50 do
      local normal = random_direction()
      assert_color(rast.vec4(normal * (2 / 3) + 1, 1), compass:reflection(normal, 1), 0.015)
    end
  end)

  it("keep a uniform colour at any roughness", function()
    local grey = textures.greys { { 0.5 } }
    for step = 0, 20 do
      assert_color({ 0.5, 0.5, 0.5, 1 }, grey:reflection(random_direction(), step / 20))
    end
  end)

  it("spread a small sun into the GGX lobe", function()
    local sky = textures.floats(
      256,
      128,
      function(x, y) return (x == 100 and y == 50) and 1000 or 0 end
    )
    local sun = panorama_direction(100, 50, 256)
    local power = 1000 * (2 * math.pi / 256) ^ 2 * math.sqrt(1 - sun.y ^ 2)
    local aside = sun:cross(vec3(0, 1, 0)):normalize()
    for layer = 2, 7 do
      local alpha = (layer / 7) ^ 2
      local function lobe(cosine) return cosine / ((1 + cosine) / 2 * (alpha ^ 2 - 1) + 1) ^ 2 end
      local total = 0
      for i = 0.5, 4000 do
        total = total + lobe(i / 4000) * 2 * math.pi / 4000
      end
      for _, angle in ipairs { 0, alpha / 2, alpha } do
        local seen = sky:reflection(sun * math.cos(angle) + aside * math.sin(angle), layer / 7).x
        assert.near(1, seen / (power * lobe(math.cos(angle)) / total), 0.1)
      end
    end
  end)
end)
