-- Makes materials of MTL records, reading each as its exporter meant it.
local core = require "rast.core"
local files = require "rast.model.files"
local mtl = require "rast.model.mtl"
local warn = require "rast.warn"

local rast = core.public

local COLOR_MAPS = { texture = true, specular_map = true, emissive_map = true }
local MAPS = {
  "texture",
  "specular_map",
  "emissive_map",
  "opacity_map",
  "bump_map",
  "normal_map",
  "height_map",
  "roughness_map",
  "metallic_map",
}

---@class rast.MtlShelf
---@field path string the model's
---@field files rast.SideFiles
---@field records table<string, rast.MtlRecord> by name, and by lower-case name
---@field opened table<string, boolean>
---@field missing? boolean whether some library was not found

---@param shelf rast.MtlShelf
---@return boolean found
---@return string? reason
local function open_library(shelf, name)
  local path, reason = shelf.files:find(mtl.unquote(name))
  if not path or shelf.opened[path] then return path ~= nil, reason end
  local bytes, failure = core.read_file(path)
  if not bytes then return false, failure end
  shelf.opened[path] = true
  for _, record in ipairs(mtl.parse(path, bytes)) do
    local lower = files.lower(record.name)
    record.folder = files.split(path)
    shelf.records[record.name], shelf.records[lower] = record, shelf.records[lower] or record
  end
  return true
end

-- One statement may name one file with spaces in its name, or several files.
local function open_libraries(shelf, statement)
  local names = statement:gsub('(%.[Mm][Tt][Ll]"?)[ \t]+', "%1\n")
  local _, stem = files.split(shelf.path)
  for name in names:gmatch "[^\n]+" do
    if name:find "^#" then break end
    local found, reason = open_library(shelf, name)
    if not found then
      -- A model and its library are often renamed together, leaving the old name inside.
      shelf.missing = true
      local instead = open_library(shelf, stem .. ".mtl") and "; using " .. stem .. ".mtl" or ""
      warn('%s: cannot read the materials "%s": %s%s', shelf.path, name, reason, instead)
    end
  end
end

