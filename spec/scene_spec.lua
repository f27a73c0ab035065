local core, rast = require "rast.core", require "rast"
local near = require "spec.support.near"
local vec3, mat4 = rast.vec3, rast.mat4
local QUARTER = math.pi / 2

local function names(nodes)
  local list = {}
  for i, node in ipairs(nodes) do
    list[i] = node.name
  end
  return table.concat(list)
end

local function family()
  local root = rast.node { name = "r" }
  local a, b, c = root:add { name = "a" }, root:add { name = "b" }, root:add { name = "c" }
  return root, a, b, c
end

describe("a node's transform", function()
  it("scales, rotates, then translates, inside its parent's", function()
    local parent = rast.node { position = { 1, 0, 0 }, rotation = { 0, 0, QUARTER }, scale = 2 }
    local child = parent:add { position = { 1, 0, 0 }, scale = { 1, 3, 1 } }
    near({ -5, 2, 0 }, child:world_matrix():point { 0, 1, 0 })
    near(mat4.euler(1, 2, 3), rast.node({ rotation = { 1, 2, 3 } }).matrix)
  end)

  it("reads back in the form it was given", function()
    local node, q =
      rast.node { rotation = { 1, 2, 3 }, scale = 2 }, rast.quat.rotate(1, { 0, 1, 0 })
    assert.equal(vec3(1, 2, 3), node.rotation)
    assert.equal(vec3(2), node.scale)
    node.rotation = q
    assert.equal(q, node.rotation)
  end)

  it("keeps a matrix's shear while only the position changes", function()
    local node = rast.node { matrix = mat4.translate(1, 2, 3) * mat4.shear { xy = 2 } }
    assert.equal(vec3(1, 2, 3), node.position)
    node.position = { 4, 5, 6 }
    assert.equal(mat4.translate(4, 5, 6) * mat4.shear { xy = 2 }, node.matrix)
    node.matrix = mat4.translate(1, 0, 0) * mat4.scale(2)
    node.rotation = { 0, 0, QUARTER }
    near({ 1, 2, 0 }, node.matrix:point { 1, 0, 0 })
  end)

  it("refuses what is not finite, and unknown fields", function()
    local node = rast.node() --[[@as table]]
    for key, value in pairs {
      position = { 0, 0 / 0, 0 },
      rotation = { 0, 0, 0, 0 },
      scale = 1 / 0,
      matrix = mat4.scale(0 / 0),
      id = 0,
      name = 1,
      mesh = {},
      parent = node,
      children = {},
      postion = 1,
    } do
      assert.error_matches(function() node[key] = value end, "'" .. key .. "'")
    end
    assert.equal(mat4(), node.matrix)
  end)
end)

describe("the graph", function()
  it("keeps children in order as they move and leave", function()
    local root, a, b, c = family()
    assert.equal(b, b:remove())
    assert.same({ "ac" }, { names(root.children), b.parent })
    root:add(b)
    root:add(a)
    assert.equal("cba", names(root.children))
    c:add(a)
    assert.equal(c, a.parent)
    assert.equal(c, root:remove(c))
    assert.equal("b", names(root.children))
    assert.error_matches(function() root:remove(a) end, "not a child")
  end)

  it("finds by name, depth first", function()
    local root, a, _, c = family()
    local deep = a:add({}):add { name = "b" }
    assert.equal(deep, root:find "b")
    assert.equal(c, root:find "c")
    assert.equal(root, root:find "r")
    assert.is_nil(a:find "c")
  end)

  it("refuses exactly the additions that would make a cycle", function()
    math.randomseed(1)
    local nodes = {}
    for i = 1, 12 do
      nodes[i] = rast.node()
    end
    for _ = 1, 1000 do
      local parent, child = nodes[math.random(12)], nodes[math.random(12)]
      local above, before = parent, child.parent
      while above and above ~= child do
        above = above.parent
      end
      local added, message = pcall(parent.add, parent, child)
      assert(added == not above and child.parent == (added and parent or before))
      assert(added or tostring(message):find "cycle")
    end
  end)

  it("keeps alive what it links, and lets go of what was removed", function()
    local watched = setmetatable({}, { __mode = "v" })
    local leaf = rast.node({ position = { 1, 0, 0 } }):add {}
    watched[1] = leaf:add({}):remove()
    leaf:add { name = "kept" }
    collectgarbage()
    assert.same({ "kept" }, { names(leaf.children), watched[1] })
    assert.equal(vec3(1, 0, 0), leaf:world_matrix():point { 0, 0, 0 })
  end)

  it("may be very deep or very wide", function()
    local point, deep, wide = rast.mesh { positions = { 0, 0, 0 } }, rast.node(), rast.node()
    local tip = deep
    for i = 1, 30000 do
      tip = tip:add { position = { 1, 0, 0 } }
      wide:add { mesh = point, position = { i, 0, 0 } }
    end
    tip.mesh, tip.name = point, "tip"
    assert.equal(vec3(30000, 0, 0), deep:clone():find("tip"):bounds())
    assert.equal(vec3(30000, 0, 0), select(2, wide:bounds()))
  end)

  it("gives unique ids until one is assigned above", function()
    local root, a, b = family()
    local below, own = a:add {}, a.id
    assert.is_true(a.id > 0 and a.id ~= b.id and a.id ~= below.id and a.id ~= root:clone().id)
    root.id, a.id = 3, 7
    assert.same({ 3, 7, 7 }, { b.id, a.id, below.id })
    root.id, a.id = nil, nil
    assert.equal(own, a.id)
  end)

  it("says how to add a mesh", function()
    local mesh = rast.mesh { positions = { 0, 0, 0 } } --[[@as any]]
    assert.error_matches(function() rast.scene():add(mesh) end, "add { mesh = ... }")
  end)
end)

