-- rast convert: a model in another format, remeshed, subdivided or simplified on the way.
local models = require "rast.command.models"

-- A mesh that several nodes share stays shared.
local function change_meshes(model, change)
  local changed = {}
  for _, part in ipairs(models.parts(model)) do
    local mesh = part.mesh
    if mesh and mesh.face_count > 0 then
      changed[mesh] = changed[mesh] or change(mesh)
      part.mesh = changed[mesh]
    end
  end
end

return function(options)
  local model = models.load(options.input, options)
  models.check_output(options.output)
  if models.extension(options.output) == "obj" then
    models.check_output(options.output:sub(1, -4) .. "mtl")
  end
  if options.remesh then change_meshes(model, function(mesh) return mesh:remesh {} end) end
  if (options.subdivide or 0) > 0 then
    change_meshes(model, function(mesh) return mesh:subdivide { levels = options.subdivide } end)
  end
  if options.simplify then model:simplify { ratio = options.simplify } end
  model:save(options.output)
end
