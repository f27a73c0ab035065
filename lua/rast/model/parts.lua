-- Makes nodes of an OBJ, STL or PLY file: one for each object, group and material in it.
local core = require "rast.core"
local files = require "rast.model.files"
local load_materials = require "rast.model.materials"

local rast = core.public

local KINDS = { "polygons", "lines", "points" }

local function size_of(mesh, kind)
  if kind == "lines" then return #mesh:get "lines" // 2 end
  return kind == "points" and mesh.vertex_count or mesh.face_count
end

---The faces of one kind that share an object, a group and a material, in order of appearance.
local function list_parts(file, kind)
  local parts, by_key, done = {}, {}, 0
  local current = { object = "", group = "", material = "" }
  local function take_up_to(stop)
    if stop == done then return end
    local key = current.object .. "\n" .. current.group .. "\n" .. current.material
    if not by_key[key] then
      by_key[key] = { object = current.object, group = current.group, material = current.material }
      parts[#parts + 1] = by_key[key]
    end
    local ranges = by_key[key]
    table.insert(ranges, done)
    table.insert(ranges, stop)
    done = stop
  end
  for _, label in ipairs(file.labels) do
    take_up_to(label[kind])
    current[label.kind] = label.name
    if label.kind == "object" then current.group = "" end
  end
  take_up_to(size_of(file[kind], kind))
  return parts
end

local function split(file)
  local all = {}
  for _, kind in ipairs(KINDS) do
    local parts = file[kind] and list_parts(file, kind) or {}
    local meshes = { file[kind] }
    if #parts > 1 then
      meshes = core.split_mesh(file[kind], parts)
      file[kind]:close()
    end
    for i, part in ipairs(parts) do
      part.mesh = meshes[i]
      all[#all + 1] = part
    end
  end
  return all
end

---An outline is a name with a list of entries, each a part or another outline.
local function branch(outline, name)
  if name == "" then return outline end
  outline.branches = outline.branches or {}
  if not outline.branches[name] then
    outline.branches[name] = { name = name }
    outline[#outline + 1] = outline.branches[name]
  end
  return outline.branches[name]
end

---A node with a single part holds its mesh itself.
local function build(outline, materials)
  local part = outline.mesh and outline or #outline == 1 and outline[1].mesh and outline[1]
  if part then
    local name = outline.name or part.material ~= "" and part.material or nil
    return rast.node { name = name, mesh = part.mesh, material = materials[part.material] }
  end
  local node = rast.node { name = outline.name }
  for _, entry in ipairs(outline) do
    node:add(build(entry, materials))
  end
  return node
end

---@param path string
---@param file table what core.read_model gave
---@param side_files rast.SideFiles
---@return rast.Node
return function(path, file, side_files)
  local low, high = (file.polygons or file.lines or file.points):bounds()
  local parts = split(file)
  local materials = load_materials(path, file.labels, parts, side_files, (high - low):length())
  local outline = { name = select(2, files.split(path)) }
  for _, part in ipairs(parts) do
    local group = part.group ~= part.object and part.group or ""
    table.insert(branch(branch(outline, part.object), group), part)
  end
  -- A file of one mesh is one node, so that `model.material = ...` does what it seems to.
  while #parts == 1 and not outline[1].mesh do
    outline = outline[1]
  end
  return build(outline, materials)
end