describe("a clone", function()
  it("shares meshes and materials, and nothing else", function()
    local root, a = family()
    a.mesh, a.material, a.animations =
      rast.mesh { positions = { 0, 0, 0 } }, rast.material(), { { name = "run" } }
    a:add(rast.light.spot { name = "lamp", angle = 0.25 })
    a:add(rast.camera.perspective { name = "eye", fov = 0.5 })
    local copy = a:clone()
    copy.position = { 1, 2, 3 }
    assert.is_true(copy.mesh == a.mesh and copy.material == a.material and copy.parent == nil)
    assert.same(
      { 0.25, 0.5, "run" },
      { copy:find("lamp").angle, copy:find("eye").fov, copy.animations[1].name }
    )
    assert.equal(vec3(0), a.position)
    assert.are_not.equal(a.children[1], copy.children[1])
    assert.equal("abc", names(root:clone().children))
  end)

  it("lets a loader's attachment follow the nodes that it names", function()
    local root, a, b = family()
    local function clone(self, _, copies) return { joint = copies[self.joint] } end
    core.attach(a, { joint = b, clone = clone })
    core.attach(b, names)
    local copy = root:clone()
    assert.equal(copy:find "b", core.attachment(copy:find "a").joint)
    assert.equal(names, core.attachment(copy:find "b"))
  end)
end)

describe("bounds", function()
  it("are tight to the vertices under any transform", function()
    math.randomseed(2)
    for _, count in ipairs { 1, 2, 15, 16, 17, 50, 40000 } do
      local points, parent = {}, rast.node { rotation = { 1, 2, count }, scale = { 1, -2, 3 } }
      for i = 1, count do
        points[i] = vec3(math.random(), math.random(), math.random())
      end
      points[count] = vec3(3, -2, 5)
      local node = parent:add { mesh = rast.mesh { positions = points }, position = { 4, 5, 6 } }
      local world, low, high = node:world_matrix(), vec3(math.huge), vec3(-math.huge)
      for _, point in ipairs(points) do
        low, high = low:min(world:point(point)), high:max(world:point(point))
      end
      near(low, node:bounds(), 1e-5)
      near(high, select(2, parent:bounds()), 1e-5)
    end
  end)

  it("keep survey coordinates exact", function()
    local mesh = rast.mesh { positions = { 5e6, 0, 0, 5e6 + 0.01, 0, 0 } }
    local low, high = rast.node({ mesh = mesh, rotation = { 0, 0, math.pi / 3 } }):bounds()
    near({ 2.5e6, 2.5e6 + 0.005 }, { low.x, high.x }, 1e-6)
  end)

  it("leave out what is hidden, and refuse a closed mesh", function()
    local scene, mesh = rast.scene(), rast.mesh { positions = { 1, 2, 3 } }
    local node = scene:add({ visible = false }):add { mesh = mesh }
    assert.is_nil(scene:bounds())
    node.parent.visible = true
    assert.equal(vec3(1, 2, 3), scene:bounds())
    mesh:close()
    assert.error_matches(function() scene:bounds() end, "closed mesh")
  end)
end)

describe("scenes and lights", function()
  it("read back their options", function()
    local scene = rast.scene { background = { 1, 0, 0, 0.5 }, exposure = 2, tonemap = "aces" }
    assert.same(
      { 0.5, 2, "aces" },
      { scene.background.w, scene.exposure, scene.tonemap, scene.studio }
    )
    scene.background, scene.studio = "environment", false
    assert.same({ "environment", false }, { scene.background, scene.studio })
    local light =
      rast.light.spot { position = { 1, 2, 3 }, direction = { 0, 0, -2 }, intensity = 4 }
    assert.same(
      { "spot", 4, false, 0 },
      { light.kind, light.intensity, light.shadow, light.radius }
    )
    assert.equal(vec3(1, 2, 1), light.position + light.direction)
    light.shadow = true
    assert.is_true(light.shadow)
  end)

  it("name what is wrong", function()
    local light, scene =
      rast.light, --[[@as table]]
      rast.scene --[[@as function]]
    assert.error_matches(function() scene { background = "enviroment" } end, '"environment"')
    assert.error_matches(function() light.point { angle = 1 } end, "unknown option 'angle'")
    assert.error_matches(function() light.spot { angle = 30 } end, "math.rad")
    assert.error_matches(
      function() light.directional { direction = { 0, 0, 0 } } end,
      "not all zero"
    )
    assert.error_matches(function() light.point { shadow = "soft" } end, "rast.shadow")
  end)
end)
