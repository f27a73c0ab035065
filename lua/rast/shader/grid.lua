-- Evaluates a function of (u, v) over a grid: texture fills and parametric surfaces.
--
-- The function is compiled if it can be, and a few points are checked against plain Lua. Where it
-- cannot, or 32-bit floats do not do it justice, plain Lua computes every point.
local compile = require "rast.shader.compile"
local convert = require "rast.shader.convert"
local core = require "rast.core"
local loops = require "rast.shader.loops"
local slots = require "rast.shader.slots"

local CHECKED_POINTS, TOLERANCE = 12, 1e-4 -- of the range of the values
local GOLDEN, SILVER = (math.sqrt(5) - 1) / 2, math.sqrt(2) - 1
local NO_UNIFORMS = {}

---@class rast.shader.Grid
---@field fn function
---@field width integer
---@field height integer
---@field format string how one point is packed
---@field least_range number
---@field place fun(x: integer, y: integer): number, number
---@field numbers fun(value: any): number ... what the function's result stands for
---@field nodes fun(context: rast.shader.Context, value: any): rast.shader.Tuple the same, compiling
---@field run fun(program: userdata): string?, string?

local function plain_point(grid, x, y) return grid.numbers((grid.fn(grid.place(x, y)))) end

local function run_plain(grid)
  local rows, row = {}, {}
  for y = 0, grid.height - 1 do
    for x = 0, grid.width - 1 do
      row[x + 1] = string.pack(grid.format, plain_point(grid, x, y))
    end
    rows[y + 1] = table.concat(row)
  end
  return table.concat(rows)
end

local function agrees_with_lua(grid, packed)
  local size, first = string.packsize(grid.format), nil
  local range, worst = grid.least_range, 0
  for i = 1, CHECKED_POINTS do
    local x = math.floor(i * GOLDEN % 1 * grid.width)
    local y = math.floor(i * SILVER % 1 * grid.height)
    local found = { string.unpack(grid.format, packed, (y * grid.width + x) * size + 1) }
    local expected = { plain_point(grid, x, y) }
    first = first or expected
    for k, number in ipairs(expected) do
      local difference = math.abs(found[k] - number)
      if difference ~= difference then return false end
      range, worst = math.max(range, math.abs(number - first[k])), math.max(worst, difference)
    end
  end
  return worst <= TOLERANCE * range
end

local function run_compiled(grid)
  local compiled = compile.try(function(context)
    local uv = compile.vector(context, slots.uv, 2)
    local parts = grid.nodes(context, (compile.call(context, grid.fn, uv[1], uv[2])))
    return table.move(parts, 1, #parts, 0, {})
  end)
  local binding = compiled and compiled:bind()
  if not (binding and binding:update(NO_UNIFORMS)) then return nil end
  local packed, failure = grid.run(binding.program)
  if failure and failure:find(loops.ENDLESS, 1, true) then error(failure, 0) end
  return packed and agrees_with_lua(grid, packed) and packed
end

local function evaluate(grid) return run_compiled(grid) or run_plain(grid) end

local function color_numbers(value)
  local r, g, b, a = core.to_color(value)
  if not r then error("texture: 'fill' must return a colour, got " .. core.type_of(value), 0) end
  return r, g, b, a
end

local function point_numbers(value)
  local name = core.type_of(value)
  if (name == "vector" or name == "table") and #value == 3 then
    local x, y, z = value[1], value[2], value[3]
    if math.type(x) and math.type(y) and math.type(z) then return x, y, z end
  end
  error("mesh.parametric: the function must return a vec3, got " .. name, 0)
end

local grids = {}

---@return string colors four floats a pixel, in rows from the top
function grids.fill(fn, width, height)
  return evaluate {
    fn = fn,
    width = width,
    height = height,
    format = "ffff",
    least_range = 1,
    place = function(x, y) return (x + 0.5) / width, 1 - (y + 0.5) / height end,
    numbers = color_numbers,
    nodes = function(context, value) return convert.color(context, value, "the result") end,
    run = function(program) return core.run_fill(program, width, height) end,
  }
end

---@return string points three doubles each, in nv + 1 rows of nu + 1
function grids.surface(fn, nu, nv)
  return evaluate {
    fn = fn,
    width = nu + 1,
    height = nv + 1,
    format = "ddd",
    least_range = 0,
    place = function(x, y) return x / nu, y / nv end,
    numbers = point_numbers,
    nodes = function(context, value) return convert.vector(context, value, "the result", 3) end,
    run = function(program) return core.run_surface(program, nu, nv) end,
  }
end

return grids
