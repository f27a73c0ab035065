local rast = require "rast"

describe("rast.keyframes", function()
  it("passes through its keys, and holds beyond them", function()
    local f = rast.keyframes { { 1, 10 }, { 3, 20 }, { 4, 0 } }
    local values = { f(-math.huge), f(1), f(2), f(3), f(3.75), f(4), f(9) }
    assert.same({ 10, 10, 15, 20, 5, 0, 0 }, values)
    assert.equal(7, rast.keyframes { { 0, 7 } }(5))
  end)

  it("steps, or eases in and out", function()
    local step = rast.keyframes { { 0, 1 }, { 1, 5 }, { 2, 9 }, ease = "step" }
    assert.same({ 1, 5, 5, 9 }, { step(0.999), step(1), step(1.5), step(2) })
    local smooth = rast.keyframes { { 0, 0 }, { 4, 32 }, ease = "smooth" }
    assert.same({ 5, 16, 27 }, { smooth(1), smooth(2), smooth(3) })
  end)

  it("jumps where two keys share a time", function()
    local f = rast.keyframes { { 0, 0 }, { 1, 1 }, { 1, 5 }, { 2, 7 } }
    assert.same({ 0.5, 5, 6 }, { f(0.5), f(1), f(1.5) })
  end)

  it("blends vectors, lists and colours", function()
    local path = rast.keyframes { { 0, { 0, 2, 4 } }, { 2, rast.vec3(2, 0, 0) } }
    assert.equal(rast.vec3(1, 1, 2), path(1))
    local fade = rast.keyframes { { 0, "#000000" }, { 1, "#ff0000" } }
    assert.equal(rast.vec4(0.5, 0, 0, 1), fade(0.5))
  end)

  it("turns quats at a steady rate", function()
    local turn =
      rast.keyframes { { 0, rast.quat(0, 0, 0, 1) }, { 4, rast.quat.rotate(2, { 0, 0, 1 }) } }
    local turned = turn(1) * rast.vec3(1, 0, 0)
    assert.near(0.5, math.atan(turned.y, turned.x), 1e-12)
  end)

  it("finds the right pair among many keys", function()
    local keys = {}
    for i = 1, 1000 do
      keys[i] = { i, i * i }
    end
    local f = rast.keyframes(keys)
    for i = 1, 999 do
      assert.equal(i * i + i + 0.5, f(i + 0.5))
    end
  end)

  it("says what is wrong with its keys", function()
    for message, keys in pairs {
      ["key 1 must be { time, value }"] = {},
      ["key 2 must be { time, value }"] = { { 0, 1 }, { 0 / 0, 1 } },
      ["key 2 is earlier"] = { { 1, 1 }, { 0, 1 } },
      ["key 2 holds a vec2, but key 1 a number"] = { { 0, 1 }, { 1, { 1, 2 } } },
      ["key 1 must hold"] = { { 0, true } },
      ["did you mean 'ease'"] = { { 0, 1 }, eas = "step" },
      ["smooth"] = { { 0, 1 }, ease = "smoth" },
    } do
      assert.error_matches(function() rast.keyframes(keys) end, message, 1, true)
    end
    assert.error_matches(function() rast.keyframes { { 0, 1 } }(0 / 0) end, "must be a number")
  end)
end)
