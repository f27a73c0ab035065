local Asset, Sandbox = require "spec.support.gltf", require "spec.support.sandbox"
local cjson = require "cjson"
local drawing, meshes = require "spec.support.drawing", require "spec.support.meshes"
local near, rast = require "spec.support.near", require "rast"

local CASES = "spec/fixtures/cases/"

local sandbox, asset
before_each(function()
  sandbox, asset = Sandbox.new(), Asset.new()
end)
after_each(function() sandbox:remove() end)

local function first_node() return asset:load(sandbox).children[1] end

local function assert_refused(pattern)
  meshes.assert_raises(function() asset:load(sandbox) end, "a%.glb: " .. pattern)
end

describe("a glTF accessor", function()
  it("may hold each type of number, normalized or not", function()
    for letter, most in pairs { b = 127, B = 255, h = 32767, H = 65535 } do
      local least = letter:find "%l" and -most - 1 or 0
      for _, normalized in ipairs { false, true } do
        asset = Asset.new()
        asset.json.extensionsRequired = { "KHR_mesh_quantization" }
        local numbers = { least, 0, 0, most, 0, 0, 0, 51, 0 }
        asset:shape { attributes = { POSITION = asset:accessor(3, numbers, letter, normalized) } }
        if normalized then numbers = { math.max(least, -1), 0, 0, 1, 0, 0, 0, 51 / most, 0 } end
        near(numbers, first_node().mesh:get "positions", 1e-7, letter)
      end
    end
  end)

  it("may be interleaved with another", function()
    local rows = ""
    for i = 0, 2 do
      rows = rows .. string.pack("<BBBxfff", 255, 0, 51 * i, i, i * i, 0)
    end
    local view = asset:view(rows, 16)
    local function column(accessor)
      accessor.bufferView, accessor.type, accessor.count = view, "VEC3", 3
      return (asset:add("accessors", accessor))
    end
    local color = column { componentType = 5121, normalized = true }
    asset:shape {
      attributes = { COLOR_0 = color, POSITION = column { componentType = 5126, byteOffset = 4 } },
    }
    local mesh = first_node().mesh
    assert.same({ 0, 0, 0, 1, 1, 0, 2, 4, 0 }, mesh:get "positions")
    near({ 1, 0, 0, 1, 1, 0, 0.2, 1, 1, 0, 0.4, 1 }, mesh:get "colors", 1e-7)
  end)

  it("may be sparse, over data or over zeros", function()
    local index, accessor = asset:accessor(3, Asset.TRIANGLE)
    accessor.sparse = {
      count = 1,
      indices = { bufferView = asset:view "\2", componentType = 5121 },
      values = { bufferView = (asset:view(string.pack("<fff", 7, 8, 9))) },
    }
    asset:shape { attributes = { POSITION = index } }
    assert.same({ 0, 0, 0, 1, 0, 0, 7, 8, 9 }, first_node().mesh:get "positions")
    accessor.bufferView = nil
    assert.same({ 0, 0, 0, 0, 0, 0, 7, 8, 9 }, first_node().mesh:get "positions")
    accessor.sparse.indices.bufferView = asset:view "\3"
    assert_refused "accessors%[0%]"
  end)
end)

describe("a glTF primitive", function()
  it("is assembled by its mode, with indices of any size or none", function()
    local hexagon = { 0, 0, 0, 1, 0, 0, 2, 1, 0, 1, 2, 0, 0, 2, 0, -1, 1, 0 }
    for mode, faces in ipairs {
      "12 34 56",
      "12 23 34 45 56 61",
      "12 23 34 45 56",
      "123 456",
      "123 243 345 465",
      "231 341 451 561",
    } do
      for _, letter in ipairs { false, "B", "H", "I" } do
        asset = Asset.new()
        asset:shape {
          mode = mode,
          attributes = { POSITION = (asset:accessor(3, hexagon)) },
          indices = letter and asset:accessor(1, { 0, 1, 2, 3, 4, 5 }, letter) or nil,
        }
        local found = first_node().mesh:get(mode < 4 and "lines" or "triangles")
        assert.equal(faces:gsub(" ", ""), table.concat(found))
      end
    end
    asset.json.meshes[1].primitives[1].mode = 0
    assert.same({ "points", 6 }, { first_node().mesh.kind, first_node().mesh.vertex_count })
  end)

  it("has flat faces and a rough metal if it gives no normals or material", function()
    asset:shape()
    local m = first_node().material
    assert.same(
      { "faceted", "pbr", 1, 1, "back" },
      { m.shading, m.model, m.metallic, m.roughness, m.cull }
    )
  end)
end)

