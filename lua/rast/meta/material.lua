---@meta

---@class rast
local rast = {}

---What `rast.material` takes. Each option can be read and assigned later as a field. Colours are
---read back as linear vec4.
---@class rast.MaterialOptions
---@field name? string A label, which loaders set and savers write.
---@field model? "blinn-phong"|"pbr"|"unlit"|"shadow" How light is reflected; "blinn-phong" by default. "shadow" shows only the shadows that fall on it.
---@field shading? "phong"|"gouraud"|"flat"|"faceted" Whether light is worked out for each pixel (the default), vertex or face, or for each pixel with its face's normal.
---@field cull? "none"|"back"|"front" The faces to leave out; none by default.
---@field color? rast.Color The base colour. Unless given, white with a texture or vertex colours, else light grey.
---@field ambient? rast.Color Replaces the base colour in the ambient term.
---@field specular? rast.Color The colour of Blinn-Phong highlights; a faint grey by default.
---@field shininess? number The Blinn-Phong exponent; 48 by default.
---@field metallic? number For "pbr", from 0 (the default) to 1.
---@field roughness? number For "pbr", from 0 to 1; 0.5 by default.
---@field emissive? rast.Color Light that the surface gives off; black by default.
---@field reflectivity? number How much of the scene's environment is mirrored, from 0 (the default) to 1.
---@field opacity? number From 0 to 1 (the default).
---@field alpha_cutoff? number Pixels with less alpha are cut out, and the rest are solid.
---@field alpha_mode? "auto"|"opaque"|"blend" "auto" blends wherever there is alpha, unless there is an `alpha_cutoff`; "opaque" ignores alpha.
---@field wireframe? rast.Color|boolean Draws polygon edges over the solid in this colour; `true` is near black.
---@field line_width? number Of lines and the wireframe, in pixels; 1 by default.
---@field point_size? number In pixels; 2 by default.
---@field shader? rast.Shader Replaces the built-in vertex stage, fragment stage or both.
---@field uniforms? table<string, any> What the shader receives as its second argument; always a table when read.
---@field normal_scale? number Scales the tilt that `normal_map` gives; 1 by default.
---@field occlusion_strength? number How much of `occlusion_map` applies, from 0 to 1 (the default).
---@field bump_scale? number The height that `bump_map` spans, in object units; 0.02 by default.
---@field displacement_scale? number The height that `displacement_map` spans, in object units; 0.1 by default.
---@field texture? rast.Texture Multiplies the base colour.
---@field texture_transform? rast.Mat3 Takes the mesh's UVs to those of `texture`; nil for the identity.
---@field texture_uv_set? 1|2 The set of UVs that `texture` reads; 1 by default.
---@field emissive_map? rast.Texture Multiplies `emissive`.
---@field emissive_map_transform? rast.Mat3 Takes the mesh's UVs to those of `emissive_map`; nil for the identity.
---@field emissive_map_uv_set? 1|2 The set of UVs that `emissive_map` reads; 1 by default.
---@field specular_map? rast.Texture Multiplies `specular`.
---@field specular_map_transform? rast.Mat3 Takes the mesh's UVs to those of `specular_map`; nil for the identity.
---@field specular_map_uv_set? 1|2 The set of UVs that `specular_map` reads; 1 by default.
---@field metallic_roughness_map? rast.Texture Its blue multiplies `metallic` and its green `roughness`.
---@field metallic_roughness_map_transform? rast.Mat3 Takes the mesh's UVs to those of `metallic_roughness_map`; nil for the identity.
---@field metallic_roughness_map_uv_set? 1|2 The set of UVs that `metallic_roughness_map` reads; 1 by default.
---@field occlusion_map? rast.Texture Its red dims ambient light.
---@field occlusion_map_transform? rast.Mat3 Takes the mesh's UVs to those of `occlusion_map`; nil for the identity.
---@field occlusion_map_uv_set? 1|2 The set of UVs that `occlusion_map` reads; 1 by default.
---@field opacity_map? rast.Texture Its alpha if it has any, else its red, multiplies `opacity`.
---@field opacity_map_transform? rast.Mat3 Takes the mesh's UVs to those of `opacity_map`; nil for the identity.
---@field opacity_map_uv_set? 1|2 The set of UVs that `opacity_map` reads; 1 by default.
---@field normal_map? rast.Texture Normals in tangent space.
---@field normal_map_transform? rast.Mat3 Takes the mesh's UVs to those of `normal_map`; nil for the identity.
---@field normal_map_uv_set? 1|2 The set of UVs that `normal_map` reads; 1 by default.
---@field bump_map? rast.Texture Heights that tilt the normal.
---@field bump_map_transform? rast.Mat3 Takes the mesh's UVs to those of `bump_map`; nil for the identity.
---@field bump_map_uv_set? 1|2 The set of UVs that `bump_map` reads; 1 by default.
---@field displacement_map? rast.Texture Heights that move vertices along their normals.
---@field displacement_map_transform? rast.Mat3 Takes the mesh's UVs to those of `displacement_map`; nil for the identity.
---@field displacement_map_uv_set? 1|2 The set of UVs that `displacement_map` reads; 1 by default.

---What a surface is made of. Any number of nodes can share one.
---@class rast.Material: rast.MaterialOptions
---@field uniforms table<string, any> What the shader receives as its second argument.
local Material = {}

---Makes a material.
---@param options? rast.MaterialOptions
---@return rast.Material
function rast.material(options) end

---A copy that shares the textures and the shader, and has a `uniforms` table of its own.
---@param options? rast.MaterialOptions what to change in the copy
---@return rast.Material
function Material:clone(options) end
