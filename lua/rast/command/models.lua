-- Loading the command's models, and keeping what they are made from safe.
local core, rast = require "rast.core", require "rast"
local failure = require "rast.command.failure"
local files, tree = require "rast.model.files", require "rast.model.tree"

local models = {}

local MODEL_FORMATS = require("rast.model").FORMATS
local inputs = {}

---From now on the command refuses to write over this file, under any of its names.
---@param path string
function models.protect(path) inputs[core.file_status(path) or path] = true end

-- A model's materials, textures and buffers are inputs too.
files.on_found = models.protect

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

local function models_in(folder)
  local paths = {}
  for _, name in ipairs(core.list_folder(folder)) do
    local is_model = MODEL_FORMATS[models.extension(name)] and not name:find "^%."
    if is_model then paths[#paths + 1] = folder:gsub("/*$", "/", 1) .. name end
  end
  table.sort(paths)
  return paths
end

---Puts in each folder's place the models that are directly in it.
---@param paths string[]
---@return string[]
function models.expand(paths)
  local expanded = {}
  for _, path in ipairs(paths) do
    local found = models_in(path)
    if #found == 0 then found = { path } end
    table.move(found, 1, #found, #expanded + 1, expanded)
  end
  return expanded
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
