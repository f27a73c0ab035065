-- The renderer's shortcuts must give what the long way gives.
local rast = require "rast"

local function worst_difference(a, b)
  local worst = 0
  for i = 1, #a do
    worst = math.max(worst, math.abs(a:byte(i) - b:byte(i)))
  end
  return worst
end

local function unlit(color) return rast.material { model = "unlit", color = color } end
local CAMERA = rast.camera.perspective { position = { 0, 0, 6 }, near = 0.1, far = 50 }

describe("skipping hidden clusters", function()
  for _, samples in ipairs { 1, 4 } do
    it(("equals drawing from far to near, with %d samples"):format(samples), function()
      math.randomseed(samples)
      local ball, scene = rast.mesh.sphere(0.6, 96), rast.scene { background = "#000000" }
      local draws = { camera = CAMERA, clear = "#000000" }
      for i = 1, 12 do
        local at = { math.random() * 2 - 1, math.random() * 2 - 1, i * 0.3 - 2 }
        local material = unlit { math.random(), math.random(), math.random() }
        scene:add { mesh = ball, material = material, position = at }
        -- A test other than "less" takes the draw the long way, and "lequal" only changes ties.
        local matrix, depth = rast.mat4.translate(at), { test = "lequal" }
        draws[i] = { mesh = ball, material = material, matrix = matrix, depth = depth }
      end
      local frame = rast.framebuffer(203, 150, { samples = samples })
      local short = frame:render(scene, CAMERA):pixels()
      assert.is_true(worst_difference(short, frame:draw(draws):pixels()) <= 1)
    end)
  end
end)

describe("a cluster wider than a tile", function()
  it("covers each sample once, for triangles of every size", function()
    for _, segments in ipairs { 3, 6, 12, 24, 48 } do
      local frame = rast.framebuffer(330, 270):draw {
        camera = CAMERA,
        clear = { 0, 0, 0 },
        {
          mesh = rast.mesh.plane(9, segments),
          material = unlit { 0.2, 0.2, 0.2 },
          matrix = rast.mat4.euler(math.pi / 2, 0.3, 0),
          depth = { test = "always" },
          blend = "add",
        },
      }
      assert.is_true(frame:pixels() == ("\124\124\124\255"):rep(330 * 270))
    end
  end)
end)

describe("supersampling in bands", function()
  it("equals filtering the whole enlarged picture", function()
    local width, height, zoom = 12, 150, 3
    local scene = rast.scene { background = { 0, 0, 0 } }
    scene:add { mesh = rast.mesh.torus(1.5, 0.5), rotation = { 1, 0, 1 } }
    local options = { samples = 1, format = "float" }
    local large = rast.framebuffer(width * zoom, height * zoom, options):render(scene, CAMERA)
    options.supersample, options.filter = zoom, "tent"
    local small = rast.framebuffer(width, height, options):render(scene, CAMERA)
    large, small = large:texture(), small:texture()
    local brightest = 0
    for y = 1, height - 2 do
      local sum = 0
      for dy = -2, 2 do
        for dx = -2, 2 do
          local weight = (3 - math.abs(dx)) * (3 - math.abs(dy)) / 81
          sum = sum + weight * large:get(6 * zoom + 1 + dx, y * zoom + 1 + dy).x
        end
      end
      assert.near(sum, small:get(6, y).x, 1e-5)
      brightest = math.max(brightest, sum)
    end
    assert.is_true(brightest > 0.1)
  end)
end)
