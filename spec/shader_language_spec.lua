-- Each construct that shaders accept, against the same function in plain Lua.
local oracle, rast = require "spec.support.oracle", require "rast"
local random_program = require "spec.support.random_program"
local vec2, vec3, vec4 = rast.vec2, rast.vec3, rast.vec4

local function agrees(name, fn, uniforms, tolerance)
  it(name, function() oracle.agrees(fn, uniforms, tolerance) end)
end

describe("a shader's arithmetic", function()
  agrees("has the four operations", function(x, y) return (x + y) * (x - 3) / (2 + y) - -x end)
  agrees("floors % and //", function(x, y) return vec3(x % 3, x % -4, x // 3 + y // -0.5) end)
  agrees("takes remainders by a varying number", function(x, y) return x % (y + 0.125) end)
  agrees("has powers", function(x, y) return vec3(x ^ 3, 2 ^ y, (y + 2) ^ -1.5 + y ^ 0) end)
  agrees("raises negative numbers", function(x, y) return vec3(y ^ x, y ^ 0.5, (-2) ^ x) end)
  agrees(
    "clamps NaN to the low end",
    function(x, y)
      return vec3(rast.clamp(y / x * x, 0, 1), rast.smoothstep(1, 1, y), math.max(y / x * x, 0))
    end
  )
  agrees("has infinities and NaN", function(x, y) return vec3(1 / x, y / x, math.sqrt(y)) end)
  agrees("finds NaN unequal to all", function(x, y)
    local z = y / x * x
    return vec3(z ~= z and 1 or 0, z < 9 and 1 or 0, z >= 9 and 1 or 0)
  end)
  agrees("keeps known integers exact", function(x) return x + (1 << 40 | 5) % 7 + 7 // 2 end)
  agrees("converts strings", function(x) return x * "2" + tonumber "0x10" + #("ab"):rep(3) end)
  agrees(
    "has bitwise operators on uniforms",
    function(x, _, u) return x + (u.flags & 6) + (u.flags >> 1) + (~u.flags | 1) end,
    { flags = 13 }
  )
end)

describe("a fused instruction", function()
  for _, formula in ipairs {
    "vec3(x + 1, y - 2, z + 3):length() - 4, vec2(x, z - 1):length(), 0",
    "vec3(x, y, z):max(0):length() + 1",
    "x * 2 + y * 3 + z * 4 + 5, x * y + z * 2, vec3(x, y, z):dot(vec3(z, x, y))",
    "abs(x + 2) + 3, max(2 - abs(x - z), 0), 3 / max(x, 2)",
    "min(x, y, z), max(x, y, z), min(x, z + 2)",
    "max(x, -z), max(y + 1, 0.5), floor(x * 0.25 + 0.5)",
    "rast.clamp((x + 1) * 0.25, 0, 2), rast.clamp(y * 3 + 1, -1, 2), rast.smoothstep(9, 2, z)",
    "x * x - y * y + z, x * y - z * x, x - y * z",
    "sin(x * 3 + 1), cos(y + 2), x * x + y * y + z * z",
  } do
    local source = [[local rast = require "rast"
      local vec2, vec3, abs, min, max = rast.vec2, rast.vec3, math.abs, math.min, math.max
      local floor, sin, cos = math.floor, math.sin, math.cos
      return function(x, y) local z = x %% 5 - 2 return vec3(%s) end]]
    agrees("computes " .. formula, assert(load(source:format(formula)))())
  end
end)

describe("a shader's math library", function()
  for name in ("abs ceil floor sqrt sin cos tan asin acos atan exp log deg rad"):gmatch "%S+" do
    local fn = math[name]
    agrees("has " .. name, function(x, y) return vec3(fn(x), fn(y), fn(x / 16 + y / 64)) end)
  end
  agrees("has min and max", function(x, y) return vec2(math.min(x, y, 1), math.max(2, x, y)) end)
  agrees("has atan of two", function(x, y) return math.atan(y, x) end)
  agrees(
    "has log to a base",
    function(x, y) return vec3(math.log(x, 2), math.log(x, 10), math.log(x + 15, y + 3)) end
  )
  agrees("has fmod and modf", function(x, y) return vec3(math.fmod(x, -3), math.modf(x * y)) end)
  agrees("has tointeger", function(x, y) return math.tointeger(x * y) or 0.5 end)
  agrees("has huge and pi", function(x) return math.min(math.huge, x * math.pi) end)
end)

describe("a shader's control flow", function()
  agrees("has if, elseif and else", function(x, y)
    local z
    if x < -5 then
      z = y
    elseif x == 0 or y > 1 then
      z = 7
    else
      z = x * y
    end
    return z
  end)
  agrees("gives the operands of and and or", function(x, y)
    local both = x > y and y > 0
    return vec3(x > 0 and y or x, (y > 0 and x or nil) or 9, not both and 1 or 0)
  end)
  agrees("takes 0 as true", function(x) return x and 1 or 2 end)
  agrees("compares booleans", function(x, y) return (x > 0) == (y > 0) end)
  agrees("lets a variable differ in type", function(x, y)
    local value = x > 3 and vec2(x, y) or x < -3 and "word" or y
    if type(value) == "string" then return #value end
    return type(value) == "number" and value or value.x
  end)
  agrees("counts between varying limits", function(x, y)
    local sum = 0
    for i = x, 3, y > 0 and 2 or -1.5 do
      sum = sum + i
    end
    return sum
  end)
  agrees("counts far", function(x)
    local sum = 0
    for i = 1, 3000 do
      sum = (sum + i * x) % 101
    end
    return sum
  end)
  agrees("has while", function(x)
    local n, count = math.abs(x) + 1, 0
    while n ~= 1 do
      n, count = n % 2 == 0 and n // 2 or 3 * n + 1, count + 1
    end
    return count
  end)
  agrees("has repeat, whose test sees the body's locals", function(x)
    repeat
      local step = x % 3 + 1
      x = x + step
    until x * step > 20
    return x
  end)
  agrees("returns from inside nested loops", function(x)
    for a = 2, 9 do
      for b = a, 9 do
        if a * b == math.abs(x) then return vec2(a, b) end
        if a * b > 12 then break end
      end
    end
    return vec2(0)
  end)
  agrees("jumps into the middle of a loop", function(x)
    local n = 0
    if x % 2 == 0 then goto middle end
    ::top::
    n = n + 10
    ::middle::
    n, x = n + 1, x + 4
    if x < 7 then goto top end
    return n
  end)
  agrees("has goto, forwards and backwards", function(x)
    local sum = 0
    ::again::
    for i = 1, 6 do
      if (x + i) % 3 == 0 then goto continue end
      sum = sum + i
      ::continue::
    end
    x = x + 5
    if x < 9 then goto again end
    return sum
  end)
  agrees("loops as often as a uniform says", function(x, _, u)
    for i = 1, u.count do
      x = x * 0.5 + i
    end
    return x
  end, { count = 5 })
  agrees("passes over an error that no pixel meets", function(x)
    if x > 100 then error "too far" end
    return x
  end)
end)

describe("a shader's loop", function()
  local conditions = { "a < b", "a < 3", "3 < a", "a <= b", "a <= 3", "3 <= a", "a == b" }
  table.move({ "a * a + b * b < 25", "a * a + b * b > 25" }, 1, 2, #conditions + 1, conditions)
  for _, condition in ipairs(conditions) do
    it("ends when " .. condition .. " holds or fails, NaN included", function()
      local source = [[return function(x, y)
        local a, b, n = x / x * x, y * 4, 0
        while n < 9 and %s (%s) do a, b, n = b - a, a + 1, n + 1 end
        return %s end]]
      for _, sense in ipairs { "", "not" } do
        for _, result in ipairs { "n", "b", "n + b" } do
          oracle.agrees(assert(load(source:format(sense, condition, result)))())
        end
      end
    end)
  end
  agrees("reads a value after computing its successor", function(x, y)
    local a, b, sum = x + 1, y * 2, 0
    while a < 9 do
      local successor = a + 2
      if successor > 8 + y then return vec3(a, b, sum) end
      sum, a, b = sum + a * b, successor, a
    end
    return vec3(a, b, sum)
  end)
  agrees("leaves the value that it starts from alone", function(x, y)
    local shared, outer, sum = x + 1, x * 2, 0
    local a = shared
    while a < 5 do
      local b = outer
      while b < a do
        b, sum = b + 3, sum + y
      end
      a = a + 4
    end
    return vec3(shared, a, sum)
  end)
end)

describe("a shader's functions", function()
  local function divide(a, b) return a // b, a % b end
  local function sum(first, ...) return first + (select("#", ...) > 0 and sum(...) or 0) end
  local function fractal(x, n) return n == 0 and x or fractal(math.abs(x) - 2, n - 1) end

  agrees("give several results", function(x) return vec3(1, divide(x, 4)) end)
  agrees("take varargs", function(x, y) return sum(x, y, table.unpack { 1, x, divide(x, 3) }) end)
  agrees("recurse to a known depth", function(x) return fractal(x, 6) end)
  agrees("close over variables", function(x, y)
    local total = 0
    local function add(n) total = total + n end
    add(x)
    if y > 0 then add(10) end
    return total
  end)
  agrees("are values", function(x, y) return (x > 0 and math.sin or math.abs)(y) end)
  agrees("make iterators", function(x)
    local function halvings(n)
      return function()
        n = n // 2
        if n > 0 then return n end
      end
    end
    local total = 0
    for half in halvings(x) do
      total = total + half
    end
    return total
  end)
  agrees(
    "may be stripped of their debug information",
    load(string.dump(function(x)
      local n = 0
      while n * n < x do
        local step = 1
        n = n + step
      end
      return n
    end, true))
  )
end)

describe("a shader's tables", function()
  local squares, palette = {}, { vec3(1, 0, 0), vec3(0, 1, 0), { 0, 0, 1 } }
  for i = 0, 299 do
    squares[i] = i * i
  end
  local balls = { { at = vec2(-5, 0), size = 3 }, { at = vec2(4, 1), size = 6 } }
  local Complex = {}
  Complex.__index = Complex
  local function complex(re, im) return setmetatable({ re = re, im = im }, Complex) end
  function Complex.__add(a, b) return complex(a.re + b.re, a.im + b.im) end
  function Complex.__mul(a, b)
    local re = a.re * b.re - a.im * b.im
    return complex(re, a.re * b.im + a.im * b.re)
  end
  function Complex:norm() return self.re ^ 2 + self.im ^ 2 end

  agrees("take a varying index", function(x, y) return squares[x * 20 + y * 2] or -1 end)
  agrees("may hold vectors and lists", function(x) return vec3(palette[x % 3 + 1]) end)
  agrees(
    "may be nested",
    function(x, y) return ({ { 1, 2 }, { x, y } })[x % 2 + 1][y > 0 and 1 or 2] end
  )
  agrees("are written at a varying index", function(x, y)
    local list = { 1, 2, 3 }
    list[x % 3 + 1] = y
    return vec3(list)
  end)
  agrees("are shared, not copied", function(x, y)
    local a, b = { n = 1 }, { n = 2 }
    local either = x > 0 and a or b
    either.n = y
    return vec2(a.n, b.n)
  end)
  agrees("have ipairs", function(x, y)
    local nearest, least = nil, math.huge
    for _, ball in ipairs(balls) do
      local distance = (vec2(x, y) - ball.at):length() - ball.size
      if distance < least then
        nearest, least = ball, distance
      end
    end
    return vec2(least, nearest.size)
  end)
  agrees("have pairs", function(x, y)
    local sum = 0
    for key, value in pairs { a = x, bb = y, ccc = 3 } do
      sum = sum + #key * value
    end
    return sum
  end)
  agrees("grow, shrink and sort", function(x, y)
    local list = { 2, x }
    table.insert(list, y)
    table.insert(list, 1, -x)
    list[#list + 1] = 0
    table.sort(list)
    return vec3(table.remove(list), list[2], #list)
  end)
  agrees("grow for some pixels only", function(x, y)
    local list = {}
    for i = 1, 4 do
      if x % i == 0 then list[#list + 1] = i + y end
    end
    return vec2(#list, list[#list])
  end)
  agrees("have metatables", function(x, y)
    local z, n = complex(0, 0), 0
    while n < 4 and z:norm() < 4 do
      z, n = z * z + complex(x / 8, y), n + 1
    end
    return vec3(n, z.re, z.im)
  end)
  agrees("may be uniforms", function(x, _, u)
    local sum = u.weights[x % #u.weights + 1]
    for _, light in ipairs(u.lights) do
      sum = sum + light.at.x * (light.on and x or 0)
    end
    return u.mode == "twice" and 2 * sum or sum
  end, {
    weights = { 5, 4, 3, 2, 1, 0 },
    lights = { { at = vec2(2, 0), on = true }, { at = vec2(3, 0), on = false } },
    mode = "twice",
  })
end)

describe("a shader's vectors", function()
  local turn = rast.mat4.rotate(1, { 1, 2, 3 }) * rast.mat4.translate { 1, 0, 2 }

  agrees(
    "have operators",
    function(x, y) return -(vec3(x, y, 1) * 2 + 1) / vec3(1, 2, 4) - { 1, 2, x } end
  )
  agrees("join and swizzle", function(x, y) return vec4(vec2(x, y).yx, vec3(x, 1, 2).bg) end)
  agrees("take a varying index", function(x, y) return vec3(x, y, 7)[x % 3 + 1] end)
  agrees("are compared", function(x, y) return vec2(x, y) == vec2(4 * y, y) end)
  agrees("have products", function(x, y)
    local a, b = vec3(x, y, 1), vec3(2, x, y)
    return a:cross(b) * a:dot(b) + a.xy:cross(b.xy)
  end)
  agrees("normalize, even at zero", function(x, y) return vec2(x, y):normalize() end)
  agrees("have the other methods", function(x, y)
    local v = vec3(x, y, 2):reflect(vec3(0.6, 0.8, 0))
    return v:abs():min(3):max(vec3(x, y, 0):floor()) + v:length() + select(2, v:unpack())
  end)
  agrees("have GLSL's helpers", function(x, y)
    local v = vec3(x / 8, y, 0.5)
    return rast.mix(v, rast.fract(v), y)
      + rast.clamp(v, -1, 0.5)
      + rast.step(0, v)
      + rast.smoothstep(-1, 1, v)
  end)
  agrees("have noise and hash", function(x, y)
    local p = vec2(x / 4 + 0.125, y)
    return vec3(
      rast.noise(p.x) + rast.noise(p),
      rast.noise(p, y) + rast.noise(p, p),
      rast.hash(p) + rast.hash(x)
    )
  end)
  agrees(
    "have barycentric",
    function(x, y) return rast.barycentric({ x, y }, { 0, 0 }, { 4, 1 }, { 1, 5 }) end
  )
  agrees("have colours", function(x) return rast.color "#ff8040" * x end)
  agrees(
    "meet captured and uniform matrices",
    function(x, y, u)
      return turn:point { x, y, 1 }
        + u.m:inverse():direction { x, y, 1 }
        + (u.m * turn * vec4(x, y, 0, 1)).xyz
    end,
    { m = rast.mat4.perspective(1, 1, 1, 9) }
  )

  local mat3, mat4, quat = rast.mat3, rast.mat4, rast.quat
  for name, make in pairs {
    rotate = function(x, y) return mat4.rotate(x, { 1, y, 2 }, { y, 0, 1 }) end,
    euler = function(x, y) return mat4.euler(x, y, 1):transpose() end,
    scale = function(x, y) return mat4.translate(x, y, 1) * mat4.scale { x, 2, y } end,
    shear = function(x, y) return mat4.shear({ xy = x, zx = y }):inverse() end,
    trs = function(x, y) return mat4.trs({ x, y, 0 }, quat.rotate(y, { 1, x, 0 }), 2) end,
    look_at = function(x, y) return mat4.look_at({ x, y, 3 }, { 0, 1, 0 }) end,
    slerp = function(x, y)
      return quat.euler(x, y, 0):slerp(quat(0, 1, 0, 1):normalize(), 0.3):matrix()
    end,
  } do
    agrees(
      "meet a varying " .. name,
      function(x, y) return make(x, y) * vec4(1, 2, 3, 1) end,
      nil,
      1e-4
    )
  end
  agrees(
    "meet mat3",
    function(x, y) return mat3.rotate(x, { 1, y }):point { 2, 3 } * mat3.scale(y):determinant() end
  )
  agrees(
    "meet quats",
    function(x, y)
      return quat.rotate(x, { 0, 1, y }):inverse() * quat.euler(y, 0, 1) * vec3(1, 2, 3)
    end
  )
end)

describe("a random program", function()
  for seed = 1, tonumber(os.getenv "RAST_RANDOM_PROGRAMS") or 40 do
    local uniforms = { number = 3, count = seed % 4, on = seed % 3 == 0 }
    agrees("agrees with Lua for seed " .. seed, assert(load(random_program(seed)))(), uniforms, 0)
  end
end)
