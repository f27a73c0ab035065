local near, rast = require "spec.support.near", require "rast"

local MAPS = {
  "texture",
  "emissive_map",
  "specular_map",
  "metallic_roughness_map",
  "occlusion_map",
  "opacity_map",
  "normal_map",
  "bump_map",
  "displacement_map",
}

local function texel() return rast.texture { width = 1, height = 1, pixels = "abcd" } end

describe("a material", function()
  it("has the documented defaults", function()
    local m = rast.material()
    assert.same(
      { "blinn-phong", "phong", "none", "auto", 1 },
      { m.model, m.shading, m.cull, m.alpha_mode, m.opacity }
    )
    assert.same({}, { m.color, m.ambient, m.wireframe, m.alpha_cutoff, m.texture, m.shader })
    assert.same({}, m.uniforms)
    assert.equal(m.uniforms, m.uniforms)
  end)

  it("reads back what it was given or assigned", function()
    local options = {
      name = "brass",
      model = "pbr",
      shading = "flat",
      cull = "front",
      shininess = 3,
      metallic = 1,
      roughness = 0.25,
      reflectivity = 0.5,
      opacity = 0.75,
      alpha_cutoff = 0.1,
      alpha_mode = "blend",
      normal_scale = -1,
      occlusion_strength = 0.3,
      bump_scale = 2,
      displacement_scale = 4,
      line_width = 5,
      point_size = 6,
      uniforms = { time = 1 },
      color = rast.vec4(1, 0.5, 0, 0.25),
      ambient = rast.vec4(0.5),
      specular = rast.vec4(1),
      emissive = rast.vec4(9),
      wireframe = rast.vec4(0.25),
    }
    for i, map in ipairs(MAPS) do
      options[map], options[map .. "_uv_set"] = texel(), i % 2 + 1
      options[map .. "_transform"] = rast.mat3.translate(i, 0.5) * rast.mat3.shear { xy = 2 }
    end
    local built, assigned = rast.material(options), rast.material()
    for key, value in pairs(options) do
      assigned[key] = value
    end
    for key, value in pairs(options) do
      assert.equal(value, built[key], key)
      assert.equal(value, assigned[key], key)
    end
  end)

  it("forgets what is assigned nil", function()
    local m = rast.material {
      color = "#808080",
      wireframe = true,
      texture = texel(),
      texture_transform = rast.mat3.scale(2),
    }
    near(0.2158605, m.color.x, 1e-6)
    m.color, m.wireframe, m.texture, m.texture_transform = nil, false, nil, nil
    assert.same({}, { m.color, m.wireframe, m.texture, m.texture_transform })
  end)

  it("keeps its textures alive", function()
    local m = rast.material { bump_map = texel() }
    collectgarbage()
    assert.equal("abcd", m.bump_map:pixels())
  end)

  it("is cloned with uniforms of its own", function()
    local m =
      rast.material { name = "a", texture = texel(), opacity = 0.5, uniforms = { time = 1 } }
    local copy = m:clone { name = "b" }
    copy.uniforms.time = copy.uniforms.time + 1
    assert.same(
      { "a", 1, "b", 2, 0.5 },
      { m.name, m.uniforms.time, copy.name, copy.uniforms.time, copy.opacity }
    )
    assert.equal(m.texture, copy.texture)
  end)

  it("names what is wrong, and stays as it was", function()
    local m = rast.material { opacity = 0.5 }
    for message, options in pairs {
      ["'colour' %(did you mean 'color'"] = { colour = 1 },
      ["'blinn' %(did you mean"] = { model = "blinn" },
      ["'opacity' must be a finite number from 0 to 1"] = { opacity = 2 },
      ["'color' must be a colour"] = { color = "red" },
      ["'texture' must be a texture"] = { texture = "wood.png" },
      ["'shader' must be a shader"] = { shader = print },
      ["'uniforms' must be a table"] = { uniforms = 1 },
      ["'line_width' must be above 0"] = { line_width = 0 },
      ["'texture_uv_set' must be an integer from 1 to 2"] = { texture_uv_set = 0 },
      ["must be a finite mat3"] = { texture_transform = rast.mat3.scale(1 / 0) },
    } do
      local key, value = next(options)
      assert.error_matches(function() rast.material(options) end, message)
      assert.error_matches(function() m[key] = value end, message)
    end
    assert.equal(0.5, m.opacity)
  end)
end)
