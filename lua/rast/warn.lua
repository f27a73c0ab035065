local rast = require("rast.core").public

---Hands a formatted message to `rast.on_warning`, unless that has been set to nil.
---@param format string
---@param ... any
return function(format, ...)
  if rast.on_warning then rast.on_warning(format:format(...)) end
end
