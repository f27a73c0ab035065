local drawing, near = require "spec.support.drawing", require "spec.support.near"
local rast, textures = require "rast", require "spec.support.textures"

local vec3, mix, UP = rast.vec3, rast.mix, rast.vec3(0, 0, 1)
local CARD = rast.mesh.plane(2):transform(rast.mat4.rotate(math.pi / 2, { 1, 0, 0 }))

---The light that leaves the centre of a card that faces +Z.
local function seen(material, surroundings, light, eye)
  local scene = rast.scene(surroundings)
  material.model = "pbr"
  scene:add { mesh = CARD, material = rast.material(material) }
  if light then scene:add(light) end
  local camera =
    rast.camera.orthographic { position = (eye or UP) * 4, target = vec3(0), height = 0.1 }
  return drawing.linear(drawing.exact_frame(1, 1):render(scene, camera), 0, 0).rgb
end

local function random_side()
  return vec3(math.random() - 0.5, math.random() - 0.5, 0.1 + math.random() / 2):normalize()
end

-- glTF's appendix on the BRDF, term by term, with Smith's shadowing in its height-correlated form.
local function brdf(base, metallic, roughness, l, v)
  local h, alpha2 = (l + v):normalize(), roughness ^ 4
  local distribution = alpha2 / (math.pi * (h.z ^ 2 * (alpha2 - 1) + 1) ^ 2)
  local function lambda(w) return (math.sqrt(1 + alpha2 * (1 / w.z ^ 2 - 1)) - 1) / 2 end
  local specular = vec3(distribution / (1 + lambda(l) + lambda(v)) / (4 * l.z * v.z))
  local grazing = (1 - v:dot(h)) ^ 5
  local dielectric = mix(base / math.pi, specular, 0.04 + 0.96 * grazing)
  return mix(dielectric, specular * (base + (1 - base) * grazing), metallic)
end

describe("the PBR material", function()
  before_each(function() math.randomseed(7) end)

  it("reflects a lamp by glTF's formulas", function()
    for _ = 1, 100 do
      local base = vec3(math.random(), math.random(), math.random())
      local metallic, roughness = math.random(0, 2) / 2, 0.15 + 0.85 * math.random()
      local l, v = random_side(), random_side()
      local material = { color = base, metallic = metallic, roughness = roughness }
      local actual = seen(material, { ambient = 0 }, rast.light.directional { direction = -l }, v)
      near(vec3(1), actual / (brdf(base, metallic, roughness, l, v) * math.pi * l.z), 2e-3)
    end
  end)

  it("is as bright as uniform surroundings if it is white", function()
    local grey = { ambient = 0, environment = textures.greys { { 0.5 } } }
    for _ = 1, 30 do
      local material = { color = 1, metallic = math.random(0, 1), roughness = math.random() }
      near(vec3(0.5), seen(material, grey, nil, random_side()), 1e-3)
    end
  end)

  it("mirrors the surroundings in its own colour if it is smooth metal", function()
    local sky =
      rast.texture { width = 64, height = 32, fill = function(u, v) return vec3(u, v, 1) end }
    local gold, eye = vec3(1, 0.7, 0.3), vec3(0.3, -0.4, 1):normalize()
    local actual = seen(
      { color = gold, metallic = 1, roughness = 0 },
      { ambient = 0, environment = sky },
      nil,
      eye
    )
    near(gold * sky:sample((-eye):reflect(UP)).rgb, actual, 0.01)
  end)

  it(
    "reads its five maps as factors, colours on the sRGB curve and the rest as they are",
    function()
      local function texel(bytes, side)
        return rast.texture {
          width = side,
          height = side,
          pixels = (bytes .. "\255"):rep(side * side),
        }
      end
      local function lamp() return rast.light.directional { direction = { 0.2, 0, -1 } } end
      local plain = { color = "#804020", emissive = "#102030", metallic = 0.8, roughness = 0.4 }
      local direct = seen(plain, { ambient = 0 }, lamp())
      local expected = mix(direct, seen(plain, { ambient = 0.5 }, lamp()), mix(1, 0.2, 0.5))
      for side = 1, 2 do -- maps of one size are filtered together
        local packed = texel("\51\102\204", side)
        local mapped = { metallic = 1, roughness = 1, emissive = 1, occlusion_strength = 0.5 }
        mapped.texture, mapped.emissive_map = texel("\128\64\32", 1), texel("\16\32\48", side)
        mapped.metallic_roughness_map, mapped.occlusion_map = packed, packed
        mapped.normal_map, mapped.normal_scale = texel("\255\0\255", 1), 0
        near(expected, seen(mapped, { ambient = 0.5 }, lamp()), 1e-3)
      end
    end
  )

  it("filters maps together just as it does one by one", function()
    local shown = {}
    for i, set in ipairs { 1, 2 } do -- a mesh without second UVs reads its first
      math.randomseed(1)
      local material = { model = "pbr", emissive = 1, emissive_map_uv_set = set }
      material.texture, material.emissive_map = textures.noise(64, 64), textures.noise(64, 64)
      local scene = rast.scene()
      scene:add { mesh = rast.mesh.sphere(1, 16), material = rast.material(material) }
      shown[i] = rast.framebuffer(48, 48):render(scene):pixels()
    end
    assert.is_true(shown[1] == shown[2])
  end)

  local function mirror_ball(surroundings, size, options)
    local scene = rast.scene(surroundings)
    local material = rast.material { model = "pbr", color = 1, metallic = 1, roughness = 0 }
    scene:add { mesh = rast.mesh.sphere(1, 64), material = material }
    local camera = rast.camera.orthographic { position = { 0, 0, 4 }, height = 1.4 }
    return drawing.reds(drawing.exact_frame(size, size, options):render(scene, camera))
  end

  it("averages what one pixel of a curved mirror covers", function()
    local checks = textures.floats(512, 256, function(x, y) return (x // 2 + y // 2) % 2 end)
    for _, red in ipairs(mirror_ball({ ambient = 0, environment = checks }, 16)) do
      near(0.5, red, 0.05)
    end
  end)

  it("mirrors a bright ceiling and a dim floor under the studio lights", function()
    local reds = mirror_ball({}, 9)
    local top, bottom = reds[5], reds[8 * 9 + 5]
    assert.is_true(bottom > 0.1 and top > 3 * bottom and math.max(table.unpack(reds)) > 1)
  end)
end)

describe('"faceted" shading', function()
  it("lights each pixel with its face's normal", function()
    local function render(mesh, shading)
      local scene = rast.scene()
      scene:add { mesh = mesh, material = rast.material { model = "pbr", shading = shading } }
      return drawing.reds(drawing.exact_frame(24, 24):render(scene))
    end
    local box = rast.mesh.box()
    near(render(box, "phong"), render(box:with_normals { crease = math.pi }, "faceted"), 1e-4)
  end)
end)
