-- Finds the files that a model names, as its author's machine would have, but only under a root.
local core = require "rast.core"

local files = {}

---If set, it is told of each side file that is found.
---@type fun(path: string)?
files.on_found = nil

---@class rast.SideFiles
---@field folder string the model's folder
---@field root string with a slash at its end
---@field listings table<string, table<string, string>> each folder's names, by their lower case
---@field below table<string, table[]> what `subfolders` gave for each folder
local SideFiles = {}
SideFiles.__index = SideFiles

local MAX_NAME, MAX_SUBFOLDERS = 4096, 256
local TEXTURE_FOLDERS = { textures = true, texture = true, tex = true, maps = true, images = true }

---`string.lower` for ASCII alone, whatever the locale.
---@param text string
---@return string
function files.lower(text)
  return (text:gsub("[A-Z]", function(letter) return string.char(letter:byte() + 32) end))
end

---@param path string
---@return string folder
---@return string stem
---@return string extension in lower case, without its dot
function files.split(path)
  local start = path:match "^.*/()" or 1
  local folder, name = start > 1 and path:sub(1, math.max(start - 2, 1)) or ".", path:sub(start)
  local stem, extension = name:match "^(.*)%.([^.]*)$"
  return folder, stem or name, files.lower(extension or "")
end

local function with_slash(folder) return folder:sub(-1) == "/" and folder or folder .. "/" end

---@param model_path string
---@param root? string by default the model's folder
---@return rast.SideFiles
function files.new(model_path, root)
  local given = files.split(model_path)
  local folder = core.real_path(given) or given
  local real_root, is_folder = folder, true
  if root then
    real_root, is_folder = core.real_path(root)
  end
  if not is_folder then error(("load: 'root' must be a folder, got \"%s\""):format(root), 0) end
  local self = { folder = folder, root = with_slash(real_root), listings = {}, below = {} }
  return setmetatable(self, SideFiles)
end

function SideFiles:holds(real_path) return with_slash(real_path):sub(1, #self.root) == self.root end

function SideFiles:listing(folder)
  if not self.listings[folder] then
    local listing = {}
    for _, name in ipairs(self:holds(folder) and core.list_folder(folder) or {}) do
      local key = files.lower(name)
      if name ~= "." and name ~= ".." and name <= (listing[key] or name) then
        listing[key] = name
      end
    end
    self.listings[folder] = listing
  end
  return self.listings[folder]
end

---Follows `steps[first]` and the rest from `folder`, in any letter case.
---@return string? path of a file under the root
---@return boolean? escaped whether the way ended outside the root
function SideFiles:follow(folder, steps, first)
  local at, is_folder = folder, true
  for i = first, #steps do
    local from = at
    at, is_folder = core.real_path(with_slash(from) .. steps[i])
    local respelled = not at and self:listing(from)[files.lower(steps[i])]
    if respelled then
      at, is_folder = core.real_path(with_slash(from) .. respelled)
    end
    if not at then return nil, not self:holds(from) end
  end
  if not self:holds(at) then return nil, true end
  return not is_folder and at or nil, false
end

---The folders in `folder` that are worth searching, in the order of their names.
---@return { path: string, for_textures: boolean? }[]
function SideFiles:subfolders(folder)
  if self.below[folder] then return self.below[folder] end
  local listing, keys, list = self:listing(folder), {}, {}
  for key in pairs(listing) do
    if not key:find(".", 1, true) or key:find "%.fbm$" then keys[#keys + 1] = key end
  end
  table.sort(keys)
  for _, key in ipairs(keys) do
    if TEXTURE_FOLDERS[key] or #keys <= MAX_SUBFOLDERS then
      local path, is_folder = core.real_path(with_slash(folder) .. listing[key])
      list[#list + 1] = is_folder and { path = path, for_textures = TEXTURE_FOLDERS[key] } or nil
    end
  end
  self.below[folder] = list
  return list
end

---A file of that name one level down: in a folder for textures, or else the only one there is.
function SideFiles:search_below(folder, name)
  local key, found = files.lower(name), {}
  for _, subfolder in ipairs(self:subfolders(folder)) do
    local path = self:listing(subfolder.path)[key] and self:follow(subfolder.path, { name }, 1)
    if path and subfolder.for_textures then return path end
    found[#found + 1] = path
  end
  return #found == 1 and found[1] or nil
end

---The path was right on another machine, so ever shorter ends of it are tried here.
function SideFiles:search(folder, steps)
  for first = math.max(#steps - 8, 1), #steps do
    local path = self:follow(folder, steps, first) or self:follow(self.folder, steps, first)
    if path then return path end
  end
  local name = steps[#steps]
  return self:search_below(self.folder, name) or self:search_below(self.root, name)
end

---@param name string as the model spells it
---@param folder? string what a relative name starts from, by default the model's folder
---@return string? path
---@return string? reason if there is no path
function SideFiles:find(name, folder)
  if #name > MAX_NAME or name:find "\0" then return nil, "that is not a file's name" end
  local spelled = name:gsub("\\", "/"):gsub("^[Ff][Ii][Ll][Ee]://", "/")
  if spelled:find "^[A-Za-z][A-Za-z0-9+.-]+://" then
    return nil, "rast opens no URLs, only files under the 'root' option"
  end
  local steps = {}
  for step in spelled:gmatch "[^/]+" do
    steps[#steps + 1] = step
  end
  if #steps == 0 then return nil, "that is not a file's name" end
  folder = folder or self.folder
  local absolute = spelled:find "^/" or spelled:find "^[A-Za-z]:"
  local path, escaped = self:follow(absolute and "/" or folder, steps, 1)
  path = path or self:search(folder, steps)
  if path and files.on_found then files.on_found(path) end
  if path then return path end
  if not escaped then return nil, "no such file" end
  return nil, ("it is outside %s; set the 'root' option to allow it"):format(self.root)
end

---@param name string
---@param folder? string as for `find`
---@return string? bytes
---@return string reason if there are no bytes, and otherwise the file's path
function SideFiles:read(name, folder)
  local path, reason = self:find(name, folder)
  if not path then return nil, reason or "" end
  local bytes, failure = core.read_file(path)
  return bytes, failure or path
end

return files
