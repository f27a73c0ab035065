-- Small, valid objects. Each call makes a new one, and notes it in `samples.made`.
local rast = require "rast"

local make = {}

function make.vector() return rast.vec3(1, 2, 3) end
function make.quat() return rast.quat.rotate(1, { 0, 1, 0 }) end
function make.mat3() return rast.mat3.rotate(1) end
function make.mat4() return rast.mat4.euler(1, 2, 3) end
function make.mesh() return rast.mesh.cylinder(1, 1, 5) end
function make.curve() return rast.curve.bezier(make.points()) end
function make.points() return { { 0, 0, 0 }, { 1, 1, 0 }, { 2, -1, 1 }, { 3, 0, 0 } } end
function make.texture() return rast.texture { width = 2, height = 2, pixels = ("a!z@"):rep(4) } end
function make.spectrum() return rast.texture({ width = 3, height = 2 }):fft() end
function make.light() return rast.light.spot { position = { 0, 3, 0 } } end
function make.camera() return rast.camera.perspective { position = { 1, 2, 3 } } end
function make.sdf() return rast.sdf.sphere(1) end
function make.shadow() return rast.shadow.map { size = 16 } end

local samples = { made = {} }

function make.material() return rast.material { texture = samples.texture() } end

local function tint(f) return f.color * 0.5 end
function make.fragment() return tint end
function make.shader() return rast.shader { fragment = tint } end

function make.node()
  local node = rast.node { mesh = samples.mesh(), material = samples.material() }
  node:add { name = "child", mesh = node.mesh, position = { 1, 0, 0 } }
  return node
end

function make.scene()
  local scene = rast.scene()
  scene:add(samples.node())
  return scene
end

function make.frame() return rast.framebuffer(6, 4, { buffers = { "depth", "normal", "id" } }) end

for name, maker in pairs(make) do
  samples[name] = function()
    local object = maker()
    table.insert(samples.made, object)
    return object
  end
end

---The names of the samples that are objects of rast.
samples.KINDS = {
  "vector",
  "quat",
  "mat3",
  "mat4",
  "mesh",
  "curve",
  "sdf",
  "texture",
  "spectrum",
  "light",
  "camera",
  "shadow",
  "material",
  "shader",
  "node",
  "scene",
  "frame",
}

---Closes or takes apart all that was made, as a finalizer or a callback might.
function samples.ruin()
  for _, object in ipairs(samples.made) do
    if type(object) == "userdata" then
      if object.close then object:close() end
      if object.remove then
        object:remove()
        if getmetatable(object).__name == "node" then
          object.mesh, object.material = nil, nil
        end
      end
    end
  end
end

return samples
