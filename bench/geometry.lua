-- Times rast's mesh operations beside meshoptimizer and OpenSubdiv, and scores the results.
-- See bench/geometry/README.md.
local argparse = require "argparse"
local rast = require "rast"
local timing = require "bench.timing"

local parser = argparse "bench/geometry.lua"
parser:argument("cases", "The cases to run; all by default."):args "*"
parser:option("--model", "A triangle mesh; by default a bumpy ring of 69,192 triangles.")
parser:option("--peer", "The geometry-peer program.", "build/bench/geometry-peer")
parser:flag("--no-scores", "Only time.")
local options = parser:parse()

local function quoted(word) return "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end

---Runs the peer and returns the numbers that it prints.
local function peer(...)
  local words = { quoted(options.peer) }
  for i, word in ipairs { ... } do
    words[i + 1] = quoted(word)
  end
  local pipe, numbers = assert(io.popen(table.concat(words, " "))), {}
  for key, value in pipe:read("a"):gmatch "([%w_]+)=(%S+)" do
    numbers[key] = tonumber(value)
  end
  assert(pipe:close(), "the peer failed")
  return numbers
end

local stem = os.tmpname()
local files =
  { given = stem .. "-given.obj", ours = stem .. "-ours.obj", theirs = stem .. "-theirs.obj" }
local _ <close> = setmetatable({}, {
  __close = function()
    os.remove(stem)
    for _, path in pairs(files) do
      os.remove(path)
    end
  end,
})

local function bare(mesh)
  return rast.mesh { positions = mesh:get "positions", triangles = mesh:get "triangles" }
end

local function save(mesh, path)
  rast.mesh({ positions = mesh:get "positions", faces = mesh:get "faces" }):save(path)
  return path
end

---The median of five runs, and the result of one more.
local function time(operation) return timing.median(5, operation), operation() end

local function report(name, seconds, peer_ms)
  timing.report(name, seconds, "the peer", peer_ms / 1000)
end

local function bumpy_ring()
  return rast.mesh.parametric(function(u, v)
    local a, b = 2 * math.pi * u, -2 * math.pi * v
    local around = rast.vec3(math.cos(a), 0, math.sin(a))
    local outward = around * math.cos(b) + rast.vec3(0, math.sin(b), 0)
    return around + outward * (0.4 + 0.1 * rast.noise((around + outward * 0.4) * 4))
  end, 279, 124)
end

local model = bare(options.model and rast.mesh.load(options.model) or bumpy_ring())

local function simplify(name, mesh, ratio)
  local count = math.floor(mesh.triangle_count * ratio)
  local seconds, coarse = time(function() return (mesh:simplify { triangles = count }) end)
  report(name, seconds, peer("simplify", save(mesh, files.given), files.theirs, count).ms)
  if options.no_scores then return end
  local ours = peer("distance", files.given, save(coarse, files.ours))
  local theirs = peer("distance", files.given, files.theirs)
  print(
    ("%15s error over the peer's: mean %.2f, max %.2f"):format(
      "",
      ours.mean / theirs.mean,
      ours.max / theirs.max
    )
  )
end

local function subdivide(scheme)
  local seconds, fine = time(function() return model:subdivide { scheme = scheme, levels = 3 } end)
  fine:close()
  report(scheme, seconds, peer("subdivide", save(model, files.given), "-", scheme, 3).ms)
  if options.no_scores or scheme == "loop" then return end -- the peer has other weights for Loop
  peer("subdivide", files.given, files.theirs, scheme, 1)
  local apart =
    peer("distance", files.theirs, save(model:subdivide { scheme = scheme }, files.ours))
  print(("%15s one level is within %.1g of the peer's"):format("", apart.max))
end

local function remesh()
  local seconds, even = time(function() return model:remesh() end)
  timing.report("remesh", seconds)
  if options.no_scores then return end
  local quality = peer("quality", save(even, files.ours))
  local line = "%15s mean smallest angle %.1f°, %.0f%% of degree 6"
  print(line:format("", quality.min_angle_mean, 100 * quality.valence6))
end

local function curves()
  local points = {}
  for i = 1, 1000 do
    points[i] = { math.cos(i), math.sin(i), i / 10 }
  end
  local spiral = rast.curve.catmull_rom(points)
  local seconds, tube = time(function() return spiral:mesh { radius = 0.1 } end)
  timing.report("tube", seconds, tube.triangle_count .. " triangles")
end

local CASES = {
  simplify = function() simplify("simplify", model, 0.1) end,
  ["simplify-large"] = function()
    simplify("simplify-large", bare(model:subdivide { levels = 2 }), 0.01)
  end,
  loop = function() subdivide "loop" end,
  ["catmull-clark"] = function() subdivide "catmull-clark" end,
  remesh = remesh,
  tube = curves,
}
local ALL = { "simplify", "simplify-large", "loop", "catmull-clark", "remesh", "tube" }

for _, name in ipairs(#options.cases > 0 and options.cases or ALL) do
  (CASES[name] or parser:error("unknown case " .. name))()
end
