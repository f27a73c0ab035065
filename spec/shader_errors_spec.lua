-- What a shader cannot do, and what it notices.
local core, oracle, rast = require "rast.core", require "spec.support.oracle", require "rast"

local PRELUDE =
  "local rast, captured, list = require 'rast', 0, { 1, 2 }\nreturn function(x, y, u)\n"

-- `body` is line 3 of user.lua.
local function raises(body, text)
  it(body, function()
    local ok, message =
      pcall(oracle.shader(assert(load(PRELUDE .. body .. "\nend", "@user.lua"))()))
    assert.is_false(ok)
    assert.matches("^user%.lua:3: ", message)
    assert.matches(text, message, 1, true)
  end)
end

describe("a shader refuses", function()
  raises("return x & 1", "use //, % or rast.hash")
  raises("return #('n' .. x)", "cannot make a string")
  raises("return #tostring(x)", "cannot make a string")
  raises("return math.random()", "use rast.hash")
  raises("return os.clock()", "os.clock: call it outside the shader")
  raises("print(x)", "return the value as a colour")
  raises("return pcall(math.sin, x)", "test for the problem with 'if'")
  raises("return coroutine.wrap(print)", "coroutine.wrap")
  raises("captured = x", "captured variable 'captured': declare it inside the shader")
  raises("total = x", "the global 'total': declare it with 'local'")
  raises("list[1] = x", "a captured table")
  raises("u.time = x", "its uniforms")
  raises("local t = {} t[x] = 1 return t[1]", "give every entry a value first")
  raises("local function f(n) return n < 1 and 1 or n * f(n - 1) end return f(x)", "known depth")
  raises("local function f(n) return 1 + f(n) end return f(x)", "known depth")
  raises("local t = {} while x < 20 do t, x = { t }, x + 1 end return x", "keep a running result")
end)

describe("a shader raises Lua's error for", function()
  raises("return x + u.time", "arithmetic on a nil value (field 'time')")
  raises("return sin(x)", "call a nil value (global 'sin')")
  raises("return x.y", "index a number value")
  raises("return x < rast.vec2(1)", "compare")
  raises("return rast.vec2(x) + rast.vec3(y)", "must be a vec2")
  raises("local v = rast.vec2(x) v.x = 1", "immutable")
  raises("return list[x] + 1", "arithmetic on a nil value")
  raises("if x == 14 and y == 1.25 then error 'the last pixel' end", "the last pixel")
  raises("assert(x < 3, 'too far')", "too far")
  raises("for _ = 1, 2, x - x do end", "'for' step is zero")
end)

describe("a vertex function", function()
  it("that returns a position instead of assigning it is refused", function()
    local vertex = load("\nreturn function(v) return v.position * 2 end", "@user.lua")()
    assert.error_matches(function()
      local material = rast.material { shader = rast.shader { vertex = vertex } }
      rast.framebuffer(4, 4):draw { { mesh = rast.mesh.box(1), material = material } }
    end, "user%.lua:2: a vertex function's result is not used: assign to v%.position")
  end)
end)

describe("a shader stops", function()
  raises("while true do end", "does not end")
  raises("while x ~= 0.5 do x = x + 1 end return x", "does not end")
  raises("repeat y = rast.noise(x, y) until y > 5 return y", "does not end")
end)

describe("the next frame of a shader", function()
  local function count_compilations(job)
    local original, count = core.new_program, 0
    core.new_program = function(...)
      count = count + 1
      return original(...)
    end
    job()
    core.new_program = original
    return count
  end

  it("sees each change to what the function captured", function()
    local scale, shape, settings = 1, math.abs, { offsets = { 1, 2 } }
    local function fn(x)
      for _, offset in ipairs(settings.offsets) do
        x = x + offset
      end
      return shape(x) * scale + (settings.extra or 0)
    end
    local draw = oracle.shader(fn)
    for _, change in ipairs {
      function() end,
      function() scale = 3 end,
      function() scale = rast.vec3(1, 2, 3) end,
      function() shape = math.sin end,
      function() settings.offsets[2] = 5 end,
      function() settings.offsets[3] = 7 end,
      function() settings.extra = 4 end,
      function() settings = setmetatable({}, { __index = { offsets = {} } }) end,
    } do
      change()
      oracle.assert_shows(draw(), fn)
    end
  end)

  it("compiles nothing when only the values of uniforms change", function()
    local function fn(x, _, u) return u.on and u.tint * x or u.list[2] * math.sin(u.time) end
    local draw = oracle.shader(fn)
    local function draw_at(i)
      local uniforms = { on = i % 2 == 0, tint = rast.vec3(i, 1, 2), list = { 0, i }, time = i / 3 }
      oracle.assert_shows(draw(uniforms), fn, uniforms)
    end
    assert.equal(1, count_compilations(function() draw_at(1) end))
    for i = 2, 5 do
      assert.equal(0, count_compilations(function() draw_at(i) end))
    end
  end)

  it("follows a uniform that changes its type", function()
    local function fn(x, _, u) return (u.tint or 5) * x end
    local draw = oracle.shader(fn)
    for _, uniforms in ipairs { { tint = 2 }, { tint = rast.vec2(1, 2) }, {}, { tint = 3 } } do
      oracle.assert_shows(draw(uniforms), fn, uniforms)
    end
  end)
end)
