-- Shaders, each beside its twin in GLSL.
local glsl, stage = require "bench.render.glsl", require "bench.render.stage"
local twins, helpers = glsl.twins, glsl.helpers
local sin, cos = math.sin, math.cos

-- Straight-line arithmetic: an unrolled loop, a helper call and one branch.
local function marble(rast)
  local function ripple(x, y, t) return sin(x + t) * cos(y - t) end
  local function fragment(f, u)
    local x, y, sum, weight = f.uv.x * 9, f.uv.y * 9, 0, 0.5
    for _ = 1, 5 do
      sum = sum + weight * ripple(x, y, u.time)
      x, y = 1.6 * x + 1.2 * y + sum, 1.6 * y - 1.2 * x + sum
      weight = weight * 0.5
    end
    local vein = math.abs(sum)
    if vein < 0.06 then return rast.vec3(0.9, 0.7, 0.2) * (0.4 + vein * 10) end
    return rast.vec3(0.1, 0.3, 0.5) + rast.vec3(0.6, 0.5, 0.4) * math.sqrt(vein)
  end
  twins[fragment] = [[
    float x = uv.x * 9.0, y = uv.y * 9.0, sum = 0.0, weight = 0.5;
    for (int i = 0; i < 5; i++) {
      sum += weight * sin(x + time) * cos(y - time);
      float next = 1.6 * x + 1.2 * y + sum;
      y = 1.6 * y - 1.2 * x + sum; x = next; weight *= 0.5;
    }
    float vein = abs(sum);
    result = vec4(vein < 0.06 ? vec3(0.9, 0.7, 0.2) * (0.4 + vein * 10.0)
                              : vec3(0.1, 0.3, 0.5) + vec3(0.6, 0.5, 0.4) * sqrt(vein), 1);]]
  return fragment
end

-- A loop whose length differs from pixel to pixel.
local function julia(rast)
  local function fragment(f, u)
    local x, y, n = f.uv.x * 3.4 - 1.7, f.uv.y * 3.4 - 1.7, 0
    while n < 48 and x * x + y * y < 4 do
      x, y, n = x * x - y * y - 0.78, 2 * x * y + 0.16 + 0.01 * u.time, n + 1
    end
    return rast.vec3(1, 0.6, 0.2) * (n / 48)
  end
  twins[fragment] = [[
    float x = uv.x * 3.4 - 1.7, y = uv.y * 3.4 - 1.7, n = 0.0;
    while (n < 48.0 && x * x + y * y < 4.0) {
      float next = x * x - y * y - 0.78;
      y = 2.0 * x * y + 0.16 + 0.01 * time; x = next; n += 1.0;
    }
    result = vec4(vec3(1, 0.6, 0.2) * (n / 48.0), 1);]]
  return fragment
end

