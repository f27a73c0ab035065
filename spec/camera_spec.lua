local near, rast = require "spec.support.near", require "rast"
local camera, vec3, mat4 = rast.camera, rast.vec3, rast.mat4
local QUARTER, PICTURE = math.pi / 2, { 200, 100 }

describe("a camera", function()
  it("projects to pixels from the top left, with depth along its axis", function()
    local eye = camera.perspective { position = { 0, 0, 5 }, fov = QUARTER }
    near({ 125, 37.5, 4 }, { eye:project({ 2, 1, 1 }, rast.framebuffer(200, 100)) })
    near({ 135, 57.5, 4 }, { eye:project({ 2, 1, 1 }, { 10, 20, 200, 100 }) })
    local parallel = camera.orthographic { position = { 0, 0, 5 }, height = 4 }
    near({ 150, 25, 4 }, { parallel:project({ 2, 1, 1 }, PICTURE) })
  end)

  it("has the matrices of mat4", function()
    local eye = camera.perspective {
      position = { 1, 2, 3 },
      target = { 0, 1, 0 },
      up = { 1, 1, 0 },
      fov = 1,
      near = 2,
      far = 9,
    }
    near(mat4.look_at({ 1, 2, 3 }, { 0, 1, 0 }, { 1, 1, 0 }), eye:view_matrix())
    near(mat4.perspective(1, 2, 2, 9), eye:projection_matrix(PICTURE))
    local given = camera.matrices { view = eye:view_matrix(), projection = mat4.scale(3) }
    assert.equal(eye:view_matrix(), given:view_matrix())
    assert.equal(mat4.scale(3), given:projection_matrix(PICTURE))
    near({ 1, 2, 3 }, given.position)
  end)

  it("keeps looking at its target until it is turned by hand", function()
    local eye = camera.perspective { target = { 1, 1, 1 } }
    for _, position in ipairs { vec3(4, 5, 1), vec3(1, 6, 1), vec3(1, 1, -4) } do
      eye.position = position
      near({ 100, 50, 5 }, { eye:project({ 1, 1, 1 }, PICTURE) })
    end
    eye.rotation = { 0, QUARTER, 0 }
    assert.is_nil(eye.target)
    near({ 100, 50, 2 }, { eye:project({ -1, 1, -4 }, PICTURE) })
  end)

  it("moves with its parent, whose scale leaves depths alone, and carries its children", function()
    local rig = rast.node { position = { 10, 0, 0 }, rotation = { 0, QUARTER, 0 }, scale = 2 }
    local eye = rig:add(camera.perspective { position = { 0, 0, 3 } })
    near({ 100, 50, 6 }, { eye:project({ 10, 0, 0 }, PICTURE) })
    eye.position = { 0, 3, 0 }
    near({ 10, 4, 0 }, eye:add({ position = { 0, 0, -1 } }):world_matrix():point { 0, 0, 0 })
  end)

  it("follows OpenCV's pinhole model, off centre too", function()
    local extrinsics = mat4.translate(0.3, -0.2, 6) * mat4.euler(0.4, 0.5, 0.6)
    local eye =
      camera.intrinsics { fx = 150, fy = 170, cx = 80.25, cy = 61, extrinsics = extrinsics }
    local p = extrinsics:point { 1, 2, 0.5 }
    local u, v = 150 * p.x / p.z + 80.25, 170 * p.y / p.z + 61
    near({ u + 0.5, v + 0.5, p.z }, { eye:project({ 1, 2, 0.5 }, PICTURE) })
    assert.equal(extrinsics, eye.extrinsics)
    near({ 110, 70, 10 }, { camera.intrinsics({ fx = 100 }):project({ 1, 2, 10 }, PICTURE) })
  end)

  it("unprojects what it projects", function()
    for _, eye in ipairs {
      camera.perspective { position = { 3, 4, 5 } },
      camera.orthographic { position = { 3, 4, 5 } },
      camera.intrinsics { fx = 90, cx = 10, cy = 20 },
    } do
      local x, y, depth = eye:project({ 0.1, 0.2, 0.3 }, PICTURE)
      near({ 0.1, 0.2, 0.3 }, eye:unproject(x, y, depth, PICTURE))
    end
  end)

  it("names what is wrong", function()
    for message, make in pairs {
      ["math.rad%(45%)"] = function() camera.perspective { fov = 45 } end,
      ["'near' must be above 0"] = function() camera.perspective { near = 0 } end,
      ["'far' must be beyond 'near'"] = function() camera.orthographic { near = 2, far = 1 } end,
      ["'fov' does not apply"] = function() camera.orthographic().fov = 1 end,
      ["'fx' is needed"] = function() camera.intrinsics {} end,
      ["'view' must be an invertible"] = function() camera.matrices { view = mat4.scale(0) } end,
      ["no visible mesh"] = function() camera.perspective():fit(rast.node()) end,
    } do
      assert.error_matches(make, message)
    end
  end)
end)

describe("camera:fit", function()
  local scene = rast.scene()
  local octahedron =
    rast.mesh { positions = { 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1 } }
  scene:add { mesh = octahedron, position = { 1, 2, 3 }, scale = 2 }
  scene:add { mesh = octahedron, scale = 100, material = rast.material { model = "shadow" } }

  it("keeps the direction and makes the bounding sphere touch the picture's sides", function()
    local eye = camera.perspective { position = { 9, 0, 0 }, fov = math.pi / 3 }
    assert.equal(eye, eye:fit(scene, { margin = 0 }))
    near({ 5, 2, 3 }, eye.position, 1e-6)
    near({ 1, 2, 3 }, eye.target)
    near({ 7, 2, 3 }, eye:fit(scene, { margin = 0.5, aspect = 3 }).position, 1e-6)
    near({ 1 + 2 * 13 ^ 0.5, 2, 3 }, eye:fit(scene, { margin = 0, aspect = 0.5 }).position, 1e-6)
  end)

  it("sets an orthographic camera's height", function()
    local eye = camera.orthographic():fit(scene, { margin = 0, aspect = 0.5 })
    near(8, eye.height, 1e-6)
  end)

  it("works under a parent, and for the other cameras", function()
    local rig = rast.node { position = { 5, 5, 5 }, rotation = { 1, 2, 3 }, scale = 3 }
    for _, eye in ipairs {
      rig:add(camera.perspective { fov = QUARTER }),
      camera.matrices { projection = mat4.perspective(QUARTER, 2, 1, 9) },
      camera.intrinsics { fx = 50, cx = 99.5, cy = 49.5 },
    } do
      near(
        { 100, 50, 8 ^ 0.5 },
        { eye:fit(scene, { margin = 0 }):project({ 1, 2, 3 }, PICTURE) },
        1e-6
      )
    end
  end)
end)
