-- Approximate comparison of vectors, quaternions, matrices and lists of numbers.
local assert = require "luassert"

local function numbers(value)
  if type(value) == "number" then return { value } end
  return type(value) == "table" and value or { value:unpack() }
end

---@param expected any
---@param actual any
---@param tolerance? number
---@param where? string
return function(expected, actual, tolerance, where)
  expected, actual = numbers(expected), numbers(actual)
  local same = #expected == #actual
  for k = 1, #expected do
    same = same and math.abs(expected[k] - actual[k]) <= (tolerance or 1e-9)
  end
  if not same then assert.same(expected, actual, where) end
end
