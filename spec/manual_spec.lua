-- Every example, and every block of Lua in the manual, runs in a fresh folder.
local Sandbox, lfs, rast = require "spec.support.sandbox", require "lfs", require "rast"

local function files_in(folder, extension)
  local paths = {}
  for name in lfs.dir(folder) do
    if name:sub(-#extension) == extension then paths[#paths + 1] = folder .. "/" .. name end
  end
  table.sort(paths)
  return paths
end

local function text_of(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

local function assert_runs(box, ...)
  local status, _, log = box:run { "env", "SDL_VIDEODRIVER=dummy", Sandbox.LUA, ... }
  assert(status == 0, log)
end

local function count_colors(picture)
  local seen, count, pixels = {}, 0, picture:pixels()
  for at = 1, #pixels, 4 * 17 do
    local color = pixels:sub(at, at + 3)
    if not seen[color] then count = count + 1 end
    seen[color] = true
  end
  return count
end

describe("the example", function()
  for _, path in ipairs(files_in("examples", ".lua")) do
    it(path .. " draws a picture", function()
      local box <close> = Sandbox.new()
      assert_runs(box, lfs.currentdir() .. "/" .. path, "out.png")
      assert.is_true(count_colors(rast.texture.load(box:path "out.png")) > 50)
    end)
  end
end)

-- What a block may need that rast itself does not.
local function can_run(code)
  if code:find "rast%.window" then return package.searchpath("rast.sdl", package.cpath) end
  local is_video = code:find '%.mp4"' or code:find '%.webm"' or code:find '%.gif"'
  return not is_video or Sandbox.has "ffmpeg"
end

describe("the manual", function()
  for _, path in ipairs { "README.md", table.unpack(files_in("docs", ".md")) } do
    local text = text_of(path)
    for start, code in text:gmatch "()```lua\n(.-)```" do
      local line = select(2, text:sub(1, start):gsub("\n", "")) + 1
      local spec = can_run(code) and it or pending
      spec(("runs at %s:%d"):format(path, line), function()
        local box <close> = Sandbox.new()
        assert_runs(box, box:write("block.lua", code))
      end)
    end

    it("links from " .. path .. " to files that exist", function()
      for target in text:gsub("```.-```", ""):gmatch "%]%(([%w_./-]+%.%a+)[)#]" do
        assert(lfs.attributes(path:gsub("[^/]*$", "") .. target), target .. " is missing")
      end
    end)
  end
end)
