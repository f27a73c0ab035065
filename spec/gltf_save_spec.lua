local Asset, Sandbox = require "spec.support.gltf", require "spec.support.sandbox"
local lfs, meshes = require "lfs", require "spec.support.meshes"
local near, rast = require "spec.support.near", require "rast"

local sandbox
before_each(function() sandbox = Sandbox.new() end)
after_each(function() sandbox:remove() end)

local function picture_of(model)
  local scene = rast.scene()
  scene:add(model)
  if model.animations[1] then model:pose(1, 0.3 * model.animations[1].duration) end
  return rast.framebuffer(96, 96):render(scene):pixels()
end

---Rounding may move an edge across a sample, so a few bytes in a thousand may differ.
local function assert_saved_alike(model, name)
  model:save(sandbox:path(name))
  local before, after, differing = picture_of(model), picture_of(rast.load(sandbox:path(name))), 0
  for i = 1, #before do
    if math.abs(before:byte(i) - after:byte(i)) > 1 then differing = differing + 1 end
  end
  assert.is_true(differing < #before / 500, ("%s: %d bytes differ"):format(name, differing))
end

local function noise(alpha)
  local bytes = {}
  for i = 1, 64 do
    bytes[i] = string.char(
      math.random(255),
      math.random(255),
      math.random(128, 255),
      alpha and 4 * i - 1 or 255
    )
  end
  return rast.texture { width = 8, height = 8, pixels = table.concat(bytes), wrap = "mirror" }
end

describe("a saved glTF file", function()
  it("is valid and looks the same, whatever the material", function()
    math.randomseed(5)
    local names, turn = {}, rast.mat3.rotate(0.3) * rast.mat3.scale { 2, 3 }
    for i, options in ipairs {
      {},
      {
        color = "#d08030",
        specular = 0.5,
        shininess = 9,
        ambient = { 0, 1, 0 },
        shading = "gouraud",
      },
      { shading = "flat", emissive = { 3, 0, 0 } },
      { shading = "faceted", opacity = 0.5, cull = "back" },
      { alpha_mode = "opaque", opacity = 0.5 },
      { model = "unlit", texture = noise(true), texture_transform = turn },
      { texture = noise(true), alpha_cutoff = 0.4 },
      { opacity_map = noise() },
      {
        model = "pbr",
        metallic = 0.8,
        emissive = 0.1,
        texture = noise(),
        normal_map = noise(),
        emissive_map = noise(),
        occlusion_map = noise(),
        metallic_roughness_map = noise(),
      },
    } do
      names[i] = ("café #%d.%s"):format(i, i % 2 == 0 and "gltf" or "glb")
      local mesh = rast.mesh.torus(1, 0.4, 12):triangulate()
      assert_saved_alike(rast.node { mesh = mesh, material = rast.material(options) }, names[i])
    end
    assert.equal("{", sandbox:read(names[2]):sub(1, 1))
    Asset.validate(sandbox, table.unpack(names))
  end)

  it("keeps hierarchy, shear, instances, lines, points, lights and cameras", function()
    local model, box = rast.node { rotation = { 0, 1, 0 } }, rast.mesh.box()
    local sheared =
      model:add { name = 'a "b"\n', mesh = box, matrix = rast.mat4.shear { xy = 0.5 } }
    sheared:add { name = "inner", mesh = box, position = { 2, 0, 0 }, scale = { -1, 1, 2 } }
    model:add { mesh = rast.mesh { positions = { 0, 0, 0, 0, 2, 0 }, lines = { 1, 2 } } }
    model:add { mesh = rast.mesh { positions = { 1, 2, 0 }, colors = { 1, 0, 0 } } }
    model:add { mesh = rast.mesh.box(9), visible = false }
    model:add(rast.light.directional { direction = { -1, -2, -3 }, color = { 2, 1, 0 } })
    model:add(rast.light.spot { position = { 0, 3, 0 }, intensity = 9, range = 5 })
    local camera = model:add(
      rast.camera.perspective { name = "eye", position = { 1, 2, 3 }, target = { 0, 1, 0 } }
    )
    assert_saved_alike(model, "a.glb")
    local copy = rast.load(sandbox:path "a.glb")
    near(
      model:find("inner"):world_matrix(),
      copy:find('a "b"\n'):find("inner"):world_matrix(),
      1e-6
    )
    near(camera:view_matrix(), copy:find("eye"):view_matrix(), 1e-6)
    rast.node():save(sandbox:path "empty.glb")
    Asset.validate(sandbox, "a.glb", "empty.glb")
  end)

  it("keeps coordinates far from the origin", function()
    local mesh = rast.mesh.load "spec/fixtures/cases/survey_coordinates.obj"
    mesh:save(sandbox:path "a.glb")
    near(mesh:bounds(), rast.mesh.load(sandbox:path "a.glb"):bounds(), 1e-5)
  end)

  it("warns of what glTF cannot hold", function()
    local node =
      rast.node { mesh = rast.mesh.box(), material = rast.material { bump_map = noise() } }
    assert.matches(
      "bump_map",
      meshes.warnings_of(function() node:save(sandbox:path "a.glb") end)[1]
    )
  end)
end)

local data = os.getenv "RAST_TEST_DATA"
if data then
  describe("Khronos's sample assets", function()
    it("are valid and look the same once saved", function()
      local names = {}
      for folder in lfs.dir(data .. "/gltf") do
        for _, extension in ipairs { "glb", "gltf" } do
          local path = ("%s/gltf/%s/%s.%s"):format(data, folder, folder, extension)
          if lfs.attributes(path) then
            names[#names + 1] = folder .. ".glb"
            meshes.warnings_of(function() assert_saved_alike(rast.load(path), names[#names]) end)
            collectgarbage()
          end
        end
      end
      assert.is_true(#names > 0)
      Asset.validate(sandbox, table.unpack(names))
    end)
  end)
end
