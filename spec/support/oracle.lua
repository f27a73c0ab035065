-- Runs a function of (x, y, uniforms) as a shader and as plain Lua, and compares the two.
local rast = require "rast"

-- More than one batch, and a last vector that is not full.
local WIDTH, HEIGHT = 29, 22

local oracle = {}

local function as_color(value)
  if type(value) == "boolean" or value == nil then return rast.vec3(value and 1 or 0) end
  if type(value) == "number" then return rast.vec3(value) end
  return rast.vec3(value[1], value[2], (value[3] or 0) + 0.5 * (value[4] or 0))
end

-- Whole numbers and quarters, which floats hold exactly.
local function arguments_at(column, row) return column - 14, (row % 11 - 5) / 4 end

---A function that draws `fn` with the given uniforms, and returns the picture.
---@param fn function
---@return fun(uniforms?: table): rast.Texture
function oracle.shader(fn)
  local frame = rast.framebuffer(WIDTH, HEIGHT, { format = "float", samples = 1 })
  local function fragment(f, u)
    local x, y = arguments_at(f.pixel.x - 0.5, f.pixel.y - 0.5)
    return as_color((fn(x, y, u)))
  end
  return function(uniforms) return frame:apply(fragment, uniforms):texture() end
end

local function is_close(expected, found, tolerance)
  if expected ~= expected then return found ~= found end
  if math.abs(expected) > 3e38 then return found == expected * math.huge end
  return math.abs(found - expected) <= tolerance * math.max(1, math.abs(expected))
end

---@param picture rast.Texture
---@param fn function
---@param uniforms? table
---@param tolerance? number
function oracle.assert_shows(picture, fn, uniforms, tolerance)
  for i = 0, WIDTH * HEIGHT - 1 do
    local x, y = arguments_at(i % WIDTH + 0.0, i // WIDTH)
    local expected, found = as_color((fn(x, y, uniforms))), picture:get(i % WIDTH, i // WIDTH)
    for k = 1, 3 do
      if not is_close(expected[k], found[k], tolerance or 2e-5) then
        error(("at x = %g, y = %g Lua gives %s and the shader %s"):format(x, y, expected, found), 3)
      end
    end
  end
end

---x takes the whole numbers from -14 to 14, and y the quarters from -1.25 to 1.25.
---@param fn function returns a number, a boolean or a vector
---@param uniforms? table
---@param tolerance? number
function oracle.agrees(fn, uniforms, tolerance)
  oracle.assert_shows(oracle.shader(fn)(uniforms), fn, uniforms, tolerance)
end

return oracle
