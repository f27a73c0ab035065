-- What subdivide, simplify and remesh have in common.
local core = require "rast.core"
local rast = require "rast"
local surfaces = require "spec.support.surfaces"

local OPERATIONS = {
  loop = function(mesh) return mesh:subdivide { scheme = "loop", levels = 2, crease = 1 } end,
  catmull_clark = function(mesh) return mesh:subdivide { scheme = "catmull-clark" } end,
  simplify = function(mesh) return (mesh:simplify { ratio = 0.2, error = 1 }) end,
  remesh = function(mesh) return mesh:remesh { iterations = 2 } end,
}

local function assert_same_numbers(expected, actual)
  for _, name in ipairs { "positions", "triangles", "uvs" } do
    local a, b = expected:get(name) or {}, actual:get(name) or {}
    local differences = math.abs(#a - #b)
    for i = 1, #a do
      if a[i] ~= b[i] then differences = differences + 1 end
    end
    assert.equal(0, differences, name)
  end
end

for name, operate in pairs(OPERATIONS) do
  describe(name, function()
    it("gives the same mesh on any number of threads", function()
      local torus, threads = rast.mesh.torus(1, 0.4, 100), rast.threads()
      finally(function() rast.threads(threads) end)
      rast.threads(1)
      local alone = operate(torus)
      rast.threads(5)
      assert_same_numbers(alone, operate(torus))
    end)

    it("keeps the topology of a surface with random holes", function()
      for seed = 1, 8 do
        math.randomseed(seed)
        local whole, faces = rast.mesh.torus(1, 0.4, 20), {}
        for i, face in ipairs(whole:get "faces") do
          if i % 2 == 0 or i // 20 % 2 == 0 or math.random() < 0.7 then faces[#faces + 1] = face end
        end
        local holed = rast.mesh { positions = whole:get "positions", faces = faces }
        local before, after = surfaces.topology(holed), surfaces.topology(operate(holed))
        assert.same({ before.euler, 0 }, { after.euler, after.tangled })
      end
    end)

    it("stays near a tangle of faces", function()
      for seed = 1, 100 do
        local low, high = operate(surfaces.tangle(seed)):bounds()
        assert.is_true(low:length() < 9 and high:length() < 9, "seed " .. seed)
      end
    end)

    it("works alike at any scale and far from the origin", function()
      local ball = surfaces.octahedron():subdivide { levels = 3 }
      local volume = operate(ball):volume()
      for _, scale in ipairs { 2 ^ -40, 2 ^ 40 } do
        assert.near(
          1,
          operate(ball:transform(rast.mat4.scale(scale))):volume() / scale ^ 3 / volume,
          1e-3
        )
      end
      local far = operate(ball:transform(rast.mat4.translate { 5e6, 0, 0 }))
      assert.near(1, far:volume() / volume, 0.02)
      assert.near(5e6, far:bounds().x, 1)
    end)

    it("raises and leaks nothing when any allocation fails", function()
      local mesh = surfaces.soup(rast.mesh.cylinder(1, 2, 8))
      mesh:set("colors", surfaces.points(mesh))
      collectgarbage()
      local used, allowed = core.memory(), 0
      repeat
        core.fail_allocation_after(allowed)
        local done, result = pcall(operate, mesh)
        core.fail_allocation_after(-1)
        if done then
          result:close()
        else
          assert.matches("not enough memory", result)
        end
        allowed = allowed + 1
      until done
      collectgarbage()
      assert.is_true(allowed > 10)
      assert.equal(used, (core.memory()))
    end)
  end)
end
