local Asset, Sandbox = require "spec.support.gltf", require "spec.support.sandbox"
local near, rast = require "spec.support.near", require "rast"

local HALF = math.sqrt(0.5)

local sandbox, asset
before_each(function()
  sandbox, asset = Sandbox.new(), Asset.new()
end)
after_each(function() sandbox:remove() end)

describe("an animation", function()
  it("steps, or runs straight, or follows Hermite's cubic, and loops", function()
    local node = asset:shape(nil, { name = "it" })
    local ends = asset:accessor(3, { 0, 0, 0, 8, 0, 0 })
    local cubic = asset:accessor(3, { 9, 9, 9, 0, 0, 0, 0, 1, 0, 0, 0, 2, 8, 0, 0, 9, 9, 9 })
    asset:animation("step", node, "translation", { 1, 3 }, ends, "STEP")
    asset:animation("line", node, "translation", { 1, 3 }, ends)
    asset:animation("cubic", node, "translation", { 1, 3 }, cubic, "CUBICSPLINE")
    local model = asset:load(sandbox)
    assert.same({ name = "line", duration = 3 }, model.animations[2])
    local function at(which, t) return model:pose(which, t):find("it").position end
    near({ 0, 0, 0 }, at("step", 2.9))
    near({ 0, 0, 0 }, at("line", 0.5))
    for _, t in ipairs { 1.5, 7.5, -1.5 } do
      near({ 2, 0, 0 }, at(2, t))
    end
    -- A quarter of the way, the far value weighs 5/32 and the tangents 9/64 and -3/64 of the span.
    near({ 8 * 5 / 32, 2 * 9 / 64, -2 * 2 * 3 / 64 }, at("cubic", 1.5))
    assert.error_matches(function() model:pose "lien" end, "did you mean 'line'")
    assert.error_matches(function() model:pose(4, 0) end, "from 1 to 3")
    assert.error_matches(function() model:pose(1, 0 / 0) end, "finite")
  end)

  it("turns at an even pace the short way round, from quantized keys too", function()
    local keys = asset:accessor(4, { 0, 0, 0, 32767, 0, 0, -23170, -23170 }, "h", true)
    asset:animation("turn", asset:shape(), "rotation", { 0, 1 }, keys)
    local turned = asset:load(sandbox):pose(1, 1 / 3).children[1].rotation * rast.vec3(1, 0, 0)
    near({ math.sqrt(0.75), 0.5, 0 }, turned, 1e-6)
  end)

  it("undoes one that moved the same node, and leaves others", function()
    local first, second = asset:shape(), asset:shape()
    local keys = asset:accessor(3, { 2, 2, 2, 2, 2, 2 })
    asset:animation("grow", first, "scale", { 0, 1 }, keys)
    asset:animation("other", second, "scale", { 0, 1 }, keys)
    asset:animation("move", first, "translation", { 0, 1 }, keys)
    local nodes = asset:load(sandbox):pose("grow"):pose("other"):pose("move").children
    assert.same({ 1, 2, 2 }, { nodes[1].scale.x, nodes[1].position.x, nodes[2].scale.x })
  end)
end)

describe("morph targets", function()
  it("add their offsets, by the node's weights until they are animated", function()
    local targets = {
      { POSITION = (asset:accessor(3, { 0, 0, 0, 2, 0, 0, 0, 0, 0 })) },
      { POSITION = (asset:accessor(3, { 0, 0, 0, 0, 0, 4, 0, 0, 0 })) },
    }
    local node = asset:shape({ targets = targets }, { weights = { 0.5, 0 } })
    asset:add("nodes", { mesh = 0 })
    asset:animation("morph", node, "weights", { 0, 1 }, (asset:accessor(1, { 0, 0, 1, 0.5 })))
    local model = asset:load(sandbox)
    near({ 2, 1, 0 }, select(2, model:bounds()))
    near({ 1.5, 1, 0.5 }, select(2, model:pose(1, 0.25):bounds()))
    assert.same(Asset.TRIANGLE, model.children[2].mesh:get "positions")
  end)
end)

