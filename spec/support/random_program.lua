-- Writes random Lua functions of (x, y, u). Every value is a small whole number, so 32-bit floats
-- must agree with Lua exactly, whichever way the branches go.
local random = math.random

local Writer = {}
Writer.__index = Writer

local function one_of(list) return list[random(#list)] end

-- In a form, N is a number, C a condition, V a variable, K a constant and B a block.
local NUMBERS = {
  "(N + N)",
  "(N - N)",
  "(N * N % 17)",
  "(N // K)",
  "(N % K)",
  "(N % -K)",
  "(- N)",
  "(N * K + N)",
  "math.min(N, N)",
  "math.max(N, N)",
  "math.abs(N)",
  "(C and N or N)",
  "list[N % 7 + 1]",
  "(list[N] or K)",
  "slots[N % 3 + 1]",
  "record.field",
  "point.y",
  "point:dot(rast.vec2(K, N))",
  "(maybe or N)",
  "helper(N, N)",
  "bump(N)",
}
local CONDITIONS = {
  "N < N",
  "N <= N",
  "N > K",
  "N % 3 == 0",
  "N ~= N",
  "not (C)",
  "(C and C)",
  "(C or C)",
  "flag",
  "u.on",
  "maybe",
}
local ASSIGNMENTS = {
  "V = N % 23",
  "V = (V + N) % 19",
  "V, V = N % 13, V",
  "a, b, c = b, c, a",
  "flag = not not (C)",
  "maybe = C and N % 9 or nil",
  "record.field = N % 11",
  "record = { field = N % 11 }",
  "slots[N % 3 + 1] = N % 29",
  "point = rast.vec2(point.y, N % 7)",
}
local COMPOUNDS = {
  "if C then B end",
  "if C then B else B end",
  "if C then B elseif C then B else B end",
  "if C and C then return N end",
  "do local a = N % 5 B end",
}
-- L is a block that may leave the loop.
local LOOPS = {
  "for i = 1, K do a = (a + i) % 23 L end",
  "for i = N % 4, 0, -1 do b = (b + i) % 23 L end",
  "for _ = 1, u.count do L end",
  "for _, item in ipairs(list) do c = (c + item) % 23 L end",
  "do local n = 0 while n < 5 and C do n = n + 1 L end end",
  "do local n = 0 repeat n = n + 1 do L end until n > 3 or C end",
  "for _ = 1, 40 do L end",
  "for i = 1, 4 do local d = N % 7 if C then a = d + i B break end L end",
  "for i = 1, 4 do B if C then B return i + N end end",
}

function Writer:expand(form, depth)
  return (form:gsub("%f[%w][NCVKBL]%f[%W]", function(part) return self[part](self, depth) end))
end

function Writer.K() return random(2, 6) end
function Writer.V() return one_of { "a", "b", "c" } end

function Writer:N(depth)
  if depth > 0 and random(3) > 1 then return self:expand(one_of(NUMBERS), depth - 1) end
  return one_of { "a", "b", "c", "x", "y", "u.number", random(0, 9) }
end

function Writer:C(depth)
  local form = depth > 0 and one_of(CONDITIONS) or "N < N"
  return self:expand(form, depth - 1)
end

function Writer:statement()
  self.budget = self.budget - 1
  local choice = self.budget > 0 and self.nesting < 3 and random(4) or 1
  self.nesting = self.nesting + 1
  local text =
    self:expand(one_of(choice <= 2 and ASSIGNMENTS or choice == 3 and COMPOUNDS or LOOPS), 2)
  self.nesting = self.nesting - 1
  return text .. "\n"
end

function Writer:B()
  local text = "\n"
  for _ = 1, random(3) do
    text = text .. self:statement()
  end
  return text
end

function Writer:L()
  self.labels = self.labels + 1
  local skip = ("do B if C then goto next%d end B end ::next%d::"):format(self.labels, self.labels)
  return self:expand(one_of { "B", "B if C then break end", "if C then B break end B", skip }, 2)
end

local FRAME = [[
local rast, list = require "rast", { 3, 1, 4, 1, 5, 9, 2 }
local function helper(p, q)
  if p > q then return p - q end
  while q > p + 20 do q = q // 2 - 7 + p // 2 end
  return q %% 5
end
return function(x, y, u)
  y = y * 4
  local a, b, c, flag, maybe, total = x, y, 1, false, nil, 0
  local record, slots, point = { field = 2 }, { 1, x, y }, rast.vec2(x, 1)
  local function bump(n) total = (total + n) %% 31 return total end
  %s
  return rast.vec3(a + 32 * b + 1024 * c, total + 32 * record.field + 1024 * (maybe or -1),
    slots[1] + 32 * slots[2] + 1024 * slots[3] + point.x + (flag and 0.5 or 0))
end]]

---@param seed integer
---@return string source of a chunk that returns the function
return function(seed)
  math.randomseed(seed)
  local writer = setmetatable({ budget = 10, nesting = 0, labels = 0 }, Writer)
  return FRAME:format(writer:B() .. writer:B())
end
