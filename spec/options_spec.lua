local core, rast = require "rast.core", require "rast"

describe("the option parser", function()
  it("names an unknown key and the nearest valid one", function()
    assert.error_matches(
      function() core.check_keys({ colour = 1 }, { "size", "color" }, "paint") end,
      "paint: unknown option 'colour' %(did you mean 'color'%?%)"
    )
  end)

  it(
    "gives a choice's position",
    function() assert.equal(2, core.check_choice("b", { "a", "b" }, "letter")) end
  )

  it("shows the numbers of a list that stands for a vector", function()
    local function aim(direction)
      return function() rast.light.directional { direction = direction } end
    end
    assert.error_matches(aim { 0, 0, 0 }, "not all zero, got { 0, 0, 0 }$")
    assert.error_matches(aim { 1, 0.5 }, "got { 1, 0%.5 }$")
    assert.error_matches(aim { 1, 2, "3" }, "got a list of 3$")
    assert.error_matches(aim { 1, 2, 3, 4, 5 }, "got a list of 5$")
  end)

  it("refuses a thread count out of range", function()
    assert.error_matches(function() rast.threads(0) end, "an integer from 1 to 256")
  end)
end)