describe("a skin", function()
  -- The second joint stands at (1, 0, 0), and has a quarter turn about z behind it at t = 1. The
  -- vertices follow the first joint, the second, and both.
  local BENT = { 0, 0, 0, 1, 1, 0, 0.5, 0.5, 0 }

  before_each(function()
    local _, skinned = asset:shape({
      attributes = {
        POSITION = asset:accessor(3, { 0, 0, 0, 2, 0, 0, 1, 1, 0 }),
        NORMAL = asset:accessor(3, { 1, 0, 0, 1, 0, 0, 1, 0, 0 }),
        JOINTS_0 = asset:accessor(4, { 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0 }, "B"),
        WEIGHTS_0 = asset:accessor(4, { 1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0 }),
      },
    }, { name = "skin", translation = { 50, 0, 0 } }) -- which glTF says to ignore
    local elbow = asset:add("nodes", { name = "elbow", translation = { 1, 0, 0 } })
    local binds = { rast.mat4():unpack() }
    table.move({ rast.mat4.translate({ -1, 0, 0 }):transpose():unpack() }, 1, 16, 17, binds)
    skinned.skin = asset:add("skins", {
      joints = { asset:add("nodes", { children = { elbow } }), elbow },
      inverseBindMatrices = (asset:accessor(16, binds)),
    })
    local keys = asset:accessor(4, { 0, 0, 0, 1, 0, 0, HALF, HALF, 0, 0, 0, 1 })
    asset:animation("bend", elbow, "rotation", { 0, 1, 2 }, keys)
  end)

  local function shown(model, name)
    local node = model:find "skin"
    return node.mesh:transform(node:world_matrix()):get(name or "positions")
  end

  it("blends its joints' matrices, for positions, normals and bounds", function()
    local model = asset:load(sandbox):pose("bend", 1)
    near(BENT, shown(model), 1e-5)
    near({ 1, 0, 0, 0, 1, 0, HALF, HALF, 0 }, shown(model, "normals"), 1e-5)
    near({ 1, 1, 0 }, select(2, model:bounds()), 1e-5)
    model.scale = 3
    near({ 3, 3, 0 }, select(2, model:pose("bend", 1):bounds()), 1e-4)
  end)

  it("follows a joint that a script turns", function()
    local model = asset:load(sandbox)
    model:find("elbow").rotation = { 0, 0, math.pi / 2 }
    near(BENT, shown(model:pose()), 1e-5)
  end)

  it("moves apart from its clone's", function()
    local model = asset:load(sandbox)
    near(BENT, shown(model:clone():pose("bend", 1)), 1e-5)
    near({ 0, 0, 0, 2, 0, 0, 1, 1, 0 }, shown(model), 1e-5)
  end)

  it("is drawn anew in each pose", function()
    local scene, frame = rast.scene(), rast.framebuffer(32, 32)
    local model, camera =
      scene:add(asset:load(sandbox)), rast.camera.perspective { position = { 0, 0, 6 } }
    local at_rest = frame:render(scene, camera):pixels()
    model:pose("bend", 0.4)
    local reused = frame:render(scene, camera):pixels()
    model:remove()
    scene:add(asset:load(sandbox)):pose("bend", 0.4)
    assert.is_true(reused ~= at_rest and reused == frame:render(scene, camera):pixels())
  end)

  it("is saved with its animation, resized and in mid-pose too", function()
    asset:load(sandbox, { size = 4 }):pose("bend", 0.5):save(sandbox:path "b.glb")
    Asset.validate(sandbox, "b.glb")
    near(
      { -2, 0, 0, 0, 2, 0, -1, 1, 0 },
      shown(rast.load(sandbox:path "b.glb"):pose("bend", 1)),
      1e-4
    )
  end)

  it("is refused if a vertex names a joint that it lacks", function()
    table.remove(asset.json.skins[1].joints)
    assert.error_matches(function() asset:load(sandbox) end, "uses joint 1")
  end)
end)
