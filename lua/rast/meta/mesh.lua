---@meta
-- Meshes and model files.

---@class rast
local rast = {}

---A flat list of numbers, a list of vectors, or a string of packed floats.
---@alias rast.MeshData number[]|rast.Vec3Like[]|rast.Color[]|string

---@alias rast.AttributeName "positions"|"normals"|"uvs"|"colors"|"uvs2"|"tangents"|"joints"|"weights"

---What `rast.mesh` takes. An attribute has one value a position, or one a face corner. With none of
---`triangles`, `faces` and `lines`, the mesh is a point cloud.
---@class rast.MeshOptions
---@field positions rast.MeshData Three numbers each.
---@field triangles? integer[]|integer[][]|string Three indices each, counted from 1; packed, they are 32-bit.
---@field faces? integer[][] Polygons, each a list of three or more indices.
---@field lines? integer[]|integer[][]|string Two indices for each segment.
---@field normals? rast.MeshData Three numbers each; computed where they are missing or zero.
---@field uvs? rast.MeshData Two numbers each; (0, 0) is a picture's bottom left.
---@field colors? rast.MeshData Three or four linear numbers each, or a list of colours.
---@field uvs2? rast.MeshData A second set of UVs.
---@field tangents? rast.MeshData The way u grows, then 1 or -1 for mirrored UVs; computed if missing.
---@field joints? rast.MeshData Four joints of a skin each, counted from 0 as in glTF.
---@field weights? rast.MeshData The four joints' weights.

---Polygons, line segments or points, with their attributes.
---@class rast.Mesh
---@field kind "polygons"|"lines"|"points" What it is made of.
---@field vertex_count integer The number of positions.
---@field face_count integer The number of polygons.
---@field triangle_count integer A polygon of n corners counts as n - 2.
---@field has_colors boolean Whether its vertices have colours.
local Mesh = {}

---Makes a mesh from lists or packed strings.
---@class rast.mesh
---@overload fun(options: rast.MeshOptions): rast.Mesh
rast.mesh = {}

---A grid of quads that faces +Y.
---@param size? number|number[]|rast.Vec2 one side, or width and depth; 1 by default
---@param segments? integer along each side; 1 by default
---@return rast.Mesh
function rast.mesh.plane(size, segments) end

---Six quads over eight positions, each showing the whole picture.
---@param size? number|rast.Vec3Like 1 by default
---@return rast.Mesh
function rast.mesh.box(size) end

---A globe with its poles on the Y axis.
---@param radius? number 1 by default
---@param segments? integer around the equator; 64 by default
---@return rast.Mesh
function rast.mesh.sphere(radius, segments) end

---A closed cylinder along the Y axis.
---@param radius? number 1 by default
---@param height? number twice the radius by default
---@param segments? integer 64 by default
---@return rast.Mesh
function rast.mesh.cylinder(radius, height, segments) end

---A closed cone that points to +Y.
---@param radius? number 1 by default
---@param height? number twice the radius by default
---@param segments? integer 64 by default
---@return rast.Mesh
function rast.mesh.cone(radius, height, segments) end

---A ring around the Y axis.
---@param radius? number to the middle of the tube; 1 by default
---@param tube? number the tube's radius; a quarter of `radius` by default
---@param segments? integer around the ring, and half as many around the tube; 64 by default
---@return rast.Mesh
function rast.mesh.torus(radius, tube, segments) end

---The surface that a function traces as u and v run from 0 to 1, with its seams and poles joined.
---@param surface fun(u: number, v: number): rast.Vec3Like
---@param nu? integer quads along u; 64 by default
---@param nv? integer quads along v; `nu` by default
---@return rast.Mesh
function rast.mesh.parametric(surface, nu, nv) end

---Makes a Bézier surface with UVs and exact normals; u runs along each row, and it faces along du × dv.
---@param rows rast.Vec3Like[][] From 2 to 32 rows of as many as 32 points.
---@param segments? integer Quads along each side; 32 by default.
---@return rast.Mesh
function rast.mesh.bezier_surface(rows, segments) end

