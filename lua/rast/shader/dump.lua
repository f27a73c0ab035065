-- Reads what string.dump writes for a Lua 5.4 function.
local unpack, byte = string.unpack, string.byte

local HEADER_BYTES = 32
local ABSOLUTE_LINE = -128
local TAG_FALSE, TAG_TRUE, TAG_INTEGER, TAG_FLOAT, TAG_NIL = 1, 17, 3, 19, 0

---@class rast.shader.Dump
---@field parameters integer
---@field registers integer
---@field words integer[] the instructions
---@field lines integer[] by instruction; empty for stripped code
---@field constants table from 0
---@field constant_count integer
---@field upvalues { in_register: boolean, index: integer, name: string? }[]
---@field functions rast.shader.Dump[]
---@field locals { first: integer, last: integer }[] the instructions over which each is in scope

local Reader = {}
Reader.__index = Reader

function Reader:take(format)
  local value
  value, self.at = unpack(format, self.bytes, self.at)
  return value
end

-- Seven bits a byte, the highest first. The last byte has its top bit set.
function Reader:size()
  local size = 0
  repeat
    local part = byte(self.bytes, self.at)
    size, self.at = size << 7 | part & 127, self.at + 1
  until part >= 128
  return size
end

function Reader:text()
  local size = self:size()
  if size == 0 then return nil end
  self.at = self.at + size - 1
  return self.bytes:sub(self.at - size + 1, self.at - 1)
end

function Reader:list(read, argument)
  local list = {}
  for i = 1, self:size() do
    list[i] = read(self, argument)
  end
  return list
end

function Reader:constant()
  local tag = self:take "B"
  if tag == TAG_NIL then return nil end
  if tag == TAG_FALSE or tag == TAG_TRUE then return tag == TAG_TRUE end
  if tag == TAG_INTEGER then return self:take "j" end
  if tag == TAG_FLOAT then return self:take "n" end
  return self:text()
end

function Reader:upvalue()
  local upvalue = { in_register = self:take "B" == 1 }
  upvalue.index = self:take "Bx"
  return upvalue
end

function Reader:lines(line)
  local lines, absolute = self:list(self.take, "b"), {}
  for _ = 1, self:size() do
    local pc = self:size() + 1
    absolute[pc] = self:size()
  end
  for pc, step in ipairs(lines) do
    line = step == ABSOLUTE_LINE and absolute[pc] or line + step
    lines[pc] = line
  end
  return lines
end

function Reader:local_variable()
  self:text()
  local first = self:size() + 1
  return { first = first, last = self:size() }
end

function Reader:body()
  self:text()
  local first_line = self:size()
  self:size()
  local dump = { constants = {} }
  dump.parameters = self:take "Bx"
  dump.registers = self:take "B"
  dump.words = self:list(self.take, "I4")
  dump.constant_count = self:size()
  for i = 0, dump.constant_count - 1 do
    dump.constants[i] = self:constant()
  end
  dump.upvalues = self:list(self.upvalue)
  dump.functions = self:list(self.body)
  dump.lines = self:lines(first_line)
  dump.locals = self:list(self.local_variable)
  for i = 1, self:size() do
    dump.upvalues[i].name = self:text()
  end
  return dump
end

---@param fn function written in Lua
---@return rast.shader.Dump
return function(fn)
  return setmetatable({ bytes = string.dump(fn), at = HEADER_BYTES + 1 }, Reader):body()
end
