-- Loading the command's models, and keeping what they are made from safe.
local core, rast = require "rast.core", require "rast"
local failure = require "rast.command.failure"
local files, tree = require "rast.model.files", require "rast.model.tree"

local models = {}

local inputs = {}

---From now on the command refuses to write over this file, under any of its names.
---@param path string
function models.protect(path) inputs[core.file_status(path) or path] = true end

-- A model's materials, textures and buffers are inputs too.
local SideFiles = getmetatable(files.new ".")
local find = SideFiles.find
function SideFiles.find(...)
  local path, reason = find(...)
  if path then models.protect(path) end
  return path, reason
end

---@param path string
---@return boolean
function models.is_input(path) return inputs[core.file_status(path)] == true end

---@param path string
function models.check_output(path)
  if models.is_input(path) then
    error(("%s is an input, so it is not overwritten; name another output"):format(path), 0)
  end
end

---@param path string
---@param options table the command's
---@param size? number
---@return rast.Node
function models.load(path, options, size)
  models.protect(path)
  return rast.load(path, { size = size, up = options.up, root = options.root })
end

---Protects the files that a model names in `folder` before its turn comes, by loading it silently.
---@param path string
---@param options table the command's
---@param folder string
function models.protect_side_files(path, options, folder)
  local warn = rast.on_warning
  rast.on_warning = nil
  local _, problem = pcall(function()
    local reaches = files.new(path, options.root):holds(core.real_path(folder))
    if reaches and models.extension(path) ~= "stl" then models.load(path, options) end
  end)
  rast.on_warning = warn
  if failure.is_interrupt(problem) then error(problem, 0) end
end

---The nodes that have a mesh.
---@param root rast.Node
---@return rast.Node[]
function models.parts(root)
  local parts = {}
  for i, placed in ipairs(tree.meshes(root, true)) do
    parts[i] = placed.node
  end
  return parts
end

---A file's name without its folder and extension.
---@param path string
---@return string
function models.name(path) return (select(2, files.split(path))) end

---@param path string
---@return string
function models.extension(path) return (select(3, files.split(path))) end

return models
