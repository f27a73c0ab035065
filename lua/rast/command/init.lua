-- The rast command: parses the arguments and runs the module that is named after the subcommand.
local failure = require "rast.command.failure"

local USAGE_ERROR, INTERRUPTED = 2, 130

local function run(arguments)
  require("rast.core").keep_freed_memory()
  local parsed, options = require "rast.command.parser"(arguments)
  if not parsed then
    failure.report(options .. "; see rast --help")
    return USAGE_ERROR
  end
  return require("rast.command." .. options.command)(options) == false and 1 or 0
end

---@param arguments string[]
---@return integer status for the process to exit with
return function(arguments)
  local ran, result = pcall(run, arguments)
  if ran then return result end
  failure.report(result)
  return failure.is_interrupt(result) and INTERRUPTED or 1
end