describe("a glTF scene", function()
  it("is the default one, with its hierarchy and shared meshes", function()
    local half = math.sqrt(0.5)
    local leaf = asset:shape(
      nil,
      { name = "leaf", matrix = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1 } }
    )
    local branch = asset:add("nodes", {
      children = { leaf },
      mesh = 0,
      translation = { 0, 0, 5 },
      rotation = { 0, 0, half, half },
      scale = { 2, 1, 1 },
    })
    asset:add("scenes", { nodes = { (asset:shape(nil, { name = "elsewhere" })) } })
    asset.json.scene = asset:add("scenes", { nodes = { branch } })
    local model = asset:load(sandbox)
    assert.is_nil(model:find "elsewhere")
    near({ 0, 2, 5 }, model:find("leaf"):world_matrix():point { 0, 0, 0 })
    assert.equal(model.children[1].mesh, model:find("leaf").mesh)
    near(2, rast.mesh.load(sandbox:path "a.glb"):area(), 1e-6)
    meshes.assert_raises(function() asset:load(sandbox, { max_triangles = 1 }) end, "max_triangles")
  end)

  it("has cameras that look down their node's -Z", function()
    asset:add("cameras", { type = "perspective", perspective = { yfov = 0.5, znear = 0.25 } })
    asset:add(
      "cameras",
      { type = "orthographic", orthographic = { ymag = 3, znear = 0, zfar = 9 } }
    )
    asset:add("nodes", { camera = 0, translation = { 1, 2, 3 }, rotation = { 0, 1, 0, 0 } })
    asset:add("nodes", { camera = 1 })
    local first, second = table.unpack(asset:load(sandbox).children)
    near({ 0, 0, -4 }, first:view_matrix():point { 1, 2, 7 })
    assert.same({ 0.5, 0.25, 6, 9 }, { first.fov, first.near, second.height, second.far })
  end)

  describe("with a lamp 2 above a matte card", function()
    local function brightness(light, options)
      asset = Asset.new()
      asset.json.extensions = { KHR_lights_punctual = { lights = { light } } }
      asset:add("materials", { pbrMetallicRoughness = { metallicFactor = 0 } })
      local card = asset:accessor(3, { -1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0 })
      asset:shape { mode = 5, material = 0, attributes = { POSITION = card } }
      asset:add(
        "nodes",
        { translation = { 0, 0, 2 }, extensions = { KHR_lights_punctual = { light = 0 } } }
      )
      local scene = rast.scene { ambient = 0 }
      scene:add(asset:load(sandbox, options))
      return drawing.linear(drawing.exact_frame(9, 9):render(scene), 4, 4).x / 0.97
    end

    it("is lit in candelas and lux, up to the lamp's range", function()
      near(1 / math.pi, brightness { type = "directional" }, 1e-3)
      near(2 / math.pi, brightness { type = "point", intensity = 8 }, 1e-3)
      near(2 / math.pi, brightness { type = "spot", intensity = 8 }, 1e-3)
      near(2 / math.pi * 15 / 16, brightness { type = "point", intensity = 8, range = 4 }, 1e-3)
      near(0, brightness { type = "point", intensity = 8, range = 1.9 })
    end)

    it("is exposed for a bright lamp, and looks the same at another size", function()
      near(2, brightness { type = "point", intensity = 50000 }, 1e-2)
      local light = { type = "point", intensity = 8, range = 4 }
      near(brightness(light), brightness(light, { size = 100 }), 1e-4)
    end)
  end)
end)

