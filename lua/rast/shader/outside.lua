-- What a shader reads from the rest of the program, and the record of it.
--
-- A captured value is compiled in, and a guard notices when it changes. Of a uniform only the shape
-- is compiled in: its numbers and textures are fetched again for each frame.
local bytecode = require "rast.shader.bytecode"
local core = require "rast.core"
local logic = require "rast.shader.logic"
local values = require "rast.shader.values"

local type_of = core.type_of

---@class rast.shader.Outside
---@field library table<any, table>
---@field guards { get: function, holder: any, key: any, value: any }[]
---@field uniforms rast.shader.Uniform[] each after the one that holds it
local Outside = {}
Outside.__index = Outside

---@class rast.shader.Uniform
---@field get function
---@field holder integer its place in `uniforms`; 0 for the table of uniforms itself
---@field key any
---@field shape any
---@field exact boolean? its value is compiled in
---@field nodes table[] nodes, and later just their cells

---@param graph rast.shader.Graph
---@param library table<any, table> what stands in for the functions that the compiler implements
function Outside.new(graph, library)
  local outside = { graph = graph, library = library, guards = {}, uniforms = {}, imported = {} }
  return setmetatable(outside, Outside)
end

local TUPLE_TYPES = { vector = true, quat = true, mat3 = true, mat4 = true }

local function tuple_type(real)
  if type(real) ~= "userdata" then return nil end
  local name, size = type_of(real)
  return size and "vec" .. size or TUPLE_TYPES[name] and name or nil
end

local function import_function(real)
  if debug.getinfo(real, "S").what == "C" then return { kind = "builtin", real = real } end
  return { kind = "closure", prototype = bytecode.of_function(real), real = real }
end

---The compiler's picture of a real value.
function Outside:import(real)
  local name = type(real)
  if name == "nil" or name == "boolean" or name == "number" or name == "string" then return real end
  local tuple = tuple_type(real)
  if tuple then return values.tuple({ real:unpack() }, tuple) end
  local value = self.imported[real]
  if not value then
    value = name == "function" and (self.library[real] or import_function(real))
      or { kind = "outside", real = real, type = type_of(real) }
    self.imported[real] = value
  end
  return value
end

-- Uniforms of one shape can take each other's place in a program. The others must stay the same.
local NUMBER, BOOLEAN, TABLE, VECTORS, NAMED = {}, {}, {}, { {}, {}, {}, {} }, {}

local function shape_of(real)
  local name = type(real)
  if name == "number" then return NUMBER end
  if name == "boolean" then return BOOLEAN end
  if name == "table" then return TABLE end
  if name ~= "userdata" then return real end
  local type_name, size = type_of(real)
  if size then return VECTORS[size] end
  if type_name == "discard" then return real end
  NAMED[type_name] = NAMED[type_name] or {}
  return NAMED[type_name]
end

function Outside:uniform_node(uniform)
  local graph = self.graph
  local node = graph:add { op = "uniform", scope = graph.top, fixed = true, varying = false }
  table.insert(uniform.nodes, node)
  return node
end

function Outside:import_uniform(real, uniform)
  local name, tuple = type(real), tuple_type(real)
  if name == "number" then return self:uniform_node(uniform) end
  if name == "boolean" then
    return values.boolean(logic.holds(self:uniform_node(uniform)))
  elseif tuple then
    local parts = {}
    for i = 1, select("#", real:unpack()) do
      parts[i] = self:uniform_node(uniform)
    end
    return values.tuple(parts, tuple)
  elseif rawequal(uniform.shape, real) then
    return self:import(real)
  end
  return { kind = "outside", real = real, type = type_of(real), uniform = #self.uniforms }
end

---The table of uniforms, as the shader's argument.
function Outside.uniform_table(real) return { kind = "outside", real = real, uniform = 0 } end

local function fetch(self, holder, get, key, exact)
  local real = get(holder.real, key)
  if not holder.uniform then
    table.insert(self.guards, { get = get, holder = holder.real, key = key, value = real })
    return self:import(real)
  end
  local uniform = { get = get, holder = holder.uniform, key = key, exact = exact, nodes = {} }
  table.insert(self.uniforms, uniform)
  if exact then
    uniform.shape = real
    return self:import(real)
  end
  uniform.shape = shape_of(real)
  return self:import_uniform(real, uniform)
end

---Reads `get(holder.real, key)` and records it. With `exact`, even a uniform is compiled in.
function Outside:read(holder, get, key, exact)
  holder[get] = holder[get] or {}
  local seen, slot = holder[get], key == nil and get or key
  seen[slot] = seen[slot] or { fetch(self, holder, get, key, exact) }
  return seen[slot][1]
end

---Lets go of the graph, once the cells of the uniforms are known.
function Outside:detach()
  for _, uniform in ipairs(self.uniforms) do
    for i, node in ipairs(uniform.nodes) do
      uniform.nodes[i] = { cell = node.cell }
    end
  end
  self.graph, self.imported = nil, nil
end

local function same(a, b)
  return rawequal(a, b) or a ~= a and b ~= b or type(a) == "userdata" and a == b
end

---Whether every captured value is as it was.
function Outside:is_current()
  for _, guard in ipairs(self.guards) do
    if not same(guard.get(guard.holder, guard.key), guard.value) then return false end
  end
  return true
end

---Fills `found` with the value of each uniform that was read. False if one has changed its shape.
function Outside:find_uniforms(real, found)
  found[0] = real
  for i, uniform in ipairs(self.uniforms) do
    local value = uniform.get(found[uniform.holder], uniform.key)
    if not rawequal(uniform.exact and value or shape_of(value), uniform.shape) then return false end
    found[i] = value
  end
  return true
end

return Outside
