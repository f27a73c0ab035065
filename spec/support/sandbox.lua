-- A temporary folder, and programs run inside it.
local lfs = require "lfs"

local Sandbox = {}
Sandbox.__index = Sandbox

Sandbox.LUA = os.getenv "LUA" or "lua5.4"
Sandbox.RAST = lfs.currentdir() .. "/bin/rast"

function Sandbox.quote(word) return "'" .. tostring(word):gsub("'", "'\\''") .. "'" end

---A list of words as one line for the shell.
function Sandbox.line(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = Sandbox.quote(word)
  end
  return table.concat(quoted, " ")
end

---Whether all of these programs are on PATH.
function Sandbox.has(...)
  for _, program in ipairs { ... } do
    if not os.execute("command -v " .. Sandbox.quote(program) .. " >/dev/null") then
      return false
    end
  end
  return true
end

function Sandbox.new()
  local folder = os.tmpname()
  os.remove(folder)
  assert(lfs.mkdir(folder))
  return setmetatable({ folder = folder }, Sandbox)
end

function Sandbox:remove() os.execute("rm -rf " .. Sandbox.quote(self.folder)) end
Sandbox.__close = Sandbox.remove

function Sandbox:path(name) return self.folder .. "/" .. name end

function Sandbox:write(name, bytes)
  local file <close> = assert(io.open(self:path(name), "wb"))
  assert(file:write(bytes))
  return self:path(name)
end

---nil if there is no such file.
function Sandbox:read(name)
  local file <close> = io.open(self:path(name), "rb")
  return file and file:read "a"
end

---The sorted names in it, or in a folder below it; hidden ones too.
function Sandbox:list(below)
  local names = {}
  for name in lfs.dir(self:path(below or ".")) do
    if name ~= "." and name ~= ".." then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

---Runs a shell line, or a list of words, and returns its status, stdout and stderr.
function Sandbox:run(command)
  local log = os.tmpname()
  local line = type(command) == "table" and Sandbox.line(command) or command
  local script = ("cd %s && { %s\n} 2>%s </dev/null"):format(Sandbox.quote(self.folder), line, log)
  local pipe = assert(io.popen(script))
  local output = pipe:read "a"
  local _, how, status = pipe:close()
  local file <close> = assert(io.open(log))
  os.remove(log)
  return how == "signal" and 128 + status or status, output, file:read "a"
end

---The same for the rast command.
function Sandbox:rast(...) return self:run { Sandbox.LUA, Sandbox.RAST, ... } end

return Sandbox
