-- lua tools/gallery.lua EXAMPLE...
-- Renders each example, and writes docs/gallery.md with a small copy of each picture.
local core, rast = require "rast.core", require "rast"

local WIDTH, COLUMNS = 480, 2
local PREFACE = [[
# Gallery

Every script in `examples/`. None needs a model or a picture. `make gallery` makes this page,
and leaves the full-size pictures in `build/gallery/`.

| | |
|---|---|
]]

-- The comment that opens the file.
local function caption(path)
  local words = {}
  for line in io.lines(path) do
    words[#words + 1] = line:match "^%-%- (.*)"
    if not line:find "^%-%- " then break end
  end
  return (table.concat(words, " "):gsub("|", "\\|"))
end

core.make_folder "docs/gallery"
core.make_folder "build/gallery"
local cells = {}
for i, path in ipairs(arg) do
  local name = path:match "([^/]*)%.lua$"
  local full_size = ("build/gallery/%s.png"):format(name)
  print(full_size)
  assert(loadfile(path, "t", setmetatable({ arg = { full_size } }, { __index = _G })))()
  local picture = rast.texture.load(full_size, { wrap = "clamp" })
  picture
    :resize(WIDTH, WIDTH * picture.height // picture.width)
    :save(("docs/gallery/%s.jpg"):format(name))
  local cell = "| ![%s](gallery/%s.jpg)<br>[%s.lua](../%s): %s %s"
  cells[i] = cell:format(name, name, name, path, caption(path), i % COLUMNS == 0 and "|\n" or "")
end

local page <close> = assert(io.open("docs/gallery.md", "w"))
assert(page:write(PREFACE, table.concat(cells), #cells % COLUMNS == 0 and "" or "| |\n"))
