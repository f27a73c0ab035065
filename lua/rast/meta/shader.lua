---@meta
-- Shaders and noise.

---@class rast
---@field discard userdata What a fragment function returns to leave its pixel undrawn.
local rast = {}

---@alias rast.VertexFunction fun(v: rast.Vertex, uniforms: table)
---@alias rast.FragmentFunction fun(f: rast.Fragment, uniforms: table): any

---@class rast.ShaderOptions
---@field vertex? rast.VertexFunction Changes the fields of each vertex.
---@field fragment? rast.FragmentFunction Returns a linear colour, or `rast.discard`.

---Lua functions that are compiled when first drawn, and again when something they capture changes.
---@class rast.Shader: rast.ShaderOptions

---A material's `shader`, from either function or both.
---@param options rast.ShaderOptions
---@return rast.Shader
function rast.shader(options) end

---A vertex in object space. A new field that holds a number, boolean or vector is interpolated for
---the fragment function.
---@class rast.Vertex
---@field position rast.Vec3
---@field normal rast.Vec3
---@field uv rast.Vec2
---@field color rast.Vec4|rast.Vec3 Linear; white if the mesh has none.
---@field [string] any

---A pixel of a surface, in world space. In `frame:apply` it has only `uv`, `pixel` and `color`.
---@class rast.Fragment
---@field position rast.Vec3
---@field normal rast.Vec3 Of length 1, and reversed on a back face.
---@field tangent rast.Vec3 Of length 1, along growing u.
---@field view rast.Vec3 Of length 1, towards the eye.
---@field uv rast.Vec2
---@field color rast.Vec4 The vertex colour, or in `frame:apply` the picture's; linear.
---@field pixel rast.Vec2 From the top left, with centres at +0.5.
---@field depth number The distance along the view axis.
---@field front boolean Whether the face is seen from its front.
---@field barycentric rast.Vec3 The weights of the triangle's corners.
---@field [string] any
local Fragment = {}

---Each key that is left out has the material's value.
---@class rast.LightingOptions
---@field normal? rast.Vec3 Of any length.
---@field model? "blinn-phong"|"pbr"|"unlit"
---@field color? rast.Color Replaces the material's colour, texture and vertex colour.
---@field ambient? rast.Color
---@field specular? rast.Color
---@field emissive? rast.Color
---@field shininess? number
---@field metallic? number
---@field roughness? number
---@field reflectivity? number

---The surface under the scene's lights, shadows and surroundings.
---@param options? rast.LightingOptions
---@return rast.Vec3
function Fragment:light(options) end

---Iterates over the lights, giving the unit direction to each and what arrives from it after
---falloff and shadow.
---@return fun(): rast.Vec3, rast.Vec3
function Fragment:lights() end

---Smooth gradient noise from -1 to 1, which is 0 at whole coordinates.
---@param ... number|rast.Vec2|rast.Vec3|rast.Vec4 Joined into a point of 1 to 4 coordinates.
---@return number
function rast.noise(...) end

---A random-looking number from 0 up to 1, always the same for the same point.
---@param ... number|rast.Vec2|rast.Vec3|rast.Vec4 Joined into a point of 1 to 4 coordinates.
---@return number
function rast.hash(...) end
