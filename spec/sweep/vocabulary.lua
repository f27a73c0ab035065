-- The names in the reference: a list of all options and fields, and a set of all methods.
local annotations, lfs = require "tools.annotations", require "lfs"

local FOLDER = "lua/rast/meta/"

local fields, methods, is_field = {}, {}, {}

local function add_field(name)
  -- A material's maps share their code, so the options of one stand for those of all.
  if not is_field[name] and not name:find "_map_" then table.insert(fields, name) end
  is_field[name] = true
end

local function add_entry(entry)
  local method = (entry.name or ""):match ":(.*)"
  if method then methods[method] = true end
  for _, list in ipairs { entry.fields, entry.params } do
    for _, item in ipairs(list) do
      if list == entry.fields then add_field(item.name:match "[%w_]+") end
      for key in item.type:gmatch "([%w_]+)%?:" do
        add_field(key)
      end
    end
  end
end

for file in lfs.dir(FOLDER) do
  for _, entry in ipairs(file:find "%.lua$" and annotations.read(FOLDER .. file) or {}) do
    add_entry(entry)
  end
end
table.sort(fields)

return { fields = fields, methods = methods }
