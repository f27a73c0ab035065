-- Errors as the command shows them: one line, with no position inside rast's own files.
local failure = {}

-- Such as "lua/rast/" or "5.4/rast/". Lua shortens a long path from the left, so this end stays.
local OWN_FOLDER = debug.getinfo(1, "S").source:match "([^/@]*/?rast/)command/failure%.lua$"

---@param problem any what was raised
---@return string
function failure.describe(problem)
  local message = tostring(problem)
  local file, rest = message:match "^(.-%.lua):%d+: (.*)$"
  if file and file:find(OWN_FOLDER, 1, true) then return failure.describe(rest) end
  return (message:gsub("%s*[\r\n]%s*", " "))
end

---@param problem any
function failure.report(problem) io.stderr:write("rast: ", failure.describe(problem), "\n") end

---Whether it is how Lua, or rast's core, ends the work at Ctrl-C.
---@param problem any
---@return boolean
function failure.is_interrupt(problem)
  return type(problem) == "string" and (" " .. problem):find " interrupted!?$" ~= nil
end

---Calls `work(path)` for each path, reporting failures and going on.
---@param paths string[]
---@param work fun(path: string)
---@return boolean all_done
function failure.each(paths, work)
  local all_done = true
  for _, path in ipairs(paths) do
    local done, problem = pcall(work, path)
    if not done then
      if failure.is_interrupt(problem) then error(problem, 0) end
      local message = failure.describe(problem)
      failure.report(message:find(path, 1, true) and message or path .. ": " .. message)
      all_done = false
    end
  end
  return all_done
end

return failure
