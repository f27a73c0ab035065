-- Saves a node as an OBJ file, with its materials in an MTL file and their textures as PNG files.
local core = require "rast.core"
local files = require "rast.model.files"
local mtl = require "rast.model.mtl"
local tree = require "rast.model.tree"
local warn = require "rast.warn"

local rast = core.public

local MAPS = {
  { "texture", "map_Kd" },
  { "specular_map", "map_Ks" },
  { "emissive_map", "map_Ke" },
  { "opacity_map", "map_d" },
  { "normal_map", "norm" },
  { "bump_map", "bump" },
  { "metallic_roughness_map", "map_Pr" },
  { "metallic_roughness_map", "map_Pm" },
}

---@class rast.MtlDraft
---@field stem string what the side files' names start with
---@field size number the model's diagonal
---@field lines string[]
---@field names table<rast.Material, string>
---@field taken table<string, boolean>
---@field textures rast.Texture[]
---@field file_names table<rast.Texture, string>

-- Nothing in a name may end its line or continue it.
local function one_line(name)
  local plain = name:gsub("[\0-\31\\]", "_")
  return (plain:gsub("^ ", "_"):gsub(" $", "_"))
end

local function numbers(...)
  local words = { ... }
  for i, number in ipairs(words) do
    words[i] = ("%.7g"):format(number):gsub("[^-+0-9e]+", ".") -- whatever the locale's point is
  end
  return table.concat(words, " ")
end

local function file_name(draft, texture)
  if not draft.file_names[texture] then
    table.insert(draft.textures, texture)
    draft.file_names[texture] = ("%s.texture%d.png"):format(draft.stem, #draft.textures)
  end
  return draft.file_names[texture]
end

local function map_options(draft, material, key, scale)
  local words, transform = {}, material[key .. "_transform"]
  if transform then
    words[1] = "-o " .. numbers(transform:get(1, 3), transform:get(2, 3), 0)
    words[2] = "-s " .. numbers(transform:get(1, 1), transform:get(2, 2), 1)
  end
  local turned = transform and (transform:get(1, 2) ~= 0 or transform:get(2, 1) ~= 0)
  if turned or material[key .. "_uv_set"] == 2 then
    warn("%s.mtl: MTL cannot turn a texture or use second UVs; GLB can", draft.stem)
  end
  if material[key].wrap == "clamp" then words[#words + 1] = "-clamp on" end
  local bump_unit = mtl.BUMP_SHARE * draft.size / scale
  if key == "normal_map" then words[#words + 1] = "-bm " .. numbers(material.normal_scale) end
  if key == "bump_map" and bump_unit > 0 then
    words[#words + 1] = "-bm " .. numbers(material.bump_scale / bump_unit)
  end
  words[#words + 1] = file_name(draft, material[key])
  return table.concat(words, " ")
end

local function describe(draft, material, scale)
  local function add(keyword, text) table.insert(draft.lines, keyword .. " " .. text) end
  local color, emissive = material.color, material.emissive
  if color then add("Kd", numbers(color.rgb:unpack())) end
  add("Ks", numbers(material.specular.rgb:unpack()))
  add("Ns", numbers(material.shininess))
  add("Ke", numbers(emissive.rgb:unpack()))
  add("d", numbers(material.opacity * (color and color.a or 1)))
  add("illum", "2")
  if material.model == "pbr" then
    add("Pr", numbers(material.roughness))
    add("Pm", numbers(material.metallic))
  end
  -- A map beside a factor of zero would be read as meant to show.
  local hidden = {
    map_Ke = emissive.rgb == rast.vec3(0),
    map_Pr = material.model ~= "pbr",
    map_Pm = material.model ~= "pbr" or material.metallic == 0,
  }
  for _, map in ipairs(MAPS) do
    if material[map[1]] and not hidden[map[2]] then
      add(map[2], map_options(draft, material, map[1], scale))
    end
  end
end

local function material_name(draft, material, matrix)
  if draft.names[material] then return draft.names[material] end
  local name = one_line(material.name or "")
  name = name == "" and "material" or name
  while draft.taken[name] do
    name = name .. "." .. #draft.lines
  end
  draft.names[material], draft.taken[name] = name, true
  table.insert(draft.lines, "\nnewmtl " .. name)
  describe(draft, material, math.abs(matrix:determinant()) ^ (1 / 3))
  return name
end

---@param root rast.Node
---@param path string
return function(root, path)
  local folder, stem = files.split(path)
  local draft =
    { stem = one_line(stem), lines = {}, names = {}, taken = {}, textures = {}, file_names = {} }
  local low, high = root:bounds()
  draft.size = low and (high - low):length() or 0
  local placed_nodes, parts, plain = tree.saved_meshes(root, path), {}, nil
  for _, placed in ipairs(placed_nodes) do
    -- A material holds until the next, so once there are any, every part needs one.
    if placed.material then plain = plain or rast.material { name = "default" } end
  end
  for i, placed in ipairs(placed_nodes) do
    local material = placed.material or plain
    local name = material and material_name(draft, material, placed.matrix)
    parts[i] = { tree.placed_mesh(placed), placed.node.name or ("part" .. i), name }
  end
  core.write_obj(path, parts, plain and draft.stem .. ".mtl")
  for _, texture in ipairs(draft.textures) do
    texture:save(folder .. "/" .. draft.file_names[texture])
  end
  if plain then
    core.write_file(
      folder .. "/" .. draft.stem .. ".mtl",
      table.concat(draft.lines, "\n"):sub(2) .. "\n"
    )
  end
end
