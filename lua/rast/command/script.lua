-- Runs a user's script as the Lua interpreter would.
---@param path string
---@param arguments string[]
---@return any ... what the script returns
return function(path, arguments)
  local chunk, problem = loadfile(path)
  if not chunk then error(problem, 0) end
  _G.arg = { [0] = path, table.unpack(arguments) }
  return chunk(table.unpack(arguments))
end
