-- Reads the LuaLS annotations of lua/rast/meta, as far as the reference needs them.
local annotations = {}

local CLOSERS =
  { ["("] = "%b()", ["{"] = "%b{}", ["["] = "%b[]", ["<"] = "%b<>", ['"'] = '"[^"]*"' }

-- A type ends at the first space that is outside brackets and does not follow a colon or a bar.
local function split_type(text)
  local at = 1
  while at <= #text do
    local group = CLOSERS[text:sub(at, at)]
    local after = group and text:match("^" .. group .. "()", at) or text:match("^[:|,] ()", at)
    after = after or text:match("^ | ()", at)
    if not after and text:sub(at, at) == " " then break end
    at = after or at + 1
  end
  return text:sub(1, at - 1), text:sub(at + 1)
end

local function named(text)
  local name, rest = text:match "^(%S+) (.*)$"
  local kind, about = split_type(rest)
  return { name = name, type = kind, about = about }
end

local tags = {}

function tags.class(entry, text)
  local name, parents = text:match "^([%w_.]+):? ?(.*)$"
  entry.class, entry.parents = name, {}
  for parent in parents:gmatch "[%w_.]+" do
    table.insert(entry.parents, parent)
  end
end

function tags.alias(entry, text) table.insert(entry.aliases, named(text .. " ")) end
function tags.field(entry, text)
  if not text:find "^%[" then table.insert(entry.fields, named(text)) end
end

function tags.param(entry, text) table.insert(entry.params, named(text)) end
function tags.overload(entry, text) table.insert(entry.overloads, text) end
function tags.operator(entry, text) table.insert(entry.operators, text:match "^%a+") end

tags["return"] = function(entry, text)
  local kind, rest = split_type(text)
  local name, about = rest:match "^([^%s#]*)[%s#]*(.*)$"
  table.insert(entry.returns, { name = name, type = kind, about = about })
end

local function read_code(entry, line, classes)
  local variable = line:match "^local ([%w_]+) = {}"
  if variable then classes[variable] = entry.class end
  local owner, separator, member = line:match "^function ([%w_.]+)([.:])([%w_]+)%("
  if owner then
    entry.name = (classes[owner] or owner) .. separator .. member
    entry.arguments = line:match "%((.-)%)"
  else
    entry.name = line:match "^([%w_.]+) = "
  end
end

---One entry for each paragraph of the file that describes something.
function annotations.read(path)
  local file <close> = assert(io.open(path))
  local entries, classes = {}, {}
  for paragraph in (file:read "a" .. "\n"):gmatch "(.-)\n\n" do
    local entry =
      { aliases = {}, fields = {}, params = {}, returns = {}, overloads = {}, operators = {} }
    local about = {}
    for line in paragraph:gmatch "[^\n]+" do
      local tag, text = line:match "^%-%-%-@(%a+) ?(.*)$"
      if tag then
        if tags[tag] then tags[tag](entry, text) end
      elseif line:find "^%-%-%-" then
        about[#about + 1] = line:sub(4)
      elseif not line:find "^%-%-" then
        read_code(entry, line, classes)
      end
    end
    entry.about = table.concat(about, "\n")
    -- A file names a class of another's again in order to add methods to it.
    local is_repeat = entry.class and entry.about == "" and #entry.fields + #entry.parents == 0
    if (entry.name or entry.class or entry.aliases[1]) and not is_repeat then
      entries[#entries + 1] = entry
    end
  end
  return entries
end

return annotations
