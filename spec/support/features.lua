-- A small result of each feature, by name: a frame, a texture, a mesh or the bytes of a file.
local busy_scene, rast = require "spec.support.busy_scene", require "rast"

local WIDTH, HEIGHT = 150, 100 -- more than one tile each way, and no multiple of a vector
local CASES = "spec/fixtures/cases/"

local features = {}

local function pattern(options)
  local pixels = {}
  for i = 0, 37 * 29 - 1 do
    local x, y = i % 37, i // 37
    pixels[i + 1] = string.char(x * 7, y * 9, (x // 4 + y // 4) % 2 * 255, 255)
  end
  options = options or {}
  options.width, options.height, options.pixels = 37, 29, table.concat(pixels)
  return rast.texture(options)
end

local function ring() return rast.mesh.torus(1, 0.4, 24) end

---A ring, or the given node, over a floor.
local function picture(setting)
  local scene = rast.scene(setting.scene)
  local material = rast.material(setting.material or { color = "#e8833a" })
  scene:add {
    mesh = rast.mesh.plane(9),
    position = { 0, -1, 0 },
    material = material,
    cast_shadow = false,
  }
  scene:add(setting.node or { mesh = ring(), material = material, rotation = { 0.5, 0, 0.25 } })
  scene:add(setting.light or rast.light.directional { direction = { -1, -2, -1 } })
  local camera = rast.camera.perspective { position = { 0.5, 1.5, 4 } }
  return rast.framebuffer(WIDTH, HEIGHT, setting.frame):render(scene, camera)
end

local function add_picture(name, make)
  features[name] = function() return picture(make()) end
end

for _, samples in ipairs { 1, 4, 8 } do
  features["samples-" .. samples] = function() return (busy_scene { samples = samples }) end
end
add_picture(
  "supersample",
  function() return { frame = { supersample = 2, filter = "gaussian" } } end
)
add_picture("float-frame", function() return { frame = { format = "float" } } end)
for _, buffer in ipairs { "depth", "normal" } do
  features["buffer-" .. buffer] = function()
    return picture({ frame = { buffers = { buffer } } }):texture(buffer)
  end
end
function features.stencil()
  local glass = rast.material { model = "unlit", color = { 0.5, 0.2, 0.1, 0.5 } }
  return rast.framebuffer(WIDTH, HEIGHT):draw {
    { mesh = rast.mesh.sphere(0.8), depth = false, stencil = { value = 1, pass = "replace" } },
    { mesh = ring(), material = glass, blend = "add", stencil = { test = "equal", value = 1 } },
  }
end

for filter in ("nearest bilinear bicubic trilinear ripmap anisotropic ewa"):gmatch "%S+" do
  add_picture(
    "filter-" .. filter,
    function() return { material = { texture = pattern { filter = filter } } } end
  )
end
for _, map in ipairs { "normal_map", "bump_map", "displacement_map", "opacity_map" } do
  add_picture(map, function() return { material = { [map] = pattern() } } end)
end
add_picture(
  "cutout",
  function() return { material = { opacity_map = pattern(), alpha_cutoff = 0.5 } } end
)
for _, tonemap in ipairs { "neutral", "aces" } do
  add_picture(
    "tonemap-" .. tonemap,
    function() return { scene = { tonemap = tonemap, exposure = 3 } } end
  )
end
add_picture(
  "pbr",
  function()
    return {
      scene = { environment = pattern(), background = "environment" },
      material = { model = "pbr", metallic = 0.5, roughness = 0.4 },
    }
  end
)
add_picture(
  "cube-map",
  function()
    return {
      scene = { environment = rast.texture.cube(pattern()) },
      material = { reflectivity = 0.5 },
    }
  end
)

for name, make in pairs {
  automatic = function() return true end,
  hard = function() return rast.shadow.map { filter = "hard", size = 256 } end,
  pcf = function() return rast.shadow.map { filter = "pcf", size = 256 } end,
  texture = function() return rast.shadow.texture { size = 256 } end,
  planar = function() return rast.shadow.planar { plane = { 0, 1, 0, 1 } } end,
  volume = rast.shadow.volume,
  area = function() return rast.shadow.area { samples = 8 } end,
} do
  add_picture("shadow-" .. name, function()
    local options = { position = { 1, 4, 1 }, intensity = 20, radius = 0.4, shadow = make() }
    return { light = rast.light.point(options) }
  end)
end

add_picture("shader", function()
  local shader = rast.shader {
    vertex = function(v)
      v.height = 0.1 * math.sin(5 * v.position.x)
      v.position = v.position + v.normal * v.height
    end,
    fragment = function(f, u)
      local grain = math.exp(rast.noise(f.position * 3)) * math.sqrt(0.2 + f.height)
      return f:light { color = u.image:sample(f.uv).rgb * grain }
    end,
  }
  return { material = { shader = shader, uniforms = { image = pattern() } } }
end)
function features.apply()
  return picture({}):apply(function(f) return f.color * math.cos(f.uv.x) ^ 1.5 end)
end

local function solid() return rast.sdf.torus(1, 0.3):union(rast.sdf.box(1), 0.2) end

add_picture("sdf", function() return { node = { sdf = solid() } } end)
add_picture(
  "model",
  function() return { node = rast.load(CASES .. "data_uris.gltf", { size = 1 }) } end
)

function features.blur() return pattern():blur(3) end
function features.resize() return pattern():resize(50, 11) end
function features.convolve() return pattern():convolve { { 0.25, 0.5 }, { -0.125, 0.375 } } end
function features.lowpass() return pattern():lowpass(0.125) end
function features.fill()
  return rast.texture { width = 37, height = 9, fill = function(u, v) return math.sin(u + v) end }
end

function features.loop() return ring():subdivide { scheme = "loop" } end
features["catmull-clark"] = function() return rast.mesh.cone(1, 1, 7):subdivide { levels = 3 } end
function features.simplify() return (rast.mesh.torus(1, 0.4, 60):simplify { ratio = 0.2 }) end
function features.remesh() return ring():remesh { edge_length = 0.2 } end
function features.normals() return ring():with_normals { weight = "angle", crease = 0.4 } end
function features.displace() return ring():displace(pattern(), 0.25) end
function features.isosurface() return solid():mesh { resolution = 24 } end
function features.tube()
  return rast.curve.bezier({ { 0, 0, 0 }, { 1, 2, 0 }, { 2, 0, 1 } }):mesh { radius = 0.25 }
end

for format, make in pairs { obj = ring, ply = ring, stl = ring, glb = ring, jpg = pattern } do
  features["file-" .. format] = function()
    local stem = os.tmpname()
    make():save(stem .. "." .. format)
    local file <close> = assert(io.open(stem .. "." .. format, "rb"))
    os.remove(stem)
    os.remove(stem .. "." .. format)
    return file:read "a"
  end
end

return features
