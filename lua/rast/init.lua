-- The module: the C core's table, with the parts that are written in Lua added to it.
local core = require "rast.core"

---@class rast
local rast = core.public

rast.version = "0.1.0"

---Receives each problem that rast can work around. Assign a function of your own to redirect them.
---@param message string
function rast.on_warning(message) io.stderr:write("rast: ", message, "\n") end

---A function whose module loads at its first call, which keeps `require "rast"` quick.
---@param module string
---@param name? string its key in the module, unless the module is the function itself
---@return function
local function lazy(module, name)
  return function(...)
    local loaded = require(module)
    return (name and loaded[name] or loaded)(...)
  end
end

local node, frame = core.methods.node, core.methods.frame

rast.shader = lazy("rast.shader", "new")
frame.apply = lazy("rast.shader", "apply")
rast.implicit = lazy("rast.sdf", "implicit")
rast.sdf = setmetatable({}, { __call = lazy("rast.sdf", "new") })
for _, name in ipairs { "sphere", "box", "cylinder", "torus", "menger", "mandelbulb" } do
  rast.sdf[name] = lazy("rast.sdf", name)
end
rast.load = lazy("rast.model", "load")
node.save = lazy("rast.model", "save")
node.simplify = lazy("rast.model", "simplify")
node.pose = lazy "rast.pose"
rast.animate = lazy "rast.animate"
rast.keyframes = lazy "rast.keyframes"
rast.window = lazy "rast.window"

return rast
