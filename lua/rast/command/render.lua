-- rast render: a picture of each model.
local Studio, failure = require "rast.command.studio", require "rast.command.failure"
local core, models, rast = require "rast.core", require "rast.command.models", require "rast"

local PICTURES = require("rast.animate.output").PICTURES

-- Names each model's picture after it, but never as another model's, or as any model's texture.
local function namer_in(folder, options)
  local taken, unread = {}, #options.models > 1 and options.models or {}
  return function(model)
    local stem, copy = folder .. models.name(model), 1
    local path = stem .. ".png"
    if core.file_status(path) then
      for _, other in ipairs(unread) do
        models.protect_side_files(other, options, folder .. ".")
      end
      unread = {}
    end
    while taken[path] or models.is_input(path) do
      copy = copy + 1
      path = ("%s-%d.png"):format(stem, copy)
    end
    taken[path] = true
    return path
  end
end

local function namer_for(options)
  local output, count = options.output, #options.models
  if not output then return namer_in("", options) end
  local is_folder = models.extension(output) == "" or select(3, core.file_status(output))
  if not is_folder and count == 1 then
    return function() return output end
  end
  if not is_folder and PICTURES[models.extension(output)] then
    error(("%d models need a folder after -o, not the picture %s"):format(count, output), 0)
  end
  core.make_folder(output)
  return namer_in(output:gsub("/*$", "/", 1), options)
end

return function(options)
  local frame <close> = rast.framebuffer(table.unpack(options.size))
  options.models = models.expand(options.models)
  local output_for = namer_for(options)
  for _, path in ipairs(options.models) do
    models.protect(path)
  end
  return failure.each(options.models, function(path)
    local studio, output = Studio.new(path, options), output_for(path)
    models.check_output(output)
    frame:render(studio.scene, studio.orbit:camera()):save(output)
    print(output)
  end)
end
