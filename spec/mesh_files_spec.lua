local Sandbox = require "spec.support.sandbox"
local core = require "rast.core"
local meshes = require "spec.support.meshes"
local rast = require "rast"
local surfaces = require "spec.support.surfaces"

local near, CASES = meshes.assert_numbers, "spec/fixtures/cases/"
local CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"

local function read(format, bytes)
  local file = core.read_model("test." .. format, format, bytes)
  return file.polygons or file.lines or file.points
end

local function assert_refused(format, bytes, message)
  meshes.assert_raises(function() read(format, bytes) end, message)
end

local function contents(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function check_table(folder)
  for line in io.lines(folder .. "expected.tsv") do
    local row = {}
    for cell in line:gmatch "[^\t]+" do
      row[#row + 1] = tonumber(cell) or cell
    end
    if type(row[2]) == "number" then
      it(row[1] .. " has its triangles and its bounds", function()
        for _, load in ipairs { rast.mesh.load, rast.load } do
          local _, loaded = meshes.warnings_of(function() return load(folder .. row[1]) end)
          local low, high = loaded:bounds()
          local tolerance = 1e-5 * (high - low):length()
          near({ table.unpack(row, 3, 5) }, low, tolerance)
          near({ table.unpack(row, 6, 8) }, high, tolerance)
          assert.equal(
            row[2],
            loaded.triangle_count or require("rast.model.tree").count_triangles(loaded)
          )
        end
      end)
    end
  end
end

describe("the cases", function()
  check_table(CASES)

  it("are closed where they should be", function()
    for name, volume in pairs {
      ["line_continuation.obj"] = 2.5,
      ["vertex_index.ply"] = 2.5,
      ["big_endian.ply"] = 2.5,
      ["survey_coordinates.obj"] = 0.0006,
      ["tabs_no_final_newline.obj"] = 2 * 2.5 * 3.25 / 6,
      ["binary_header_solid.STL"] = 2 * 2.5 * 3.25 / 6,
    } do
      local mesh = rast.mesh.load(CASES .. name)
      assert.near(1, mesh:volume() / volume, 1e-5)
      assert.equal(0, surfaces.topology(mesh).border)
    end
    assert.equal(
      4,
      surfaces.topology(rast.mesh.load(CASES .. "negative_indices_interleaved.obj")).euler
    )
  end)

  it("have the traits that they stand for", function()
    assert.equal(7, rast.mesh.load(CASES .. "concave_ngon.obj"):area())
    assert.is_nil(rast.mesh.load(CASES .. "vt_indices_without_vt.obj"):get "uvs")
    local colors = rast.mesh.load(CASES .. "vertex_colours.obj"):get "colors"
    assert.same({ 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 0, 1 }, colors)
    for _, name in ipairs { "mixed_face_forms.obj", "zero_normals.stl" } do
      local mesh = rast.mesh.load(CASES .. name)
      near(mesh:with_normals({ crease = 0 }):get "normals", mesh:get "normals")
    end
    assert.error_matches(
      function() rast.load(CASES .. "cut_short.stl") end,
      "cut_short.stl: too short"
    )
  end)
end)

if os.getenv "RAST_TEST_DATA" then
  describe("other people's models", function() check_table(os.getenv "RAST_TEST_DATA" .. "/") end)
end

describe("each text format", function()
  local function utf16(order, text)
    return string.pack(order .. "I2", 0xFEFF)
      .. text:gsub(".", function(c) return string.pack(order .. "I2", c:byte()) end)
  end

  for _, name in ipairs { "line_continuation.obj", "two_solids.stl", "vertex_index.ply" } do
    it("reads " .. name .. " however it was saved", function()
      local format, text = name:sub(-3), contents(CASES .. name):gsub("\r", "")
      local clean = read(format, text)
      for _, variant in ipairs {
        (text:gsub("\n", "\r\n")),
        (text:gsub("\n", "\r")),
        (text:gsub("\n", " \t\n")),
        (text:gsub(" ", "\t  ")),
        (text:gsub("(%d)%.(%d)", "%1,%2")),
        (text:gsub("%s+$", "")),
        text:upper(),
        text .. "\26",
        "\239\187\191" .. text,
        utf16("<", (text:gsub("\n", "\r\n"))),
        utf16(">", text),
      } do
        local mesh = read(format, variant)
        assert.same(clean:get "positions", mesh:get "positions")
        assert.same(clean:get "faces", mesh:get "faces")
      end
    end)
  end
end)

describe("OBJ", function()
  it("reads numbers as Lua does", function()
    math.randomseed(5)
    local words = { "+1", "-.5", "5.", "1e3", "1.5E-3", "-0", "000012.50", "0." .. ("3"):rep(40) }
    for _, form in ipairs { "%.1f", "%.6f", "%.8f", "%.9f", "%.17g", "%e", "%.0f" } do
      for power = -6, 12 do
        words[#words + 1] = form:format((math.random() - 0.5) * 10 ^ power)
      end
    end
    for _, word in ipairs(words) do
      local x = read("obj", "v " .. word .. " 0 0"):get("positions")[1] -- one point is held exactly
      assert.near(tonumber(word), x, math.abs(x) * 1e-15)
    end
    assert.equal(150, read("obj", "v 1.5D+02 0 0"):get("positions")[1])
  end)

  it("follows smoothing groups", function()
    local function normals(first, second)
      local faces = ("s %s\nf 1 2 3\ns %s\nf 1 4 2\n"):format(first, second)
      return read("obj", CORNERS .. faces):get "normals"
    end
    near({ 0, math.sqrt(0.5), math.sqrt(0.5) }, rast.vec3(table.unpack(normals(1, 1), 1, 3)))
    for _, groups in ipairs { { 1, 2 }, { "off", "off" }, { 0, 1 } } do
      assert.same(
        { 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0 },
        normals(table.unpack(groups))
      )
    end
  end)

  it("smooths across repeated positions, except at a sharp edge", function()
    local function roof(height)
      local left = ("v 0 0 0\nv 0 1 0\nv -1 0 %g\n"):format(-height)
      local right = ("v 0 1 0\nv 0 0 0\nv 1 0 %g\n"):format(-height)
      return read("obj", left .. right .. "f 1 2 3\nf 4 5 6\n")
    end
    local function first(mesh) return rast.vec3(table.unpack(mesh:get "normals", 1, 3)) end
    local gentle = roof(0.2)
    assert.equal(6, gentle.vertex_count)
    near({ 0, 0, 1 }, first(gentle))
    near({ 0, 0, 1 }, first(gentle:transform(rast.mat4.scale(2))))
    near(rast.vec3(-0.2, 0, 1):normalize(), first(gentle:with_normals {}))
    near(rast.vec3(-1, 0, 1):normalize(), first(roof(1)))
  end)

  it("reads lines, points, sRGB colours and normals that are not numbers", function()
    local file = core.read_model("test.obj", "obj", CORNERS .. "l 1/1 2/2 -1\np 3 3 4\n")
    assert.same({ 1, 2, 2, 3 }, file.lines:get "lines")
    assert.same({ 0, 1, 0, 0, 0, 1 }, file.points:get "positions")
    near(
      { 1, 0.21586, 0, 1, 1, 1, 1, 1 },
      read("obj", "v 0 0 0 255 128 0\nv 1 0 0"):get "colors",
      1e-5
    )
    local mesh = read("obj", CORNERS .. "vn nan -1.#IND00 0\nvn 1 0 0\nf 1//1 2//2 3//1\n")
    assert.same({ 0, 0, 1, 1, 0, 0, 0, 0, 1 }, meshes.by_corner(mesh, "normals", 3))
  end)

  it("keeps unused vertices unless they widen the bounds", function()
    assert.equal(4, read("obj", "v .1 .1 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 2 3 4").vertex_count)
    assert.equal(3, read("obj", CORNERS .. "f 1 2 3").vertex_count)
  end)

  it("reads runs of like lines as it reads lines set apart, whatever interrupts them", function()
    math.randomseed(8)
    local random, lines, count = math.random, {}, 300
    local function any(list) return list[random(#list)] end
    local endings = { "\n", "\n", "\n", "\r\n", " \n", " \r\n", " # remark\n", "\r" }
    for i = 1, count do
      local form = any { "v %.3f %.9g %.15f", "v %.3f %.9g %.15f", "v %e %f %.0f 1" }
      lines[i] = form:format(random(), -random(), random()) .. any(endings)
    end
    for i = 1, count do
      lines[#lines + 1] = ("vt %d 0\nvn %d 1 0\n"):format(i, i)
    end
    local forms = { "%d", "%d/%d", "%d//%d", "%d/%d/%d", "%d/%d/", "%09d", "%d/0/%d" }
    for _ = 1, 200 do
      local usual = any(forms)
      for _ = 1, random(8) do
        local corners = {}
        for k = 1, random(3, 5) do
          local form = random(20) == 1 and any(forms) or usual
          corners[k] = form:format(random(count), random(count), random(count))
        end
        lines[#lines + 1] = "f " .. table.concat(corners, " ") .. any(endings)
      end
    end
    local together, apart =
      read("obj", table.concat(lines)), read("obj", table.concat(lines, "#\n"))
    for _, name in ipairs { "positions", "faces", "uvs", "normals" } do
      assert.same(apart:get(name), together:get(name))
    end
    for _, face in ipairs { "f 1 2", "f 1 2 0", "f 1 2 5", "f 1 2 3x", "f 1 2 100000001" } do
      assert_refused("obj", CORNERS .. "f 1 2 3\n" .. face .. "\n", "test.obj:6: ")
    end
  end)

  it("gives the same mesh from a file of many chunks", function()
    local lines, count = {}, 30000
    for i = 1, count do
      local form = i % 2 == 0 and "-3/-1 \\\r\n-2/-1 \\\r\n-1/-1"
        or ("%d %d %d"):format(3 * i - 2, 3 * i - 1, 3 * i)
      lines[i] = ("v %d 0 0\nv %d 1 0\nv %d 0 1\nvt %d 0\nf %s\n"):format(i, i, i, i, form)
    end
    local mesh = read("obj", table.concat(lines))
    local triangles, uvs = mesh:get "triangles", mesh:get "uvs"
    for corner = 1, 3 * count do
      local face = (corner + 2) // 3
      if triangles[corner] ~= corner or uvs[2 * corner - 1] ~= (face % 2 == 0 and face or 0) then
        error("corner " .. corner)
      end
    end
    assert_refused("obj", table.concat(lines) .. "f 1 2 90001", "test.obj:180001: ")
  end)

  it("names the line of a fault", function()
    for tail, message in pairs {
      ["f 1 2 5"] = 'a vertex that the file has, got "5"',
      ["f 0 1 2"] = 'got "0"',
      ["f 1 2 -5"] = 'got "%-5"',
      ["f 1 2 4294967297"] = "a vertex",
      ["f 1 2"] = "3 or more corners, but the file ends",
      ["f 1 2 3x"] = 'got "x"',
      ["vt 0 0 # one\rf 1/2 2/1 3/1"] = "a vt",
      ["v 1 2\n"] = "a number, but the line ends",
      ["v 1,2,3"] = 'got "1,2,3"',
      ["v 1 nan 3"] = "finite",
      ["v1.0 2 3"] = "an OBJ statement",
      ["\0\0\0\0"] = "an OBJ statement",
    } do
      assert_refused("obj", CORNERS .. tail, "^test.obj:[56]: expected .*" .. message)
    end
    assert_refused("obj", "", "no vertices")
    assert_refused("obj", "<!DOCTYPE html>", "test.obj:1:")
    local warnings = meshes.warnings_of(function() read("obj", CORNERS .. "curv 0 1 1 2") end)
    assert.matches("'curv' on line 5", warnings[1])
  end)
end)

describe("STL", function()
  local binary = contents(CASES .. "binary_header_solid.STL")

  it("is welded", function() assert.equal(4, read("stl", binary).vertex_count) end)

  it("forgives a count that was never written, but not a wrong one", function()
    local function claiming(count)
      return binary:sub(1, 80) .. string.pack("<I4", count) .. binary:sub(85)
    end
    assert.equal(4, read("stl", claiming(0)).triangle_count)
    assert.equal(4, read("stl", binary .. "\r\n").triangle_count)
    assert_refused("stl", claiming(2), "too long")
    assert_refused("stl", claiming(100000000), "too short")
    assert_refused(
      "stl",
      binary:sub(1, 146) .. string.pack("<f", 0 / 0) .. binary:sub(151),
      "byte 134"
    )
  end)

  it("refuses text that is cut short anywhere", function()
    local text = contents(CASES .. "upper_case_keywords.stl")
    for size = 1, text:find "ENDSOLID" do
      assert_refused("stl", text:sub(1, size), "^test.stl:%d+: expected")
    end
  end)
end)

describe("PLY", function()
  local function ply(count, header, body)
    local start = "ply\nformat ascii 1.0\nelement vertex %d\n"
      .. "property float x\nproperty float y\nproperty float z\n"
    return start:format(count) .. header .. "end_header\n" .. body
  end
  local points, list = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n", "property list uchar int vertex_indices\n"

  local function colors(type)
    return ("property T red\nproperty T green\nproperty T blue\n"):gsub("T", type)
  end

  it("reads colours of every type as sRGB", function()
    local orange = { uchar = "255 128 0", ushort = "65535 32896 0", float = "1 0.50196 0" }
    for type, values in pairs(orange) do
      near(
        { 1, 0.21586, 0, 1 },
        read("ply", ply(1, colors(type), "0 0 0 " .. values)):get "colors",
        1e-5
      )
    end
  end)

  it("reads faces' colours and UVs, strips and edges", function()
    local header = "element face 2\n"
      .. list
      .. "property list uchar float texcoord\n"
      .. colors "uchar"
    local mesh =
      read("ply", ply(4, header, points .. "3 0 1 2 6 0 0 1 0 0 1 255 0 0\n3 2 1 3 0 0 0 255"))
    assert.same({ 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0 }, mesh:get "uvs")
    assert.same({ 1, 0, 0, 1, 0, 0, 1, 1 }, { table.unpack(mesh:get "colors", 9, 16) })
    local strips =
      read("ply", ply(4, "element tristrips 1\n" .. list, points .. "8 0 1 2 3 -1 0 1 3"))
    assert.same({ 1, 2, 3, 3, 2, 4, 1, 2, 4 }, strips:get "triangles")
    local edges = "element edge 1\nproperty int vertex1\nproperty int vertex2\n"
    assert.same({ 1, 4 }, read("ply", ply(4, edges, points .. "0 3")):get "lines")
  end)

  it(
    "leaves out the points that a scanner did not see",
    function()
      assert.same({ 1, 2, 3 }, read("ply", ply(2, "", "nan nan nan\n1 2 3")):get "positions")
    end
  )

  it("refuses a control character within a word that stands for no number", function()
    local header = "ply\nformat ascii 1.0\nend_header\n"
    for _, word in ipairs { "nan", "inf", "1.#IND" } do
      assert_refused("ply", header .. word .. "\0144\n", "^test.ply:4: expected a number")
    end
  end)

  it("names the line or the byte of a fault", function()
    local header = "element face 1\n" .. list
    assert_refused("ply", ply(4, header, points .. "3 0 1 4"), "test.ply:14: an index")
    assert_refused("ply", ply(4, header, points .. "3 0 1"), "test.ply:14: too short")
    assert_refused("ply", ply(4, header, points .. "3 0 1 2\n3 0 1 2"), "test.ply:15: .* more than")
    assert_refused("ply", ply(4, header, points .. "3 0 one 2"), 'test.ply:14: .*got "one"')
    assert_refused("ply", ply(500000000, "", points), "too short")
    assert_refused("ply", ply(1, "property real w\n", ""), "test.ply:7: expected a type")
    local binary = contents(CASES .. "big_endian.ply")
    for size = select(2, binary:find "end_header\n"), #binary - 1 do
      assert_refused("ply", binary:sub(1, size), "test.ply: byte %d+: too short")
    end
  end)
end)

describe("mesh:save", function()
  local FORMS = {
    { "a.obj" },
    { "a.ply" },
    { "a.ply", { text = true } },
    { "a.stl" },
    { "a.stl", { text = true } },
  }
  local sandbox
  setup(function() sandbox = Sandbox.new() end)
  teardown(function() sandbox:remove() end)

  local function round_trip(mesh, form)
    mesh:save(sandbox:path(form[1]), form[2])
    return rast.mesh.load(sandbox:path(form[1]))
  end

  it("keeps every coordinate to 16 digits", function()
    local turn = rast.mat4.euler(1, 2, 3)
    for _, matrix in ipairs {
      turn,
      rast.mat4.scale(1e-20) * turn,
      rast.mat4.scale(1e20) * turn,
      rast.mat4.translate { 512345.671, 5412345.678, 0 } * turn,
    } do
      local mesh = rast.mesh.torus(1, 0.3, 12):transform(matrix):triangulate()
      for _, form in ipairs(FORMS) do
        local loaded = round_trip(mesh, form)
        assert.equal(mesh.vertex_count, loaded.vertex_count)
        local expected = meshes.by_corner(mesh, "positions", 3)
        near(expected, meshes.by_corner(loaded, "positions", 3), 1e-15 * mesh:bounds():length())
      end
    end
  end)

  it("keeps polygons, and attributes with their seams", function()
    local box, colors = rast.mesh.box(), {}
    for corner = 1, 24 do
      colors[corner] = ("#%02x80ff%02x"):format(10 * corner, 255 - corner)
    end
    for _, mesh in ipairs { box, rast.mesh.sphere(1, 8), rast.mesh.box():set("colors", colors) } do
      for i = 1, 3 do
        local loaded = round_trip(mesh, FORMS[i])
        assert.equal(mesh.face_count, loaded.face_count)
        for name, width in pairs {
          positions = 3,
          normals = 3,
          uvs = 2,
          colors = mesh:get "colors" and 4,
        } do
          near(meshes.by_corner(mesh, name, width), meshes.by_corner(loaded, name, width), 1e-5)
        end
      end
    end
  end)

  it("keeps lines, points and a face of 300 corners", function()
    local positions, face = {}, {}
    for i = 1, 300 do
      positions[i], face[i] = { i, i * i, 0 }, i
    end
    for key, data in pairs { faces = { face }, lines = face, normals = positions } do
      local mesh = rast.mesh { positions = positions, [key] = data }
      for i = 1, 3 do
        assert.same(mesh:get(key), round_trip(mesh, FORMS[i]):get(key))
      end
    end
    assert.error_matches(
      function() round_trip(rast.mesh { positions = positions }, FORMS[4]) end,
      "STL holds no"
    )
  end)

  it("keeps a mesh of many chunks", function()
    local mesh = surfaces.bare(rast.mesh.torus(1, 0.3, 220))
    for _, form in ipairs(FORMS) do
      local loaded = round_trip(mesh, form)
      assert.equal(mesh.vertex_count, loaded.vertex_count)
      assert.equal(mesh:volume(), loaded:volume())
    end
  end)

  it("writes the same bytes whether or not normals have been asked for", function()
    local mesh = surfaces.octahedron()
    mesh:save(sandbox:path "before.obj"):get "normals"
    mesh:save(sandbox:path "after.obj")
    assert.equal(sandbox:read "before.obj", sandbox:read "after.obj")
    assert.matches("^v 1 0 0\n", sandbox:read "after.obj")
  end)

  it("raises when it cannot write", function()
    local box = rast.mesh.box()
    assert.error_matches(function() box:save(sandbox:path "none/a.obj") end, "cannot write")
    assert.error_matches(function() box:save(sandbox:path "a.fbx") end, "must end in")
  end)

  it("raises and leaks nothing when memory runs out, and so does loading", function()
    local mesh = rast.mesh.merge { rast.mesh.box(), surfaces.octahedron() }
    for _, form in ipairs(FORMS) do
      meshes.assert_survives_failures(function() round_trip(mesh, form) end)
    end
    meshes.assert_survives_failures(
      function()
        read("obj", CORNERS .. "v 9 9 9 1 0 0\ns 1\nf 1 2 3\ns 2\ng a\nf -2 1 2\nl 1 2\np 1\n")
      end
    )
  end)
end)