-- Sphere tracing: a loop of varying length around a distance function, a normal and a soft shadow.
local function tracing(rast)
  local vec2, vec3 = rast.vec2, rast.vec3
  local function distance(p, time)
    local ball = (p - vec3(0.9 * sin(time), 0.1, 0)):length() - 0.55
    local ring = vec2(p.xz:length() - 1.1, p.y + 0.2):length() - 0.22
    local blend = math.max(0.4 - math.abs(ball - ring), 0)
    return math.min(math.min(ball, ring) - blend * blend * 0.625, p.y + 0.6)
  end
  local function shadow(p, light, time)
    local share, t = 1, 0.05
    for _ = 1, 24 do
      local d = distance(p + light * t, time)
      share, t = math.min(share, 8 * d / t), t + rast.clamp(d, 0.03, 0.4)
      if share < 0.01 or t > 3 then break end
    end
    return math.max(share, 0)
  end
  local function fragment(f, u)
    local eye, ray = vec3(0, 1, 3.5), vec3(f.uv.x * 2 - 1, f.uv.y * 2 - 1.45, -1.5):normalize()
    local t = 0
    for _ = 1, 64 do
      local d = distance(eye + ray * t, u.time)
      if d < 0.002 or t > 12 then break end
      t = t + d
    end
    local sky = vec3(0.5, 0.7, 0.9)
    if t > 12 then return sky end
    local p, light = eye + ray * t, vec3(0.48, 0.8, 0.36)
    local d = distance(p, u.time)
    local normal = vec3(
      distance(p + vec3(0.01, 0, 0), u.time) - d,
      distance(p + vec3(0, 0.01, 0), u.time) - d,
      distance(p + vec3(0, 0, 0.01), u.time) - d
    ):normalize()
    local lit = 0.1 + math.max(normal:dot(light), 0) * shadow(p, light, u.time)
    return rast.mix(vec3(0.8, 0.5, 0.3) * lit, sky, t * t / 144)
  end
  helpers[fragment] = [[
    float scene(vec3 p, float time) {
      float ball = length(p - vec3(0.9 * sin(time), 0.1, 0)) - 0.55;
      float ring = length(vec2(length(p.xz) - 1.1, p.y + 0.2)) - 0.22;
      float blend = max(0.4 - abs(ball - ring), 0.0);
      return min(min(ball, ring) - blend * blend * 0.625, p.y + 0.6);
    }
    float shadow(vec3 p, vec3 light, float time) {
      float share = 1.0, t = 0.05;
      for (int i = 0; i < 24; i++) {
        float d = scene(p + light * t, time);
        share = min(share, 8.0 * d / t); t += clamp(d, 0.03, 0.4);
        if (share < 0.01 || t > 3.0) break;
      }
      return max(share, 0.0);
    }]]
  twins[fragment] = [[
    vec3 from = vec3(0, 1, 3.5), ray = normalize(vec3(uv.x * 2.0 - 1.0, uv.y * 2.0 - 1.45, -1.5));
    float t = 0.0;
    for (int i = 0; i < 64; i++) {
      float d = scene(from + ray * t, time);
      if (d < 0.002 || t > 12.0) break;
      t += d;
    }
    vec3 sky = vec3(0.5, 0.7, 0.9);
    if (t > 12.0) { result = vec4(sky, 1); return; }
    vec3 p = from + ray * t, light = vec3(0.48, 0.8, 0.36);
    vec3 normal = normalize(vec3(scene(p + vec3(0.01, 0, 0), time),
                                 scene(p + vec3(0, 0.01, 0), time),
                                 scene(p + vec3(0, 0, 0.01), time)) - scene(p, time));
    float shade = 0.1 + max(dot(normal, light), 0.0) * shadow(p, light, time);
    result = vec4(mix(vec3(0.8, 0.5, 0.3) * shade, sky, t * t / 144.0), 1);]]
  return fragment
end

-- A vertex stage that sums eight waves, with their slopes, over half a million triangles.
local function ocean(rast)
  local function vertex(v, u)
    local p, height, slope = v.position, 0, rast.vec2(0)
    for i = 1, 8 do
      local wave, size = rast.vec2(cos(2.4 * i), sin(2.4 * i)) * (1.5 * i), 0.12 / i
      local phase = wave:dot(p.xz) + u.time * i
      height, slope = height + size * sin(phase), slope + wave * (size * cos(phase))
    end
    v.position = rast.vec3(p.x, height, p.z)
    v.normal = rast.vec3(-slope.x, 1, -slope.y):normalize()
  end
  twins[vertex] = [[
    float height = 0.0; vec2 slope = vec2(0);
    for (int k = 1; k <= 8; k++) {
      float i = float(k), size = 0.12 / i;
      vec2 wave = vec2(cos(2.4 * i), sin(2.4 * i)) * (1.5 * i);
      float phase = dot(wave, position.xz) + time * i;
      height += size * sin(phase); slope += wave * (size * cos(phase));
    }
    position.y = height; normal = normalize(vec3(-slope.x, 1, -slope.y));]]
  local side, sheet = 500, { positions = {}, normals = {}, triangles = {} }
  for i = 0, (side + 1) * (side + 1) - 1 do
    local x, z, at = i % (side + 1), i // (side + 1), 3 * i + 1
    table.move({ 10 * x / side - 5, 0, 10 * z / side - 5 }, 1, 3, at, sheet.positions)
    table.move({ 0, 1, 0 }, 1, 3, at, sheet.normals)
    if x < side and z < side then
      local a, b = i + 1, i + side + 2
      table.move({ a, b, a + 1, a + 1, b, b + 1 }, 1, 6, #sheet.triangles + 1, sheet.triangles)
    end
  end
  local scene, camera = stage.new(rast, { 0, 5, 8 }, { 0, -0.8, 0 })
  stage.two_lights(rast, scene)
  local material = stage.paint(rast, 3)
  material.shader, material.uniforms = rast.shader { vertex = vertex }, { time = 0 }
  scene:add { mesh = rast.mesh(sheet), material = material }
  return scene, camera, function(t) material.uniforms.time = t end
end

return {
  { name = "marble", build = stage.shaded_card(marble), decibels = 44 },
  { name = "julia", build = stage.shaded_card(julia), decibels = 42 },
  { name = "tracing", build = stage.shaded_card(tracing), decibels = 44 },
  { name = "ocean", build = ocean, decibels = 44 },
}
