-- Loading and saving models, whatever their format.
local core = require "rast.core"
local files = require "rast.model.files"
local tree = require "rast.model.tree"

local rast = core.public

local model = { simplify = require "rast.model.simplify" }

local GLTF = { gltf = true, glb = true }

---The extensions of the files that rast reads and writes.
model.FORMATS = { obj = true, stl = true, ply = true, gltf = true, glb = true }

local function fail(format, ...) error(format:format(...), 0) end

---@param verb "load"|"save"
---@return string format
local function format_of(path, verb)
  if type(path) ~= "string" or path:find "\0" then
    fail("%s: expected a file's path, got %s", verb, type(path))
  end
  local _, _, extension = files.split(path)
  if not model.FORMATS[extension] then
    fail("cannot %s %s: the name must end in .obj, .stl, .ply, .gltf or .glb", verb, path)
  end
  return extension
end

local function check_load_options(options)
  core.check_keys(options, { "size", "up", "root", "max_triangles" }, "load")
  options = options or {}
  local size, most = options.size, options.max_triangles
  if options.up ~= nil then core.check_choice(options.up, { "y", "z" }, "load: 'up'") end
  if size ~= nil and not (math.type(size) and size > 0 and size < math.huge) then
    fail("load: 'size' must be a positive number, got %s", size)
  end
  if most ~= nil and not (math.type(most) and most >= 0 and most == math.floor(most)) then
    fail("load: 'max_triangles' must be a whole number, 0 or more, got %s", most)
  end
  if options.root ~= nil and (type(options.root) ~= "string" or options.root:find "\0") then
    fail("load: 'root' must be a folder's path, got %s", type(options.root))
  end
  return options
end

-- Exactly a quarter turn, where a rotation matrix would be off by rounding.
local Z_UP = rast.mat4 { 1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1 }

---@return rast.Mat4 matrix
---@return number scale
local function placement(root, options)
  local turn = options.up == "z" and Z_UP or rast.mat4()
  local low, high = root:bounds()
  if not options.size or not low then return turn, 1 end
  local a, b = turn:point(low), turn:point(high)
  low, high = a:min(b), a:max(b)
  local longest = math.max((high - low):unpack())
  local scale = longest > 0 and options.size / longest or 1
  local foot = rast.vec3((low.x + high.x) / 2, low.y, (low.z + high.z) / 2)
  return rast.mat4.scale(scale) * rast.mat4.translate(-foot) * turn, scale
end

-- A model that is resized stays lit by its own lamps as it was.
local function rescale_lights(root, scale)
  local nodes = { root }
  for _, node in ipairs(nodes) do
    local children = node.children
    table.move(children, 1, #children, #nodes + 1, nodes)
    if core.type_of(node) == "light" and node.kind ~= "directional" then
      node.intensity, node.range = node.intensity * scale * scale, node.range and node.range * scale
    end
  end
end

-- The root's own transform is left for the caller to assign.
local function place(root, options)
  local matrix, scale = placement(root, options)
  if root.mesh then
    local unplaced <close> = root.mesh
    root.mesh = unplaced:transform(matrix)
    if root.material then root.material.bump_scale = root.material.bump_scale * scale end
  end
  rescale_lights(root, scale)
  local children = root.children
  local holder = children[1] and root:add { matrix = matrix }
  for _, child in ipairs(children) do
    holder:add(child)
  end
end

---@param path string
---@param options? rast.LoadOptions
---@return rast.Node
function model.load(path, options)
  local format = format_of(path, "load")
  options = check_load_options(options)
  local side_files = files.new(path, options.root)
  local root = GLTF[format] and require("rast.gltf").load(path, side_files, options)
    or require "rast.model.parts"(path, core.read_model(path, format), side_files)
  local count = options.max_triangles and tree.count_triangles(root)
  if count and count > options.max_triangles then
    fail("%s: %d triangles are more than 'max_triangles' allows", path, count)
  end
  if options.size or options.up == "z" then place(root, options) end
  return root
end

---@param path string
---@param options? { root?: string }
---@return rast.Mesh
function model.load_mesh(path, options)
  local format = format_of(path, "load")
  core.check_keys(options, { "root" }, "mesh.load")
  if GLTF[format] then return tree.merge(model.load(path, options), path) end
  local file = core.read_model(path, format)
  if file.lines and file.polygons or file.points and (file.polygons or file.lines) then
    tree.warn_of_mixture(path)
  end
  return file.polygons or file.lines or file.points
end

local function wants_text(options, format)
  core.check_keys(options, { "text" }, "save")
  local text = options and options.text
  if text ~= nil and type(text) ~= "boolean" then
    fail("save: 'text' must be true or false, got %s", text)
  end
  if text and GLTF[format] then fail "save: 'text' is for STL and PLY" end
  return text
end

---@param mesh rast.Mesh
---@param path string
---@param options? rast.SaveOptions
---@return rast.Mesh
function model.save_mesh(mesh, path, options)
  local format = format_of(path, "save")
  local text = wants_text(options, format)
  if GLTF[format] then
    require("rast.gltf").save(rast.node { mesh = mesh }, path, format)
  elseif format == "obj" then
    core.write_obj(path, { { mesh } })
  else
    core.write_mesh(path, format, mesh, text)
  end
  return mesh
end

---@param node rast.Node
---@param path string
---@param options? rast.SaveOptions
---@return rast.Node
function model.save(node, path, options)
  tree.check_node(node, "save")
  local format = format_of(path, "save")
  local text = wants_text(options, format)
  if GLTF[format] then
    require("rast.gltf").save(node, path, format)
  elseif format == "obj" then
    require "rast.model.save_obj"(node, path)
  else
    core.write_mesh(path, format, tree.merge(node, path), text)
  end
  return node
end

return model