---One mesh of several of the same kind.
---@param list rast.Mesh[]
---@return rast.Mesh
function rast.mesh.merge(list) end

---All the geometry of an OBJ, STL, PLY, glTF or GLB file as one mesh, in the file's coordinates.
---@param path string
---@param options? { root?: string } as for `rast.load`
---@return rast.Mesh
function rast.mesh.load(path, options) end

---A flat list, or nil for an attribute that the mesh lacks; `"faces"` is a list of lists. An
---attribute has one value a position or, if it has seams, one a corner. Colours have four numbers.
---@param name rast.AttributeName|"triangles"|"faces"|"lines"
---@return any[]
function Mesh:get(name) end

---Replaces an attribute in place, and returns the mesh. Computed normals follow the positions.
---@param name rast.AttributeName
---@param data rast.MeshData
---@return rast.Mesh
function Mesh:set(name, data) end

---The corners of the box around its positions; both zero if there are none.
---@return rast.Vec3 low
---@return rast.Vec3 high
function Mesh:bounds() end

---The area of its polygons.
---@return number
function Mesh:area() end

---What a closed mesh encloses; negative if its faces look inwards.
---@return number
function Mesh:volume() end

---A moved copy. Under a mirror the faces are reversed, so that the outside stays outside.
---@param matrix rast.Mat4
---@return rast.Mesh
function Mesh:transform(matrix) end

---A copy with every polygon cut into triangles.
---@return rast.Mesh
function Mesh:triangulate() end

---A copy in which close positions are one, without the faces that then collapse.
---@param distance? number 0 by default, which joins only equal positions
---@return rast.Mesh
function Mesh:weld(distance) end

---@class rast.NormalOptions
---@field weight? "area"|"uniform"|"angle" What a face counts for in the mean; "area" by default.
---@field crease? number Edges whose faces meet at more than this angle stay sharp; by default none do.

---A copy with normals computed by the given rule.
---@param options? rast.NormalOptions
---@return rast.Mesh
function Mesh:with_normals(options) end

---The closed volume that the mesh shades, with its faces outwards, to count in the stencil buffer.
---The mesh may be open or non-manifold.
---@param light rast.Vec4Like A position with w = 1, or a direction towards the light with w = 0.
---@param length? number How far it reaches; by default 20 times the diagonal of the mesh's bounds.
---@return rast.Mesh
function Mesh:shadow_volume(light, length) end

---@class rast.SaveOptions
---@field text? boolean Writes STL or PLY as text rather than binary.

---Writes an OBJ, PLY, STL, GLB or glTF file, by the path's extension, and returns the mesh.
---@param path string
---@param options? rast.SaveOptions
---@return rast.Mesh
function Mesh:save(path, options) end

---Frees the mesh's memory now; using it afterwards is an error.
function Mesh:close() end

---@class rast.LoadOptions
---@field size? number Scales the model so that this is its longest side, centred and resting on y = 0.
---@field up? "y"|"z" The axis that is up in the file; "y" by default.
---@field root? string The folder under which side files may be opened; the model's by default.
---@field max_triangles? integer A model with more, counting every instance, is an error.

---Reads an OBJ, STL, PLY, glTF or GLB file, with its hierarchy and materials.
---@param path string
---@param options? rast.LoadOptions
---@return rast.Node
function rast.load(path, options) end

---@class rast.Node
local Node = {}

---Writes the node and all below it as GLB or glTF, as OBJ with MTL and textures, or as one STL or PLY mesh.
---@param path string
---@param options? rast.SaveOptions
---@return self
function Node:save(path, options) end

---Replaces every mesh from here down by a simpler one, and returns the node. The goal is for the
---whole model. Where there are several meshes their borders stay, unless `lock_border` is false.
---@param options rast.SimplifyOptions
---@return self
---@return number error The greatest, as a share of the model's diagonal.
function Node:simplify(options) end
