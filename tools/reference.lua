-- lua tools/reference.lua OUTPUT META_FILE...
-- Writes the reference page, then fails if rast exports a name that it does not describe.
local annotations = require "tools.annotations"
local core, rast = require "rast.core", require "rast"

local PREFACE = [[
# Reference

Every public name. `make reference` makes this page from `lua/rast/meta/*.lua`, which also give
completion and checking in an editor that runs lua-language-server: add the folder that
`package.searchpath("rast", package.path)` points into to its `workspace.library`.
A `?` marks what may be left out.
]]

-- The classes that describe each C type, where that is not simply the class of its name.
local CLASSES = {
  vector = { "rast.Vec2", "rast.Vec3", "rast.Vec4" },
  movie = {},
}

local page = {}
local function write(format, ...) page[#page + 1] = format:format(...) end
local function cell(text) return (text:gsub("|", "\\|")) end

local function write_table(heading, rows)
  if #rows == 0 then return end
  write("| %s | type | meaning |\n|---|---|---|", heading)
  for _, row in ipairs(rows) do
    write("| `%s` | `%s` | %s |", row.name, cell(row.type), cell(row.about))
  end
  write ""
end

local function write_values(lead, values)
  for _, value in ipairs(values) do
    local name = value.name ~= "" and ("*%s* "):format(value.name) or ""
    write("%s%s`%s`%s", lead, name, value.type, value.about ~= "" and ": " .. value.about or "")
  end
end

local function write_function(entry)
  local name = entry.name:gsub("^rast%.(%u[%w_]*:)", "%1")
  write("### `%s(%s)`\n\n%s\n", name, entry.arguments, entry.about)
  write_values("- ", entry.params)
  write_values("- returns ", entry.returns)
  for _, form in ipairs(entry.overloads) do
    write("- also `%s`", form)
  end
  if #entry.params + #entry.returns + #entry.overloads > 0 then write "" end
end

local function write_type(entry)
  local title = entry.name or entry.class or #entry.aliases == 1 and entry.aliases[1].name
  write("### %s\n", title and ("`%s`"):format(title) or "Aliases")
  if entry.about ~= "" then write("%s\n", entry.about) end
  if entry.parents and entry.parents[1] then
    write("Has all of `%s`.\n", table.concat(entry.parents, "`, `"))
  end
  for _, alias in ipairs(entry.aliases) do
    write("`%s` is `%s`.%s\n", alias.name, alias.type, (" " .. alias.about):gsub("%s+$", ""))
  end
  for _, form in ipairs(entry.overloads) do
    write("Can be called: `%s`.\n", form)
  end
  if entry.operators[1] then write("Operators: `%s`.\n", table.concat(entry.operators, "`, `")) end
  write_table("field", entry.fields)
end

local described, parents = {}, {}

local function note(entry)
  if entry.name and entry.about ~= "" then described[entry.name:gsub(":", ".")] = true end
  if entry.class and entry.parents[1] then parents[entry.class] = entry.parents end
  for _, field in ipairs(entry.fields) do
    if field.about ~= "" then described[entry.class .. "." .. field.name:gsub("%?$", "")] = true end
  end
end

local function has(class, member)
  for _, parent in ipairs(parents[class] or {}) do
    if has(parent, member) then return true end
  end
  return described[class .. "." .. member]
end

local function find_undescribed_in(module, prefix, missing)
  for name, value in pairs(module) do
    if not has(prefix, name) then table.insert(missing, prefix .. "." .. name) end
    if type(value) == "table" then find_undescribed_in(value, prefix .. "." .. name, missing) end
  end
end

-- The names of a C type's fields are the second upvalue of its __index; see csrc/lua/object.c.
local function members_of(metatable)
  local _, fields = debug.getupvalue(metatable.__index, 2)
  local members = { table.unpack(type(fields) == "table" and fields or {}) }
  for name in pairs(metatable.methods) do
    members[#members + 1] = name
  end
  return members
end

local function find_undescribed_members(metatable, missing)
  local classes = CLASSES[metatable.__name]
    or { "rast." .. metatable.__name:gsub("^.", string.upper) }
  local members = members_of(metatable)
  -- A type that can only be closed holds a resource inside a binding, where no script meets it.
  if not classes[1] or (#members == 1 and members[1] == "close") then return end
  for _, member in ipairs(members) do
    local found = false
    for _, class in ipairs(classes) do
      found = found or has(class, member)
    end
    if not found then table.insert(missing, classes[1] .. "." .. member) end
  end
end

local sections = {}
for i = 2, #arg do
  local area = arg[i]:match "([^/]*)%.lua$"
  sections[#sections + 1] = ("[%s](#%s)"):format(area, area)
  write("## %s\n", (area:gsub("^.", string.upper)))
  for _, entry in ipairs(annotations.read(arg[i])) do
    note(entry)
    local write_entry = entry.arguments and write_function or write_type
    write_entry(entry)
  end
end
local file <close> = assert(io.open(arg[1], "w"))
assert(file:write(PREFACE, "\n", table.concat(sections, " · "), "\n\n", table.concat(page, "\n")))

local missing = {}
find_undescribed_in(rast, "rast", missing)
for _, value in pairs(debug.getregistry()) do
  if type(value) == "table" and core.methods[value.__name] then
    find_undescribed_members(value, missing)
  end
end
table.sort(missing)
if #missing > 0 then
  io.stderr:write("lua/rast/meta does not describe: ", table.concat(missing, ", "), "\n")
  os.exit(1, true)
end
