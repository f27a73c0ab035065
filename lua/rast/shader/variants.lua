-- The compiled forms of one function. Materials that share a shader may give it uniforms of
-- different shapes, and each shape needs its own.

local MAX_VARIANTS = 16

---@class rast.shader.Variants
---@field fn function
---@field binding rast.shader.Binding? the one that frame:apply used last
---@field compile function
local Variants = {}
Variants.__index = Variants

---@param compile fun(fn: function, uniforms: table, setting: any): rast.shader.Compiled
function Variants.new(compile, fn) return setmetatable({ compile = compile, fn = fn }, Variants) end

function Variants:find(uniforms, setting)
  for i = #self, 1, -1 do
    local compiled = self[i]
    if not compiled.outside:is_current() then
      table.remove(self, i)
    elseif compiled.setting == setting and compiled.outside:find_uniforms(uniforms, {}) then
      return compiled
    end
  end
  local compiled = self.compile(self.fn, uniforms, setting)
  compiled.setting = setting
  if #self == MAX_VARIANTS then table.remove(self, 1) end
  table.insert(self, compiled)
  return compiled
end

---Returns `binding` updated with `uniforms` if it still fits, or else a new one.
---@param binding rast.shader.Binding?
---@param setting any whatever else the compiled form depends on
---@return rast.shader.Binding
function Variants:refresh(binding, uniforms, setting)
  if binding and binding.compiled.setting == setting and binding:update(uniforms) then
    return binding
  end
  binding = self:find(uniforms, setting):bind()
  if not binding:update(uniforms) then
    error("shader: a value that it reads is different each time: pass a copy as a uniform", 0)
  end
  return binding
end

return Variants