---The records that the parts use, in order, and the same by the parts' names for them.
local function find_records(shelf, parts)
  local used, by_name = {}, {}
  for _, part in ipairs(parts) do
    local name = part.material
    if by_name[name] == nil then
      local bare = name:match "^(.*[^ \t])[ \t]+#" or name
      local record = shelf.records[name] or shelf.records[files.lower(name)] or shelf.records[bare]
      by_name[name], used[#used + 1] = record or false, record
      if not record and name ~= "" and next(shelf.opened) and not shelf.missing then
        warn('%s: no library defines the material "%s"', shelf.path, name)
      end
    end
  end
  return used, by_name
end

---The request that decodes a map's picture, which all maps that use it alike share.
local function request_picture(shelf, requests, map, folder, is_color)
  local wrap = (map.options.clamp or {})[1] == "on" and "clamp" or "repeat"
  local path, reason = shelf.files:find(map.file, folder)
  local key = path and table.concat({ path, wrap, tostring(is_color) }, "\n") or map.file
  if requests[key] == nil then
    local bytes
    if path then
      bytes, reason = core.read_file(path)
    end
    if not bytes then warn('%s: cannot read the texture "%s": %s', shelf.path, map.file, reason) end
    local options = { wrap = wrap }
    if not is_color then options.srgb = false end
    requests[key] = bytes and { name = path, bytes = bytes, options = options } or false
    requests[#requests + 1] = requests[key] or nil
  end
  return requests[key]
end

local function decode_pictures(shelf, records)
  local requests = {}
  for _, record in ipairs(records) do
    if record.opacity_map and record.texture and record.opacity_map.file == record.texture.file then
      record.opacity_map = nil -- the texture's own alpha already counts
    end
    for _, name in ipairs(MAPS) do
      local map = record[name]
      if map then
        map.request = request_picture(shelf, requests, map, record.folder, COLOR_MAPS[name])
      end
    end
  end
  for i, result in ipairs(core.decode_textures(requests)) do
    if type(result) == "string" then
      warn("%s: %s", shelf.path, result)
    else
      requests[i].texture = result
    end
  end
end

local function picture_of(map) return map and map.request and map.request.texture end

local function set_map(material, name, map, texture)
  material[name] = texture or picture_of(map)
  local offset, scale = map.options.o or {}, map.options.s or {}
  if offset[1] or scale[1] then
    material[name .. "_transform"] = rast.mat3.translate { offset[1] or 0, offset[2] or 0 }
      * rast.mat3.scale { scale[1] or 1, scale[2] or 1 }
  end
end

-- Exporters write normal maps under `bump` too. Those are blue where a height map is grey.
local function holds_normals(texture)
  local sum, steps = rast.vec4(0), 8
  for i = 0, steps * steps - 1 do
    local x, y = (i % steps + 0.5) / steps, (i // steps + 0.5) / steps
    sum = sum + texture:get(math.floor(x * texture.width), math.floor(y * texture.height))
  end
  local mean = sum / (steps * steps)
  return mean.z > 1.4 * math.max(mean.x, mean.y) and math.abs(mean.x - mean.y) < 0.2
end

local function set_relief(material, record, size)
  for _, name in ipairs { "height_map", "bump_map", "normal_map" } do
    local map = record[name]
    if picture_of(map) then
      local strength = (map.options.bm or {})[1] or 1
      if name == "normal_map" or holds_normals(picture_of(map)) then
        set_map(material, "normal_map", map)
        material.normal_scale = strength
      else
        set_map(material, "bump_map", map)
        material.bump_scale = strength * mtl.BUMP_SHARE * size
      end
    end
  end
end

local function share(numbers) return numbers and math.max(0, math.min(numbers[1], 1)) end

local function color_of(numbers)
  if not numbers then return nil end
  return rast.vec3(numbers[1], numbers[2] or numbers[1], numbers[3] or numbers[1]):max(rast.vec3(0))
end

-- A black colour beside a map would hide the map, which no author means.
local function set_color(material, key, numbers, map_name, map)
  local color = color_of(numbers)
  if map and (not color or color == rast.vec3(0)) then color = picture_of(map) and rast.vec3(1) end
  if color then material[key] = color end
  if picture_of(map) then set_map(material, map_name, map) end
end

local function pack_metallic_roughness(metallic, roughness)
  local sized = roughness or metallic
  return rast.texture {
    width = sized.width,
    height = sized.height,
    wrap = sized.wrap,
    fill = function(u, v)
      local uv = rast.vec2(u, v)
      return rast.vec3(1, roughness and roughness:sample(uv).g or 1, metallic:sample(uv).b)
    end,
  }
end

local function set_pbr(material, record)
  local metallic, roughness = picture_of(record.metallic_map), picture_of(record.roughness_map)
  material.model = "pbr"
  material.metallic = share(record.pm) or 0
  material.roughness = share(record.pr) or roughness and 1 or material.roughness
  if metallic and material.metallic == 0 then material.metallic = 1 end
  if not metallic and not roughness then return end
  local packed = metallic and metallic ~= roughness and pack_metallic_roughness(metallic, roughness)
  set_map(
    material,
    "metallic_roughness_map",
    roughness and record.roughness_map or record.metallic_map,
    packed
  )
end

-- `Tr` is 1 - d, but MeshLab and others write `Tr 1` for an opaque surface.
local function opacity_of(record)
  local transparency = share(record.tr)
  return share(record.d) or transparency and transparency < 1 and 1 - transparency or 1
end

local function make_material(record, size)
  local material = rast.material { name = record.name, opacity = opacity_of(record) }
  set_color(material, "color", record.kd, "texture", record.texture)
  set_color(material, "emissive", record.ke, "emissive_map", record.emissive_map)
  set_color(material, "specular", record.ks, "specular_map", record.specular_map)
  -- An exponent of 0 would spread the highlight over everything; it means that there is none.
  local matte = record.ns and record.ns[1] < 1 or record.illum and record.illum[1] < 2
  if matte then material.specular = 0 end
  if record.ns and not matte then material.shininess = math.min(record.ns[1], 1e4) end
  if picture_of(record.opacity_map) then set_map(material, "opacity_map", record.opacity_map) end
  if record.pr or record.pm or record.roughness_map or record.metallic_map then
    set_pbr(material, record)
  end
  set_relief(material, record, size)
  return material
end

---@param path string the model's
---@param labels table[] as core.read_model gives them
---@param parts { material: string }[]
---@param side_files rast.SideFiles
---@param size number the model's diagonal
---@return table<string, rast.Material> materials by the names that the parts use
return function(path, labels, parts, side_files, size)
  local shelf, seen = { path = path, files = side_files, records = {}, opened = {} }, {}
  for _, label in ipairs(labels) do
    if label.kind == "library" and not seen[label.name] then
      seen[label.name] = true
      open_libraries(shelf, label.name)
    elseif label.kind == "texture" then
      local record = { texture = { file = mtl.unquote(label.name), options = {} } }
      shelf.records[label.name], shelf.records[""] = record, shelf.records[""] or record
    end
  end
  local used, by_name = find_records(shelf, parts)
  decode_pictures(shelf, used)
  local materials = {}
  for name, record in pairs(by_name) do
    materials[name] = record and make_material(record, size) or nil
  end
  return materials
end
