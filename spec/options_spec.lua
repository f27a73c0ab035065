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

  it("refuses a thread count out of range", function()
    assert.error_matches(function() rast.threads(0) end, "an integer from 1 to 256")
  end)
end)
