-- Small textures with known values, for the specs.
local assert = require "luassert"
local rast = require "rast"

local textures = {}

---A float texture of what `color(x, y)` returns: a grey, or red, green, blue and perhaps alpha.
---@param width integer
---@param height integer
---@param color fun(x: integer, y: integer): number, number?, number?, number?
---@param options? table
---@return rast.Texture
function textures.floats(width, height, color, options)
  local pixels = {}
  for i = 0, width * height - 1 do
    local r, g, b, a = color(i % width, i // width)
    pixels[i + 1] = string.pack("ffff", r, g or r, b or r, a or 1)
  end
  options = options or {}
  options.width, options.height, options.format = width, height, "float"
  options.pixels = table.concat(pixels)
  return rast.texture(options)
end

---An 8-bit texture of the codes that `color(x, y)` returns, in the same forms.
---@param width integer
---@param height integer
---@param color fun(x: integer, y: integer): integer, integer?, integer?, integer?
---@param options? table
---@return rast.Texture
function textures.bytes(width, height, color, options)
  local pixels = {}
  for i = 0, width * height - 1 do
    local r, g, b, a = color(i % width, i // width)
    pixels[i + 1] = string.char(r, g or r, b or r, a or 255)
  end
  options = options or {}
  options.width, options.height, options.pixels = width, height, table.concat(pixels)
  return rast.texture(options)
end

---A float texture from rows of greys.
---@param rows number[][]
---@param options? table
---@return rast.Texture
function textures.greys(rows, options)
  return textures.floats(#rows[1], #rows, function(x, y) return rows[y + 1][x + 1] end, options)
end

---A float texture of random opaque colours.
---@param width integer
---@param height integer
---@param options? table
---@return rast.Texture
function textures.noise(width, height, options)
  local random = math.random
  return textures.floats(width, height, function() return random(), random(), random() end, options)
end

---The index that stands at `i` in a run of `size` under a wrap.
---@param i integer
---@param size integer
---@param wrap string
---@return integer
function textures.wrap(i, size, wrap)
  if wrap == "clamp" then return math.max(0, math.min(size - 1, i)) end
  if wrap == "repeat" then return i % size end
  return math.min(i % (2 * size), 2 * size - 1 - i % (2 * size))
end

---The texel at any position, by the texture's wrap.
---@param texture rast.Texture
---@param x integer
---@param y integer
---@return rast.Vec4
function textures.at(texture, x, y)
  local wrap = texture.wrap --[[@as string]]
  return texture:get(textures.wrap(x, texture.width, wrap), textures.wrap(y, texture.height, wrap))
end

---@param expected number[]|rast.Vec4
---@param actual rast.Vec4
---@param tolerance? number
function textures.assert_color(expected, actual, tolerance)
  for k = 1, type(expected) == "table" and #expected or 4 do
    if math.abs(expected[k] - actual[k]) > (tolerance or 1e-5) or actual[k] ~= actual[k] then
      assert.near(expected[k], actual[k], tolerance or 1e-5, "channel " .. k)
    end
  end
end

---Checks each texel against `color(x, y)`.
---@param texture rast.Texture
---@param color fun(x: integer, y: integer): number[]|rast.Vec4
---@param tolerance? number
function textures.assert_texels(texture, color, tolerance)
  for y = 0, texture.height - 1 do
    for x = 0, texture.width - 1 do
      textures.assert_color(color(x, y), texture:get(x, y), tolerance)
    end
  end
end

return textures
