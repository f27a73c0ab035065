-- What an animation's `output` asks for.
local files = require "rast.model.files"

local output = {}

local SINGLE_FILES = { apng = true, gif = true, mp4 = true, webm = true }
output.PICTURES = { png = true, jpg = true, jpeg = true, bmp = true, tga = true, hdr = true }

---In a numbered name only the last `%d` or `%04d` is special: any other `%` is text.
---@param path any
---@return string format "pictures", or the extension of a single file
---@return fun(index: integer): string path_of the file that a frame goes to
function output.read(path)
  if type(path) ~= "string" then
    error("animate: 'output' must be a file name, got " .. type(path), 3)
  end
  local _, _, extension = files.split(path)
  if SINGLE_FILES[extension] then
    return extension, function() return path end
  end

  local before, number, after = path:match "^(.*)(%%0?%d?d)([^/]*)$"
  if not (before and output.PICTURES[extension]) then
    local forms = "numbered, as in name-%04d.png, or end in .apng, .gif, .mp4 or .webm"
    error(("animate: 'output' must be %s, got \"%s\""):format(forms, path), 3)
  end
  return "pictures", function(index) return before .. number:format(index) .. after end
end

return output