describe("a glTF material", function()
  local function load_material(material)
    asset:shape { material = asset:add("materials", material) }
    local nodes = asset:load(sandbox).children
    return nodes[#nodes].material
  end

  local function add_texture(sampler)
    rast.texture({ width = 1, height = 1, pixels = "\10\20\30\255" }):save(sandbox:path "t.png")
    local image = asset:add("images", { bufferView = (asset:view(sandbox:read "t.png")) })
    return (
      asset:add(
        "textures",
        { source = image, sampler = sampler and asset:add("samplers", sampler) }
      )
    )
  end

  it("has its alpha mode, its sides and its extensions", function()
    assert.equal("opaque", load_material({ name = "plain" }).alpha_mode)
    assert.equal("blend", load_material({ alphaMode = "BLEND" }).alpha_mode)
    local mask = load_material { alphaMode = "MASK", doubleSided = true }
    assert.same({ 0.5, "none" }, { mask.alpha_cutoff, mask.cull })
    assert.equal("unlit", load_material({ extensions = { KHR_materials_unlit = {} } }).model)
    local strength = { KHR_materials_emissive_strength = { emissiveStrength = 4 } }
    near(
      { 4, 2, 0 },
      load_material({ emissiveFactor = { 1, 0.5, 0 }, extensions = strength }).emissive.rgb
    )
  end)

  it("has its samplers, UV sets and texture transforms", function()
    local transform =
      { offset = { 0.5, 0.25 }, rotation = math.pi / 2, scale = { 2, 3 }, texCoord = 1 }
    local material = load_material {
      normalTexture = {
        index = add_texture { magFilter = 9728, wrapS = 33071, wrapT = 33648 },
        scale = 2,
      },
      occlusionTexture = {
        index = add_texture(),
        strength = 0.5,
        extensions = { KHR_texture_transform = transform },
      },
    }
    assert.same(
      { "nearest", { "clamp", "mirror" } },
      { material.normal_map.filter, material.normal_map.wrap }
    )
    assert.same({ 2, 0.5 }, { material.normal_scale, material.occlusion_strength })
    assert.same({ 1, 2 }, { material.normal_map_uv_set, material.occlusion_map_uv_set })
    -- glTF's (1, 1) is scaled to (2, 3), turned to (3, -2) and moved to (3.5, -1.75), v down.
    near({ 3.5, 2.75 }, material.occlusion_map_transform:point { 1, 0 }, 1e-6)
  end)

  it("shows without a picture that is missing, damaged or outside the root", function()
    for uri, pattern in pairs {
      ["none.png"] = "none.png",
      ["data:image/png;base64,AAAA"] = "images%[0%]",
      ["../none.png"] = "'root' option",
    } do
      asset = Asset.new()
      local info =
        { index = (asset:add("textures", { source = (asset:add("images", { uri = uri })) })) }
      local warnings, material = meshes.warnings_of(
        function() return load_material { emissiveTexture = info, emissiveFactor = { 1, 1, 1 } } end
      )
      assert.equal(1, #warnings)
      assert.matches(pattern, warnings[1])
      near({ 0, 0, 0 }, material.emissive.rgb)
    end
  end)
end)

describe("a glTF file", function()
  it("is read however an editor saved it", function()
    local file <close> = assert(io.open(CASES .. "ushort_colours.gltf"))
    local text = file:read("a"):gsub("\n", "\r\n")
    local utf16 = "\255\254" .. text:gsub(".", "%0\0")
    for _, variant in ipairs { text, "\239\187\191" .. text, utf16 } do
      local colors = rast.mesh.load(sandbox:write("a.GLTF", variant)):get "colors"
      near({ 1, 0.2, 0, 1 }, { table.unpack(colors, 1, 4) }, 1e-4)
    end
  end)

  it("names an extension that rast lacks", function()
    asset:shape()
    asset.json.extensionsUsed = { "EXT_other" }
    assert.matches("ignoring EXT_other", meshes.warnings_of(first_node)[1])
    meshes.assert_raises(
      function() rast.load(CASES .. "draco_required.gltf") end,
      "KHR_draco_mesh_compression"
    )
  end)

  it("names the place of a fault", function()
    for pattern, damage in pairs {
      ["nodes%[0%].mesh: must be the index"] = function(json) json.nodes[1].mesh = 1 end,
      ["nodes%[0%]: .*cycle"] = function(json) json.nodes[1].children = { 0 } end,
      ["nodes%[0%].scale: must have 3"] = function(json) json.nodes[1].scale = { 1 } end,
      ["accessors%[0%]"] = function(json) json.accessors[1].count = 6 end,
      ["bufferViews%[0%]: runs past"] = function(json) json.bufferViews[1].byteOffset = 4 end,
      ["asset: .*not 1.0"] = function(json) json.asset.version = "1.0" end,
      ["accessors%[1%]"] = function(json)
        json.meshes[1].primitives[1].indices = asset:accessor(1, { 0, 1, 3 }, "B")
      end,
      ["meshes%[0%].*expands past the limit"] = function(json)
        json.accessors[1].bufferView, json.accessors[1].count = nil, 300000000
      end,
    } do
      asset = Asset.new()
      asset:shape()
      damage(asset.json)
      assert_refused(pattern)
    end
    local path = sandbox:write("b.gltf", '{\n"asset": {\n"version" 2 } }')
    meshes.assert_raises(function() rast.load(path) end, "b.gltf: line 3: not valid JSON")
  end)

  it("is refused if it is cut short, or its buffer is missing", function()
    asset:shape()
    local bytes = asset:glb()
    for length = 0, #bytes - 1, 7 do
      local path = sandbox:write("a.glb", bytes:sub(1, length))
      meshes.assert_raises(function() rast.load(path) end, "a%.glb: %a+ %d+: ")
    end
    asset.json.buffers[1].uri = "gone.bin"
    local path = sandbox:write("a.gltf", cjson.encode(asset.json))
    meshes.assert_raises(function() rast.load(path) end, 'buffers%[0%]: cannot read "gone.bin"')
  end)
end)
