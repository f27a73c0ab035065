local Sandbox = require "spec.support.sandbox"
local files = require "rast.model.files"
local lfs = require "lfs"
local meshes = require "spec.support.meshes"
local rast = require "rast"
local surfaces = require "spec.support.surfaces"
local tree = require "rast.model.tree"

local near, CASES = meshes.assert_numbers, "spec/fixtures/cases/"
local TRIANGLE = "v 0 0 0\nv 3 0 0\nv 0 4 0\nvt 0 0\n"

local sandbox
before_each(function() sandbox = Sandbox.new() end)
after_each(function() sandbox:remove() end)

local function save_picture(name, red, green, blue)
  local pixels = string.char(red, green, blue, 255)
  rast.texture({ width = 1, height = 1, pixels = pixels }):save(sandbox:path(name))
end

---The material that a library of these statements gives, and the warnings.
local function material_of(statements)
  sandbox:write("m.mtl", "newmtl m\n" .. statements)
  local path = sandbox:write("m.obj", "mtllib m.mtl\nusemtl m\n" .. TRIANGLE .. "f 1/1 2/1 3/1")
  local warnings, model = meshes.warnings_of(function() return rast.load(path) end)
  return model.material, warnings
end

describe("rast.load", function()
  it("makes a node of each object, group and material", function()
    local body = "o car\ng wheel\nf 1 2 3\ng door\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n"
    local more = "g wheel\nusemtl\nf 1 2 3\no road\nl 1 2\n"
    local model = rast.load(sandbox:write("town.obj", TRIANGLE .. body .. more))
    assert.same(
      { "town", "car", "road" },
      { model.name, model.children[1].name, model.children[2].name }
    )
    assert.equal(2, model:find("wheel").mesh.triangle_count)
    assert.equal("door", model:find("b").parent.name)
    assert.equal("lines", model:find("road").mesh.kind)
  end)

  it("shades across the borders of materials", function()
    local text = TRIANGLE .. "v 0 -4 1\nusemtl a\nf 1 2 3\nusemtl b\nf 1 4 2\n"
    local parts = rast.load(sandbox:write("roof.obj", text)).children
    assert.same(
      { table.unpack(parts[1].mesh:get "normals", 1, 3) },
      { table.unpack(parts[2].mesh:get "normals", 1, 3) }
    )
  end)

  it("fits and turns a model, and leaves its own transform free", function()
    for _, name in ipairs { "survey_coordinates.obj", "two_solids.stl" } do
      local low, high = rast.load(CASES .. name):bounds()
      local sides = (high - low) * 2 / math.max((high - low):unpack())
      local model = rast.load(CASES .. name, { size = 2, up = "z" })
      model.position = { 0, 1, 0 }
      low, high = model:bounds()
      near({ -sides.x / 2, 1, -sides.y / 2 }, low)
      near({ sides.x / 2, 1 + sides.z, sides.y / 2 }, high)
    end
    near({ 2, 1.25, 0 }, select(2, rast.load(CASES .. "big_endian.ply", { up = "z" }):bounds()))
  end)

  it("checks its options", function()
    for message, options in pairs {
      ["8 triangles are more than 'max_triangles'"] = { max_triangles = 7 },
      ["did you mean 'size'"] = { sise = 1 },
      ["'size' must be a positive number"] = { size = 0 },
      ["'up': unknown value 'x'"] = { up = "x" },
      ["'root' must be a folder"] = { root = sandbox:path "none" },
    } do
      assert.error_matches(function() rast.load(CASES .. "two_solids.stl", options) end, message)
    end
    assert.error_matches(function() rast.load "none.obj" end, "cannot read none.obj")
  end)
end)

