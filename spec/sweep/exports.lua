-- Everything that a script can call, by name: "mesh.box", "mesh:save", "vector:__add".
local rast, samples = require "rast", require "spec.sweep.samples"
local vocabulary = require "spec.sweep.vocabulary"

local exports = {}

local function add_members(prefix, members)
  for name, value in pairs(members) do
    local metatable = type(value) == "table" and getmetatable(value) or {}
    if type(value) == "function" or metatable.__call then exports[prefix .. name] = value end
    if type(value) == "table" then add_members(prefix .. name .. ".", value) end
  end
end

add_members("", rast)
exports.on_warning = nil

-- Fields have a sweep of their own, and the other two are `close`.
local NOT_OPERATORS = { __index = true, __newindex = true, __gc = true, __close = true }
local node = rast.node()

for _, kind in ipairs(samples.KINDS) do
  local object = samples[kind]()
  local metatable = getmetatable(object)
  for name, value in pairs(metatable) do
    if type(value) == "function" and not NOT_OPERATORS[name] then
      exports[kind .. ":" .. name] = value
    end
  end
  for _, names in ipairs { metatable.methods or {}, vocabulary.methods } do
    for name in pairs(names) do
      local _, method = pcall(function() return object[name] end)
      local inherited = kind ~= "node" and method == node[name]
      if type(method) == "function" and not inherited then exports[kind .. ":" .. name] = method end
    end
  end
end

return exports
