-- Turns Lua's 83 opcodes into the few steps of steps.lua.
--
-- An operand of a step is a register, from 0, or a key of `constants`, below 0. Both kinds of `for`
-- become loops that test at the top.
local flow = require "rast.shader.flow"
local read_dump = require "rast.shader.dump"

---@class rast.shader.Prototype
---@field steps table[] by the position of the instruction
---@field constants table
---@field labels table<integer, true> where control flow can join
---@field loop_at table<integer, rast.shader.Loop> the innermost loop around a step
---@field dump rast.shader.Dump
---@field file string

local OPCODES = {}
for name in
  ([[MOVE LOADI LOADF LOADK LOADKX LOADFALSE LFALSESKIP LOADTRUE LOADNIL GETUPVAL SETUPVAL GETTABUP
  GETTABLE GETI GETFIELD SETTABUP SETTABLE SETI SETFIELD NEWTABLE SELF ADDI ADDK SUBK MULK MODK POWK
  DIVK IDIVK BANDK BORK BXORK SHRI SHLI ADD SUB MUL MOD POW DIV IDIV BAND BOR BXOR SHL SHR MMBIN
  MMBINI MMBINK UNM BNOT NOT LEN CONCAT CLOSE TBC JMP EQ LT LE EQK EQI LTI LEI GTI GEI TEST TESTSET
  CALL TAILCALL RETURN RETURN0 RETURN1 FORLOOP FORPREP TFORPREP TFORCALL TFORLOOP SETLIST CLOSURE
  VARARG VARARGPREP EXTRAARG]]):gmatch "%w+"