describe("MTL", function()
  for _, path in ipairs {
    "names_with_spaces/garden bench",
    "backslash_texture/panel",
    "texture_letter_case/panel",
    "black_kd_with_texture/panel",
  } do
    it("finds the picture of " .. path, function()
      local material = rast.load(CASES .. path .. ".obj").material
      near({ 1, 1, 1 }, material.color)
      near({ 1, 0, 0 }, material.texture:get(0, 0), 0.1)
    end)
  end

  it("holds in the other cases", function()
    near({ 1, 0, 0 }, rast.load(CASES .. "bom_crlf/panel.obj").material.color)
    local pair = tree.meshes(rast.load(CASES .. "d_and_tr/pair.obj"))
    assert.same({ 1, 0.25 }, { pair[1].node.material.opacity, pair[2].node.material.opacity })
    local material = rast.load(CASES .. "map_options/panel.obj").material
    near({ 0.5, 1 }, material.texture_transform:point { 0, 1 })
    assert.equal("clamp", material.texture.wrap)
    local warnings, model = meshes.warnings_of(
      function() return rast.load(CASES .. "missing_mtl.obj") end
    )
    assert.matches("not_shipped.mtl", warnings[1])
    assert.same({ 1, 2 }, { #warnings, model.mesh.triangle_count })
  end)

  it("is read as exporters mean it", function()
    local material = material_of "KD 0,5\rks 1 1 1 # white\r\nNs 0\nTr 1\nKe 2 \\\n 0 0"
    near({ 0.5, 0.5, 0.5 }, material.color)
    near({ 0, 0, 0 }, material.specular)
    near({ 2, 0, 0 }, material.emissive)
    assert.equal(1, material.opacity)
    assert.equal(90, material_of("Ns 90\nillum 2").shininess)
    meshes.assert_raises(function() material_of "\nKd 1 red 0" end, 'm.mtl:3: Kd: .*"red"')
  end)

  it("tells normal maps from height maps", function()
    save_picture("blue.png", 128, 128, 255)
    save_picture("1 grey.png", 200, 200, 200)
    local normals = material_of "map_Bump -bm 0.5 blue.png"
    assert.same(
      { 0.5, true },
      { normals.normal_scale, normals.normal_map and not normals.bump_map }
    )
    for _, statement in ipairs { 'bump -bm 2 "1 grey.png"', "bump 1 grey.png -bm 2" } do
      local heights = material_of(statement)
      assert.is_truthy(heights.bump_map)
      assert.near(2 * 0.002 * 5, heights.bump_scale, 1e-9)
    end
  end)

  it("packs roughness and metallic maps into one", function()
    save_picture("rough.png", 51, 51, 51)
    save_picture("metal.png", 204, 204, 204)
    local material = material_of "map_Pr rough.png\nmap_Pm metal.png"
    assert.same({ "pbr", 1, 1 }, { material.model, material.metallic, material.roughness })
    near({ 1, 0.2, 0.8 }, material.metallic_roughness_map:get(0, 0), 1e-4)
  end)

  it("warns of a texture that is missing or damaged, and stays visible", function()
    sandbox:write("bad.png", "not a picture")
    for _, name in ipairs { "none.png", "bad.png" } do
      local material, warnings = material_of("Kd 0 0 0\nmap_Kd " .. name)
      assert.equal(1, #warnings)
      assert.matches(name, warnings[1])
      assert.is_true(not material.color or material.color.r > 0.5)
    end
  end)

  it("opens several libraries, each with textures beside it", function()
    lfs.mkdir(sandbox:path "lib")
    save_picture("lib/t.png", 0, 255, 0)
    save_picture("t.png", 255, 0, 0)
    sandbox:write("one a.mtl", "newmtl Material #1\nKd 0 0 1")
    sandbox:write("lib/two.mtl", "newmtl b\nmap_Kd t.png")
    local text = "mtllib one a.mtl lib\\two.mtl\nusemtl Material #1\nf 1 2 3\nusemtl B\nf 1 2 3"
    local parts = rast.load(sandbox:write("m.obj", TRIANGLE .. text)).children
    near({ 0, 0, 1 }, parts[1].material.color)
    near({ 0, 1, 0 }, parts[2].material.texture:get(0, 0))
  end)
end)

describe("a PLY file's textures", function()
  it("go to the faces that name them", function()
    save_picture("a.png", 255, 0, 0)
    save_picture("b.png", 0, 0, 255)
    local lines = {
      "ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment TextureFile b.png",
      "element vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 3",
      "property list uchar int vertex_indices\nproperty int texnumber\nend_header",
      "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 1\n3 0 1 2 0\n3 0 1 2 1",
    }
    local parts = rast.load(sandbox:write("scan.ply", table.concat(lines, "\n"))).children
    assert.equal(2, parts[1].mesh.face_count)
    near({ 0, 0, 1 }, parts[1].material.texture:get(0, 0))
    near({ 1, 0, 0 }, parts[2].material.texture:get(0, 0))
  end)
end)

describe("side files", function()
  local found

  before_each(function()
    for _, folder in ipairs { "model", "model/Textures", "model-two" } do
      lfs.mkdir(sandbox:path(folder))
    end
    sandbox:write("model/Textures/oak 1.png", "oak")
    sandbox:write("model-two/secret.png", "secret")
    lfs.link(sandbox:path "model-two/secret.png", sandbox:path "model/link.png", true)
    lfs.link(sandbox:path "model-two", sandbox:path "model/door", true)
    found = files.new(sandbox:path "model/m.obj")
  end)

  it("are found under the names that authors give them", function()
    for _, name in ipairs {
      "oak 1.png",
      ".\\textures\\\\OAK 1.PNG",
      "C:\\Users\\author\\Textures\\oak 1.png",
      "/home/author/work/oak 1.png",
      "file:///C:/work/oak 1.png",
      "../model/Textures/oak 1.png",
    } do
      assert.equal("oak", (found:read(name)))
    end
    assert.same({ nil, "no such file" }, { found:read "elm.png" })
  end)

  it("are never read outside the root", function()
    local wider = files.new(sandbox:path "model/m.obj", sandbox.folder)
    for _, name in ipairs {
      "../model-two/secret.png",
      "..\\model-two\\secret.png",
      sandbox:path "model-two/secret.png",
      "link.png",
      "door/secret.png",
    } do
      local bytes, reason = found:read(name)
      assert.is_nil(bytes)
      assert.matches("'root' option", reason)
      assert.equal("secret", (wider:read(name)))
    end
    assert.is_nil((found:read "secret.png"))
    assert.matches("no URLs", select(2, found:read "https://example.invalid/oak 1.png"))
  end)
end)

describe("node:save", function()
  it("writes the material that a node inherits to OBJ", function()
    local group = rast.node({ material = rast.material { color = { 1, 0, 0 } } }):add {}
    group:add { mesh = rast.mesh.box() }
    group:save(sandbox:path "red.obj")
    assert.equal(rast.vec4(1, 0, 0, 1), rast.load(sandbox:path "red.obj").material.color)
  end)

  it("leaves out a catcher of shadows, and warns that it leaves out an sdf", function()
    local scene = rast.scene()
    scene:add { mesh = rast.mesh.box() }
    scene:add { mesh = rast.mesh.plane(9), material = rast.material { model = "shadow" } }
    scene:add { sdf = rast.sdf.sphere(1) }
    for _, name in ipairs { "a.obj", "a.stl", "a.ply", "a.glb" } do
      local warnings = meshes.warnings_of(function() scene:save(sandbox:path(name)) end)
      assert.matches("no form for an implicit surface", warnings[1])
      assert.equal(12, rast.mesh.load(sandbox:path(name)).triangle_count)
    end
  end)

  it("writes OBJ with its materials, textures and placement", function()
    local texture = rast.texture { width = 1, height = 1, pixels = "\10\20\30\255", wrap = "clamp" }
    local material = rast.material {
      name = "oak\nKd 0 0 0\\",
      color = { 0.5, 0.25, 1 },
      opacity = 0.5,
      shininess = 20,
      texture = texture,
      texture_transform = rast.mat3.translate { 0.25, 0 } * rast.mat3.scale { 2, 3 },
    }
    local node = rast.node { position = { 5, 0, 0 } }
    node:add {
      name = "lid\nv 9 9 9",
      mesh = rast.mesh.box(),
      material = material,
      scale = { -2, 1, 1 },
    }
    node:add { mesh = rast.mesh.box(), position = { 0, 2, 0 } }
    node:add { mesh = rast.mesh.box(9), visible = false }
    node:save(sandbox:path "my chest.obj")
    assert.same({ "my chest.mtl", "my chest.obj", "my chest.texture1.png" }, sandbox:list())
    local loaded = rast.load(sandbox:path "my chest.obj")
    assert.same({ node:bounds() }, { loaded:bounds() })
    assert.equal(3, rast.mesh.load(sandbox:path "my chest.obj"):volume())
    local copy = loaded:find("lid_v 9 9 9").material
    for _, key in ipairs { "color", "opacity", "shininess", "texture_transform" } do
      assert.equal(material[key], copy[key])
    end
    assert.same({ texture:pixels(), "clamp" }, { copy.texture:pixels(), copy.texture.wrap })
    assert.is_nil(loaded.children[2].material.texture)
    node:save(sandbox:path "chest.stl")
    assert.equal(3, rast.mesh.load(sandbox:path "chest.stl"):volume())
  end)
end)

describe("node:simplify", function()
  local function two_hills()
    local node = rast.node()
    for shift = 0, 1 do
      local hill = surfaces.terrain(
        20,
        function(x, y) return 0.2 * math.sin(4 * (x + shift) * y) end
      )
      node:add { mesh = hill, position = { shift, 0, 0 } }
    end
    return node
  end

  it("shares a budget among the meshes, and keeps their borders", function()
    local node = two_hills()
    local copy = node:clone()
    local same, reached = node:simplify { triangles = 400 }
    assert.equal(node, same)
    assert.near(398, tree.count_triangles(node), 2)
    assert.is_true(reached > 0 and reached < 0.02)
    for _, child in ipairs(node.children) do
      assert.equal(80, surfaces.topology(child.mesh).border)
    end
    assert.equal(1600, tree.count_triangles(copy))
  end)

  it("counts each use of a mesh, and warns once if it stops short", function()
    local node, ball = rast.node(), rast.mesh.sphere(1, 16)
    for _ = 1, 3 do
      node:add { mesh = ball }
    end
    assert.equal(336, tree.count_triangles(node:simplify { ratio = 0.5 }))
    assert.equal(node.children[1].mesh, node.children[3].mesh)
    local warnings = meshes.warnings_of(function() two_hills():simplify { triangles = 10 } end)
    assert.equal(1, #warnings)
    assert.error_matches(function() node:simplify { ratio = 2 } end, "'ratio' must be from 0 to 1")
  end)
end)
