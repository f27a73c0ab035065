-- What shaders cost apart from their arithmetic: compiling, changing a uniform, and f:light.
local rast = require "rast"
local timing = require "bench.timing"
local vec2, vec3, mix, smoothstep = rast.vec2, rast.vec3, rast.mix, rast.smoothstep

-- Fifty lines of bricks, moss and cracks, with helpers, loops and branches.
local function wall(f, u)
  local function turbulence(p, octaves)
    local sum, weight = 0, 0.5
    for _ = 1, octaves do
      sum = sum + weight * rast.noise(p)
      p, weight = p * 2.03, weight / 2
    end
    return sum
  end
  local function nearest_seed(p)
    local cell, least_distance = p:floor(), 8
    for y = -1, 1 do
      for x = -1, 1 do
        local other = cell + vec2(x, y)
        local seed = other + vec2(rast.hash(other), rast.hash(other, 1))
        least_distance = math.min(least_distance, (seed - p):length())
      end
    end
    return least_distance
  end
  local p = f.uv * vec2(8, 16)
  if math.floor(p.y) % 2 == 1 then p = p + vec2(0.5, 0) end
  local brick, within = p:floor(), rast.fract(p)
  local edge = math.min(within.x, 1 - within.x, within.y / 2, (1 - within.y) / 2)
  local grain = turbulence(f.position * 6, 4)
  local color, shininess
  if edge + 0.02 * grain < 0.04 then
    color, shininess = vec3(0.6, 0.58, 0.52) * (1 + grain), 4
  elseif rast.hash(brick) < u.missing then
    return rast.discard
  else
    local tint = rast.hash(brick, 7)
    color = mix(vec3(0.45, 0.1, 0.05), vec3(0.6, 0.25, 0.1), tint)
    color = color * (0.7 + 0.3 * smoothstep(0.04, 0.1, edge))
    shininess = 10 + 30 * tint
  end
  local crack, depth = nearest_seed(p * 1.5), 0
  while depth < 6 and crack > 0.6 do
    crack, depth = crack * 0.9 + 0.05 * grain, depth + 1
  end
  color = color * (1 - 0.08 * depth)
  local damp = smoothstep(0.1, 0.5, turbulence(f.position + u.time / 10, 3) - f.uv.y / 2)
  color = mix(color, vec3(0.1, 0.25, 0.05), damp)
  local bent = f.normal + f.tangent * (0.3 * grain)
  local lit = f:light { color = color, normal = bent, shininess = shininess }
  local rim = (1 - math.max(0, f.normal:dot(f.view))) ^ 4
  local fog = 1 - math.exp(-0.02 * f.depth)
  return mix(lit + 0.2 * rim, vec3(0.6, 0.7, 0.8), fog)
end

local scene = rast.scene()
scene:add(rast.light.directional { direction = { -1, -2, -1 } })
scene:add(rast.light.point { position = { -2, 2, 4 }, intensity = 9 })
local ball = scene:add { mesh = rast.mesh.sphere(1) }
local camera = rast.camera.perspective { position = { 0, 0, 1.5 } }
local speck, frame = rast.framebuffer(1, 1), rast.framebuffer(1920, 1080, { samples = 1 })
rast.threads(1)

local function draw(target, material)
  ball.material = material
  target:render(scene, camera)
end

-- A new closure each time, so that nothing about the function is remembered.
local function new_wall()
  local copy = load(string.dump(wall))
  for i = 1, debug.getinfo(wall, "u").nups do
    debug.upvaluejoin(copy, i, wall, i)
  end
  local uniforms = { time = 0, missing = 0.1 }
  return rast.material { shader = rast.shader { fragment = copy }, uniforms = uniforms }
end

timing.report("load the compiler", timing.once(function() require "rast.shader" end))
timing.report(
  "compile and draw 50 lines, 1 pixel",
  timing.in_turns(20, function() draw(speck, new_wall()) end)
)
local material = new_wall()
timing.report(
  "the same with a changed uniform",
  timing.in_turns(200, function()
    material.uniforms.time = material.uniforms.time + 1
    draw(speck, material)
  end)
)

for _, model in ipairs { "blinn-phong", "pbr" } do
  local built_in = rast.material { model = model, color = "#c08040", shininess = 64 }
  local function cost(name, fragment)
    local shaded = built_in:clone { shader = rast.shader { fragment = fragment } }
    local base, own = timing.in_turns(
      9,
      function() draw(frame, built_in) end,
      function() draw(frame, shaded) end
    )
    timing.report(model .. ", " .. name, own, "the material", base)
  end
  cost("f:light()", function(f) return f:light() end)
  cost("with its keys", function(f) return f:light { color = "#c08040", shininess = 64 } end)
end
