-- Fragment shaders over the whole picture, each beside its twin in GLSL.
local stage, twins = require "bench.render.stage", require("bench.render.glsl").twins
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

return {
  { name = "marble", build = stage.shaded_card(marble), decibels = 44 },
  { name = "julia", build = stage.shaded_card(julia), decibels = 42 },
}
