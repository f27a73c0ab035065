-- Loads and draws valid files of awkward shapes, each with `arg[2]` items, and prints the seconds
-- of CPU that each took, where a quadratic step would show. `arg[3]` picks files by name.
local cjson, lfs, rast = require "cjson", require "lfs", require "rast"

local COUNT = math.tointeger(arg[2])
local TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

rast.on_warning = function() end

local function write(name, bytes)
  assert(io.open(arg[1] .. "/" .. name, "wb")):write(bytes):close()
  return arg[1] .. "/" .. name
end

local function list(make, count)
  local items = {}
  for i = 1, count or COUNT do
    items[i] = make(i)
  end
  return items
end

local function each(format)
  return table.concat(list(function(i) return (format:gsub("#", i):gsub("@", i + 1)) end))
end

local function obj(text) return write("a.obj", text) end

local function mtl(text)
  write("a.mtl", "newmtl m\n" .. text)
  return obj("mtllib a.mtl\nusemtl m\n" .. TRIANGLE .. "f 1 2 3")
end

local function gltf(document)
  document.asset = { version = "2.0" }
  document.accessors = document.accessors or { { componentType = 5126, type = "VEC3", count = 3 } }
  document.meshes = document.meshes or { { primitives = { { attributes = { POSITION = 0 } } } } }
  document.nodes = document.nodes or { { mesh = 0 } }
  return write("a.gltf", cjson.encode(document))
end

local FILES = {
  fan = function() return obj(TRIANGLE .. each "v # 1 #e-3\nv 1 # 0\nf 1 -1 -2\n") end,
  ["closed fan"] = function() return obj(TRIANGLE .. each "v # #e-3 1\nf 1 -2 -1\n") end,
  book = function() return obj(TRIANGLE .. each "v 1 # 7\nf 1 2 -1\n") end,
  ["one face again"] = function() return obj(TRIANGLE .. each "f 1 2 3\n") end,
  ["one corner again"] = function() return obj(TRIANGLE .. "f" .. each " 1 2 3") end,
  ["uvs at one corner"] = function() return obj(TRIANGLE .. each "vt # 0\nf 1/-1 2/1 3/1\n") end,
  ["smoothing groups"] = function() return obj(TRIANGLE .. each "s #\nf 1 2 3\n") end,
  groups = function() return obj(TRIANGLE .. each "g #\nusemtl #\nf 1 2 3\n") end,
  libraries = function() return obj(each "mtllib #.mtl\n" .. TRIANGLE) end,
  ["long library line"] = function() return obj("mtllib " .. each "#.mtl " .. "\n" .. TRIANGLE) end,
  ["long name"] = function()
    return obj("usemtl " .. each "a     " .. "b\n" .. TRIANGLE .. "f 1 2 3")
  end,
  ["many numbers"] = function() return mtl("Kd" .. each " #") end,
  ["many options"] = function() return mtl("map_Kd" .. each " -bm #" .. " a.png") end,
  ["many dots"] = function() return mtl("map_Kd " .. each "a.bbbbb") end,
  ["many blanks"] = function() return mtl("map_Kd a.b" .. each "      " .. "c") end,
  ["continued lines"] = function() return mtl(each "   \\\n") end,
  ["stl fan"] = function()
    local facet =
      "facet normal 0 0 0 outer loop vertex 0 0 0 vertex # 1 0 vertex @ 1 0 endloop endfacet\n"
    return write("a.stl", "solid\n" .. each(facet) .. "endsolid\n")
  end,
  primitives = function()
    local primitives = list(function() return { attributes = { POSITION = 0 } } end)
    return gltf { meshes = { { primitives = primitives } } }
  end,
  ["meshes times nodes"] = function()
    local primitives = list(function() return { attributes = { POSITION = 0 } } end)
    local nodes = list(function() return { mesh = 0 } end)
    return gltf { meshes = { { primitives = primitives } }, nodes = nodes }
  end,
  ["targets times nodes"] = function()
    local primitive =
      { attributes = { POSITION = 0 }, targets = list(function() return { POSITION = 0 } end) }
    local nodes = list(function() return { mesh = 0 } end)
    return gltf { meshes = { { primitives = { primitive } } }, nodes = nodes }
  end,
  ["joints times nodes"] = function()
    return gltf {
      accessors = {
        { componentType = 5126, type = "VEC3", count = 3 },
        { componentType = 5121, type = "VEC4", count = 3 },
        { componentType = 5126, type = "VEC4", count = 3 },
      },
      meshes = {
        { primitives = { { attributes = { POSITION = 0, JOINTS_0 = 1, WEIGHTS_0 = 2 } } } },
      },
      nodes = list(function(i) return { mesh = 0, skin = 0, translation = { i, 0, 0 } } end),
      skins = { { joints = list(function(i) return i - 1 end) } },
    }
  end,
  lights = function()
    local light = { KHR_lights_punctual = { light = 0 } }
    return gltf {
      extensions = { KHR_lights_punctual = { lights = { { type = "point" } } } },
      nodes = list(function() return { mesh = 0, extensions = light } end),
    }
  end,
}

for i = 1, 100 do
  lfs.mkdir(arg[1] .. "/" .. i) -- where missing files are looked for
end
for name, make in pairs(FILES) do
  if name:find(arg[3] or "") then
    local path, started = make(), os.clock()
    local loaded, model = pcall(rast.load, path)
    if loaded then rast.framebuffer(16, 16):render(model) end
    assert(loaded or model:find(path, 1, true), model)
    print(("%s\t%.3f"):format(name, os.clock() - started))
  end
end
print "done"