do
  OPCODES[#OPCODES + 1] = name
end

local FIRST_EVENT = 6
local EVENTS =
  { "add", "sub", "mul", "mod", "pow", "div", "idiv", "band", "bor", "bxor", "shl", "shr" }

-- The instruction being decoded. Its fields are a, b, c, k and bx, as in Lua's lopcodes.h.
local Decoder = {}
Decoder.__index = Decoder

function Decoder:literal(value)
  self.literal_count = self.literal_count + 1
  self.constants[-self.literal_count] = value
  return -self.literal_count
end

function Decoder:constant(index) return self:literal(self.dump.constants[index]) end
function Decoder:c_or_constant() return self.k and self:constant(self.c) or self.c end
function Decoder:signed_b() return self:literal(self.b - 127) end
function Decoder:extra() return self.dump.words[self.pc + 1] >> 7 end
function Decoder:jump_target(pc) return pc + 1 + (self.dump.words[pc] >> 7) - 0xFFFFFF end

local function load(d, value) return { op = "move", to = d.a, from = d:literal(value) } end
local function get(d, key) return { op = "get", to = d.a, object = d.b, key = key } end
local function set(d, key)
  local from = d:c_or_constant()
  return { op = "set", object = d.a, key = key, from = from }
end
local function unary(d, event) return { op = "unary", to = d.a, from = d.b, event = event } end

-- Each arithmetic instruction is followed by one that spells out the operation for a metamethod.
local function binary(d, other)
  local left, right = d.a, other
  if d.k then
    left, right = right, left
  end
  local to = d.dump.words[d.pc - 1] >> 7 & 255
  return {
    op = "binary",
    to = to,
    left = left,
    right = right,
    event = EVENTS[d.c - FIRST_EVENT + 1],
  }
end

-- A test is followed by the jump that it takes when its outcome is `k`.
local function branch(d, step)
  step.wanted, step.target, step.next = d.k, d:jump_target(d.pc + 1), d.pc + 2
  return step
end

local function compare(d, event, left, right)
  return branch(d, { op = "compare", event = event, left = left, right = right })
end

-- A count of -1 stands for all up to the top of the stack.
local function call(d, results)
  local count = d.b - 1
  return { op = "call", at = d.a, count = count, results = results }
end
local function leave(d, count) return { op = "return", at = d.a, count = count } end

local function numeric_for(d) return { op = "count", at = d.a, target = d.pc + d.bx + 2 } end
local function generic_for(d)
  local call_at = d.pc + d.bx + 1
  return { op = "iterate", at = d.a, results = d.dump.words[call_at] >> 24, target = call_at + 2 }
end

-- stylua: ignore
local DECODE = {
  MOVE = function(d) return { op = "move", to = d.a, from = d.b } end,
  LOADI = function(d) return load(d, d.bx - 0xFFFF) end,
  LOADF = function(d) return load(d, d.bx - 0xFFFF + 0.0) end,
  LOADK = function(d) return load(d, d.dump.constants[d.bx]) end,
  LOADKX = function(d) return load(d, d.dump.constants[d:extra()]) end,
  LOADFALSE = function(d) return load(d, false) end,
  LFALSESKIP = function(d)
    return { op = "move", to = d.a, from = d:literal(false), next = d.pc + 2 }
  end,
  LOADTRUE = function(d) return load(d, true) end,
  LOADNIL = function(d) return { op = "clear", at = d.a, count = d.b + 1 } end,
  GETUPVAL = function(d) return { op = "get_upvalue", to = d.a, upvalue = d.b + 1 } end,
  SETUPVAL = function(d) return { op = "set_upvalue", from = d.a, upvalue = d.b + 1 } end,
  GETTABUP = function(d)
    return { op = "get", to = d.a, upvalue = d.b + 1, key = d:constant(d.c) }
  end,
  GETTABLE = function(d) return get(d, d.c) end,
  GETI = function(d) return get(d, d:literal(d.c)) end,
  GETFIELD = function(d) return get(d, d:constant(d.c)) end,
  SETTABUP = function(d)
    return { op = "set", upvalue = d.a + 1, key = d:constant(d.b), from = d:c_or_constant() }
  end,
  SETTABLE = function(d) return set(d, d.b) end,
  SETI = function(d) return set(d, d:literal(d.b)) end,
  SETFIELD = function(d) return set(d, d:constant(d.b)) end,
  NEWTABLE = function(d) return { op = "table", to = d.a } end,
  SELF = function(d) return { op = "method", to = d.a, object = d.b, key = d:c_or_constant() } end,
  MMBIN = function(d) return binary(d, d.b) end,
  MMBINI = function(d) return binary(d, d:signed_b()) end,
  MMBINK = function(d) return binary(d, d:constant(d.b)) end,
  UNM = function(d) return unary(d, "unm") end,
  BNOT = function(d) return unary(d, "bnot") end,
  NOT = function(d) return unary(d, "not") end,
  LEN = function(d) return unary(d, "len") end,
  CONCAT = function(d) return { op = "concat", at = d.a, count = d.b } end,
  CLOSE = function(d) return { op = "close", at = d.a } end,
  TBC = function() return { op = "to_be_closed" } end,
  JMP = function(d) return { op = "skip", next = d:jump_target(d.pc) } end,
  EQ = function(d) return compare(d, "eq", d.a, d.b) end,
  LT = function(d) return compare(d, "lt", d.a, d.b) end,
  LE = function(d) return compare(d, "le", d.a, d.b) end,
  EQK = function(d) return compare(d, "eq", d.a, d:constant(d.b)) end,
  EQI = function(d) return compare(d, "eq", d.a, d:signed_b()) end,
  LTI = function(d) return compare(d, "lt", d.a, d:signed_b()) end,
  LEI = function(d) return compare(d, "le", d.a, d:signed_b()) end,
  GTI = function(d) return compare(d, "lt", d:signed_b(), d.a) end,
  GEI = function(d) return compare(d, "le", d:signed_b(), d.a) end,
  TEST = function(d) return branch(d, { op = "test", from = d.a }) end,
  TESTSET = function(d) return branch(d, { op = "test", from = d.b, to = d.a }) end,
  CALL = function(d) return call(d, d.c - 1) end,
  TAILCALL = function(d) return call(d, -1) end, -- a RETURN follows
  RETURN = function(d) return leave(d, d.b - 1) end,
  RETURN0 = function(d) return leave(d, 0) end,
  RETURN1 = function(d) return leave(d, 1) end,
  FORPREP = numeric_for,
  FORLOOP = function(d) return { op = "advance", at = d.a, next = d.pc - d.bx } end,
  TFORPREP = generic_for,
  TFORCALL = function(d)
    return { op = "skip", next = d.pc + 1 - (d.dump.words[d.pc + 1] >> 15) }
  end,
  SETLIST = function(d)
    return { op = "list", at = d.a, count = d.b - 1, before = d.c + (d.k and d:extra() * 256 or 0) }
  end,
  CLOSURE = function(d) return { op = "closure", to = d.a, index = d.bx + 1 } end,
  VARARG = function(d) return { op = "varargs", at = d.a, results = d.c - 1 } end,
}

local function decode_steps(dump, constants)
  local d = setmetatable({ dump = dump, constants = constants, literal_count = 0 }, Decoder)
  local steps = {}
  for pc, word in ipairs(dump.words) do
    local decode = DECODE[OPCODES[(word & 127) + 1]]
    d.pc, d.a, d.b, d.c = pc, word >> 7 & 255, word >> 16 & 255, word >> 24
    d.k, d.bx = word & 0x8000 ~= 0, word >> 15
    local step = decode and decode(d) or { op = "skip" }
    step.next = step.next or pc + 1
    steps[pc] = step
  end
  return steps
end

local bytecode = {}

local function decode(dump, file)
  local prototype = { dump = dump, file = file, constants = {}, labels = {}, loop_at = {} }
  prototype.steps = decode_steps(dump, prototype.constants)
  flow.map(prototype)
  return prototype
end

local decoded = setmetatable({}, { __mode = "k" })

---@param fn function written in Lua
---@return rast.shader.Prototype
function bytecode.of_function(fn)
  decoded[fn] = decoded[fn] or decode(read_dump(fn), debug.getinfo(fn, "S").short_src)
  return decoded[fn]
end

---A function that is defined inside another.
---@param outer rast.shader.Prototype
---@param index integer
---@return rast.shader.Prototype
function bytecode.nested(outer, index)
  local dump = outer.dump.functions[index]
  outer[dump] = outer[dump] or decode(dump, outer.file)
  return outer[dump]
end

return bytecode
