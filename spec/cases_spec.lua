-- The cases of spec/fixtures/cases as they are seen. Their geometry is in mesh_files_spec.lua.
local drawing, meshes = require "spec.support.drawing", require "spec.support.meshes"
local rast = require "rast"

local function scene_of(name)
  local scene = rast.scene { background = "#00000000" }
  meshes.warnings_of(function() scene:add(rast.load("spec/fixtures/cases/" .. name)) end)
  return scene
end

---The colours near the corners of the 2 x 1 panel, in reading order, as their strong channels.
local function corners_of(name)
  local camera =
    rast.camera.orthographic { position = { 1, 0.5, 4 }, target = { 1, 0.5, 0 }, height = 1 }
  local frame, found = rast.framebuffer(32, 16):render(scene_of(name), camera), {}
  for i = 0, 3 do
    local r, g, b = frame:get(3 + i % 2 * 25, 2 + i // 2 * 11)
    found[i + 1] = (r > 150 and "r" or "") .. (g > 150 and "g" or "") .. (b > 150 and "b" or "")
  end
  return table.concat(found, " ")
end

describe("the picture of", function()
  for name, corners in pairs {
    ["names_with_spaces/garden bench.obj"] = "r g b rg",
    ["backslash_texture/panel.obj"] = "r g b rg",
    ["texture_letter_case/panel.obj"] = "r g b rg",
    ["black_kd_with_texture/panel.obj"] = "r g b rg",
    ["percent_encoded/panel.gltf"] = "r g b rg",
    ["data_uris.gltf"] = "r g b rg",
    ["map_options/panel.obj"] = "g g g g",
    ["bom_crlf/panel.obj"] = "r r r r",
    ["ushort_colours.gltf"] = "r r r r",
    ["vertex_colours.obj"] = "rg b r g",
    ["missing_mtl.obj"] = "rgb rgb rgb rgb",
    ["vt_indices_without_vt.obj"] = "rgb rgb rgb rgb",
  } do
    it(name .. " has its colours", function() assert.equal(corners, corners_of(name)) end)
  end

  it("concave_ngon.obj leaves the notch open, and shows only front faces", function()
    local scene = scene_of "concave_ngon.obj"
    scene.children[1].material = drawing.unlit(1, { cull = "back" })
    local camera =
      rast.camera.orthographic { position = { 1.5, 1.5, 4 }, target = { 1.5, 1.5, 0 }, height = 3 }
    assert.equal("#.# #.# ###", drawing.sketch(drawing.exact_frame(3, 3):render(scene, camera)))
  end)

  for _, name in ipairs { "mixed_face_forms.obj", "zero_normals.stl", "survey_coordinates.obj" } do
    it(name .. " has no black face", function()
      local frame, covered = rast.framebuffer(24, 24, { samples = 1 }):render(scene_of(name)), 0
      for r, alpha in frame:pixels():gmatch "(.)..(.)" do
        covered = covered + alpha:byte() // 255
        assert.is_true(alpha == "\0" or r:byte() > 80)
      end
      assert.is_true(covered > 50)
    end)
  end
end)
