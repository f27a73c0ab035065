-- Times the public operations that have no benchmark of their own, on a small and a large input,
-- each beside a floor: the least that Lua or the machine takes to move as much data.
-- Usage: lua5.4 bench/operations.lua [PATTERN]   runs the jobs whose names match
local rast = require "rast"
local timing = require "bench.timing"

local pattern, stem = arg[1] or "", os.tmpname()
local vec3, mat4, quat = rast.vec3, rast.mat4, rast.quat

---A floor is a name and a function that measures it.
local function report(name, measure, job, floor)
  if name:find(pattern) then timing.report(name, measure(job), floor[1], floor[2]()) end
end

local function bulk(name, job, floor) report(name, timing.least, job, floor) end
local function call(name, step, floor) report(name, timing.each, step, floor) end

local function bulk_floor(name, job)
  return { name, function() return timing.least(job) end }
end

local function call_floor(name, step)
  return { name, function() return timing.each(step) end }
end

local function copy(size)
  local function measure()
    local bytes = ("x"):rep(size + 1)
    return timing.least(function() bytes:sub(2) end)
  end
  return { "copying its bytes", measure }
end

local function write(size)
  local function measure()
    local bytes = ("x"):rep(size)
    return timing.least(function()
      local file <close> = assert(io.open(stem, "wb"))
      file:write(bytes)
    end)
  end
  return { "writing its raw bytes", measure }
end

