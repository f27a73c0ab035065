-- Makes calls, and decides whether their outcome is sound.
local calls, exports = require "spec.sweep.calls", require "spec.sweep.exports"
local rast, samples = require "rast", require "spec.sweep.samples"

local judge = { tried = 0 }

local VERBOSE = os.getenv "RAST_SWEEP_VERBOSE"

-- What Lua itself says when code meets a value that nobody checked.
local ACCIDENTS = {
  "attempt to index",
  "attempt to compare",
  "attempt to call",
  "attempt to concatenate",
  "attempt to perform",
  "attempt to get length",
  "stack overflow",
  "'for' %a+ ",
  "table index is",
  "rast/[%w_/]+%.lua:%d+: bad argument",
  "rast/[%w_/]+%.lua:%d+: number has no",
}

---The function of a call, and fresh arguments for it.
function judge.prepare(name)
  samples.made = {}
  local export = name:match "%S+"
  local kind = export:match "(.*):"
  if kind then return exports[export], table.pack(samples[kind](), calls[name]()) end
  return exports[export], table.pack(calls[name]())
end

local STRIDE, passed = tonumber(os.getenv "RAST_SWEEP_STRIDE") or 1, 0

---Whether to make the next trial, of which RAST_SWEEP_STRIDE takes only one in so many.
function judge.is_due()
  passed = passed + 1
  return passed % STRIDE == 0
end

---Names what is tried next. With RAST_SWEEP_VERBOSE, a crash comes right after its name.
function judge.announce(...)
  judge.tried, judge.trial = judge.tried + 1, table.concat({ ... }, " ")
  if VERBOSE then io.stderr:write(judge.trial, "\n") end
end

local complaints = {}

function judge.complain(problem)
  local gist = judge.trial:match "%S+" .. tostring(problem):sub(1, 70)
  if not complaints[gist] then print(("%s: %s"):format(judge.trial, problem)) end
  complaints[gist] = true
end

---As pcall, but complains of an error that does not explain itself.
function judge.attempt(fn, ...)
  local done, result = pcall(fn, ...)
  if done then return true, result end
  if type(result) ~= "string" or #result < 10 then judge.complain "an error without words" end
  if tostring(result):find "number or vector expected" then return false, result end -- says it all
  for _, accident in ipairs(ACCIDENTS) do
    if tostring(result):find(accident) then judge.complain(result) end
  end
  return false, result
end

local frame = rast.framebuffer(5, 4, { buffers = { "depth", "normal", "id" } })
local box = rast.mesh.box()

local function with_box(item, material)
  local scene = rast.scene()
  scene:add { mesh = box, material = material }
  scene:add { mesh = box, material = material, position = { 0, -1, 0 }, cast_shadow = false }
  if item then scene:add(item) end
  return scene
end

local uses = {}

function uses.mesh(mesh) frame:render(rast.node { mesh = mesh }) end
function uses.node(node) frame:render(with_box(node)) end
function uses.scene(scene) frame:render(scene:add({ mesh = box }).parent) end
function uses.camera(camera) frame:render(with_box(), camera) end
function uses.material(material) frame:render(with_box(nil, material)) end
function uses.texture(texture)
  if texture.mapping == "cube" then return texture:sample { 1, 2, 3 } end
  uses.material(rast.material { texture = texture })
end
function uses.shader(shader) uses.material(rast.material { shader = shader }) end
function uses.shadow(shadow)
  local light = rast.light.point { position = { 1, 3, 1 }, shadow = shadow }
  uses.node(light)
end
function uses.frame(other) other:render(with_box()):pixels() end
function uses.curve(curve)
  uses.mesh(curve:mesh { radius = curve:length(), sides = 3, segments = 4 })
end
function uses.sdf(sdf)
  frame:render(rast.node { sdf = sdf })
  sdf:mesh { resolution = 4 }
end
function uses.spectrum(spectrum) spectrum:texture() end
function uses.window(window) window:show(frame):close() end
uses["function"] = function(fn) fn(0.5) end
uses.light = uses.node

---Puts to work what a call made, since a bad value may do its harm only then.
function judge.put_to_work(object)
  local metatable = type(object) ~= "string" and getmetatable(object)
  local use = uses[metatable and metatable.__name or type(object)]
  if use then use(object) end
end

function judge.use(object) judge.attempt(judge.put_to_work, object) end

return judge