local function list(length)
  return bulk_floor("filling a Lua list", function()
    local numbers = {}
    for i = 1, length do
      numbers[i] = i
    end
    assert(#numbers == length)
  end)
end

local CALL = call_floor("calling math.abs", function(i) return math.abs(i) end)
local TABLE = call_floor("making a table", function(i) return { i, i, i } end)

local function time_algebra()
  local a, b, m, q = vec3(1, 2, 3), vec3(3, 1, 2), mat4.euler(1, 2, 3), quat.euler(1, 2, 3)
  local flat, other = rast.mat3.rotate(1), quat.euler(3, 2, 1)
  call("vec3(x, y, z)", function(i) return vec3(i, 2, 3) end, TABLE)
  call("vec3 + vec3", function() return a + b end, TABLE)
  call("vec3 * number", function(i) return a * i end, TABLE)
  call("vec3.x", function() return a.x end, CALL)
  call("vec3:dot", function() return a:dot(b) end, CALL)
  call("vec3:cross", function() return a:cross(b) end, TABLE)
  call("vec3:normalize", function() return a:normalize() end, TABLE)
  call("rast.mix of vec3", function() return rast.mix(a, b, 0.5) end, TABLE)
  call("rast.clamp", function(i) return rast.clamp(i, 0, 1) end, CALL)
  call("rast.smoothstep", function(i) return rast.smoothstep(0, 9, i) end, CALL)
  call("rast.noise", function() return rast.noise(a) end, CALL)
  call("rast.hash", function(i) return rast.hash(i) end, CALL)
  call("rast.color", function() return rast.color "#c08040" end, TABLE)
  call("rast.barycentric", function() return rast.barycentric(a, a, b, { 0, 0, 0 }) end, TABLE)
  call("quat.euler", function(i) return quat.euler(i, 2, 3) end, TABLE)
  call("quat * quat", function() return q * other end, TABLE)
  call("quat * vec3", function() return q * a end, TABLE)
  call("quat:slerp", function() return q:slerp(other, 0.3) end, TABLE)
  call("mat3 * mat3", function() return flat * flat end, TABLE)
  call("mat4 * mat4", function() return m * m end, TABLE)
  call("mat4.translate", function() return mat4.translate(a) end, TABLE)
  call("mat4.trs", function() return mat4.trs(a, q, b) end, TABLE)
  call("mat4.look_at", function() return mat4.look_at(a, b) end, TABLE)
  call("mat4:point", function() return m:point(a) end, TABLE)
  call("mat4:inverse", function() return m:inverse() end, TABLE)
  call("mat4:decompose", function() return m:decompose() end, TABLE)
end

local function time_objects()
  local scene, box, a, q = rast.scene(), rast.mesh.box(), vec3(1, 2, 3), quat.euler(1, 2, 3)
  local node, m, material = scene:add { mesh = box }, mat4.euler(1, 2, 3), rast.material()
  local camera, frame = rast.camera.perspective { position = a }, rast.framebuffer(64, 64)
  call("node.position = list", function(i) node.position = { i, 2, 3 } end, TABLE)
  call("node.position = vec3", function() node.position = a end, CALL)
  call("node.rotation = list", function(i) node.rotation = { i, 2, 3 } end, TABLE)
  call("node.rotation = quat", function() node.rotation = q end, CALL)
  call("node.matrix = mat4", function() node.matrix = m end, CALL)
  call("node.material = material", function() node.material = material end, CALL)
  call("node.position", function() return node.position end, TABLE)
  call("node:world_matrix", function() return node:world_matrix() end, TABLE)
  call("node:add and remove", function() scene:add({ mesh = box }):remove() end, TABLE)
  call("rast.material", function() return rast.material { color = a } end, TABLE)
  call("material.color = vec3", function() material.color = a end, CALL)
  call("rast.light.point", function() return rast.light.point { position = a } end, TABLE)
  call("camera.position = vec3", function() camera.position = a end, CALL)
  call("camera:project", function() return camera:project({ 0, 0, 0 }, frame) end, TABLE)
  call("camera:unproject", function() return camera:unproject(1, 2, 3, frame) end, TABLE)
  call("camera:fit", function() camera:fit(scene) end, TABLE)
end

local function time_lookups()
  local frame = rast.framebuffer(64, 64, { buffers = { "depth", "normal", "id" } })
  local texture, color = frame:render(rast.node { mesh = rast.mesh.box() }):texture(), vec3(0.5)
  local uv, solid = rast.vec2(0.3, 0.6), rast.sdf.box() - rast.sdf.sphere(0.6)
  local points = { { 0, 0, 0 }, { 1, 2, 0 }, { 2, 0, 1 }, { 3, 1, 1 } }
  local curve = rast.curve.catmull_rom(points)
  local keys = rast.keyframes { { 0, vec3(0) }, { 1, vec3(1) }, { 2, vec3(0) } }
  call("frame:get", function() return frame:get(32, 32) end, CALL)
  call("frame:set", function() frame:set(32, 32, color) end, CALL)
  call("frame:depth", function() return frame:depth(32, 32) end, CALL)
  call("frame:pick", function() return frame:pick(32, 32) end, CALL)
  call("texture:get", function() return texture:get(32, 32) end, TABLE)
  call("texture:set", function() texture:set(32, 32, color) end, CALL)
  call("texture:sample", function() return texture:sample(uv) end, TABLE)
  call("rast.curve.bezier", function() return rast.curve.bezier(points) end, TABLE)
  call("curve:at", function() return curve:at(0.3) end, TABLE)
  call("curve:tangent", function() return curve:tangent(0.3) end, TABLE)
  call("curve:length", function() return curve:length() end, CALL)
  call("keyframes(t)", function() return keys(0.3) end, TABLE)
  call("sdf:distance", function() return solid:distance(color) end, CALL)
end

local function time_meshes(segments)
  local mesh = rast.mesh.torus(1, 0.4, segments):triangulate()
  local frame, node = rast.framebuffer(256, 256, { samples = 1 }), rast.node()
  local positions, triangles, uvs = mesh:get "positions", mesh:get "triangles", mesh:get "uvs"
  local bare = rast.mesh { positions = positions, triangles = triangles }
  local bytes = copy(4 * (#positions + #triangles))
  local function job(name, ...) bulk(("%s, %d triangles"):format(name, #triangles // 3), ...) end
  local function draw(drawn)
    node.mesh = drawn
    frame:render(node)
  end
  local function first_frame(name, original)
    local function measure()
      local times = {}
      for run = 1, 5 do
        local fresh <close> = original:transform(mat4())
        times[run] = timing.once(function() draw(fresh) end)
      end
      return math.min(table.unpack(times))
    end
    local later = bulk_floor("a later frame", function() draw(original) end)
    report(("%s, %d triangles"):format(name, #triangles // 3), measure, nil, later)
  end
  local data = { positions = positions, triangles = triangles }
  job("rast.mesh", function() return rast.mesh(data) end, list(#positions + #triangles))
  job("mesh:get positions", function() bare:get "positions" end, list(#positions))
  job("mesh:get triangles", function() bare:get "triangles" end, list(#triangles))
  job("mesh:set positions", function() bare:set("positions", positions) end, list(#positions))
  job("mesh:set uvs", function() mesh:set("uvs", uvs) end, list(#uvs))
  job("mesh:area", function() bare:area() end, bytes)
  job("mesh:transform", function() return bare:transform(mat4.euler(1, 2, 3)) end, bytes)
  job("mesh:shadow_volume", function() return bare:shadow_volume { 1, 2, 3, 0 } end, bytes)
  first_frame("first frame, bare", bare)
  first_frame("first frame, UVs, normals", mesh)
  job(
    "mesh:set and a frame",
    function() draw(bare:set("positions", positions)) end,
    bulk_floor("the frame alone", function() draw(bare) end)
  )
  local path = stem .. ".glb"
  job("mesh:save glb", function() bare:save(path) end, write(4 * (#positions + #triangles)))
  bare:save(path)
  job("mesh.load glb", function() return rast.mesh.load(path) end, bytes)
  os.remove(path)
end

local function still_life()
  local scene = rast.scene()
  local function marble(u, v) return vec3(0.5, 0.4, 0.3) + 0.3 * rast.noise(40 * u, 40 * v) end
  local texture = rast.texture { width = 512, height = 512, fill = marble }
  local floor = rast.material { texture = texture }
  scene:add { mesh = rast.mesh.plane(20), position = { 0, -0.4, 0 }, material = floor }
  scene:add { mesh = rast.mesh.torus(1, 0.4, 128), material = rast.material { color = "#c08040" } }
  scene:add(rast.light.point { position = { 2, 3, 2 }, intensity = 20 })
  return scene, rast.camera.perspective { position = { 0, 2.5, 3 } }
end

local function time_frames(width, height)
  local scene, camera = still_life()
  local bytes, file = copy(4 * width * height), write(4 * width * height)
  local function job(name, ...) bulk(("%s, %d x %d"):format(name, width, height), ...) end
  local function rendered(options)
    return rast.framebuffer(width, height, options):render(scene, camera)
  end
  local plain, float = rendered(), rendered { format = "float" }
  local full = rendered { buffers = { "depth", "normal", "id" } }
  local usual = bulk_floor("the default frame", function() plain:render(scene, camera) end)
  job("new frame, rendered", function() return rendered() end, usual)
  for _, case in ipairs {
    { "1 sample", { samples = 1 } },
    { "8 samples", { samples = 8 } },
    { "float", { format = "float" } },
    { "depth", { buffers = { "depth" } } },
    { "all buffers", { buffers = { "depth", "normal", "id" } } },
    { "supersample 2", { supersample = 2 } },
    { "gaussian 2", { supersample = 2, filter = "gaussian" } },
  } do
    local frame <close> = rast.framebuffer(width, height, case[2])
    job("frame:render " .. case[1], function() frame:render(scene, camera) end, usual)
  end
  for _, format in ipairs { "png", "jpg", "bmp", "tga", "hdr", "npy" } do
    local path = stem .. "." .. format
    job("frame:save " .. format, function() plain:save(path) end, file)
    if format ~= "npy" then
      job("texture.load " .. format, function(run)
        if run == 1 then plain:save(path) end -- only the shortest run counts
        return rast.texture.load(path)
      end, bytes)
    end
    os.remove(path)
  end
  for _, buffer in ipairs(full.buffers) do
    job("frame:save png " .. buffer, function() full:save(stem .. ".png", buffer) end, file)
    job("frame:texture " .. buffer, function() return full:texture(buffer) end, bytes)
  end
  os.remove(stem .. ".png")
  job("frame:texture", function() return plain:texture() end, bytes)
  job("frame:pixels", function() plain:pixels() end, bytes)
  job("frame:pixels float", function() float:pixels() end, bytes)
  local function dim(f) return f.color * 0.99 end
  job("frame:apply", function() full:apply(dim) end, bytes)
  job("frame:apply float", function() float:apply(dim) end, copy(16 * width * height))

  local options = { width = width, height = height, pixels = plain:pixels() }
  local fill = { width = width, height = height, fill = function(u, v) return vec3(u, v, 0) end }
  job("rast.texture pixels", function() return rast.texture(options) end, bytes)
  job("rast.texture fill", function() return rast.texture(fill) end, copy(16 * width * height))
  local floor = scene.children[1].material
  floor.texture = rast.texture(options)
  job("frame with a new texture", function()
    floor.texture.filter = floor.texture.filter -- drops what was built
    plain:render(scene, camera)
  end, usual)
end

time_algebra()
time_objects()
time_lookups()
for _, segments in ipairs { 32, 1000 } do
  time_meshes(segments)
end
time_frames(64, 64)
time_frames(1920, 1080)
os.remove(stem)
