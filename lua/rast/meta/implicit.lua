---@meta
-- Implicit solids.

---@class rast
local rast = {}

---@class rast.SdfOptions
---@field bounds (rast.Vec3|number[])[] The low and the high corner of a box. Whatever lies outside it is cut off.
---@field uniforms? table The function's second argument. Its values may change between frames without compiling.

---A solid given by a function that is negative inside it. A node draws it as its `sdf`.
---@class rast.Sdf
---@field bounds rast.Vec3[] The low and the high corner of a box around it.
---@field uniforms table? Those of the function that it is made from, if there is just one.
---@operator bor(rast.Sdf): rast.Sdf
---@operator band(rast.Sdf): rast.Sdf
---@operator sub(rast.Sdf): rast.Sdf
local Sdf = {}

---Makes a solid from a function that gives the signed distance to its surface, or less.
---@class rast.sdf
---@overload fun(distance: (fun(p: rast.Vec3, u: table): number), options: rast.SdfOptions): rast.Sdf
rast.sdf = {}

---Makes a solid from a function that is merely negative inside it, such as a polynomial.
---@param value fun(p: rast.Vec3, u: table): number
---@param options rast.SdfOptions
---@return rast.Sdf
function rast.implicit(value, options) end

---A ball about the origin.
---@param radius? number 1 by default
---@return rast.Sdf
function rast.sdf.sphere(radius) end

---A box about the origin.
---@param size? number|number[]|rast.Vec3 one side, or all three; 1 by default
---@return rast.Sdf
function rast.sdf.box(size) end

---A cylinder along the Y axis.
---@param radius? number 1 by default
---@param height? number twice the radius by default
---@return rast.Sdf
function rast.sdf.cylinder(radius, height) end

---A ring around the Y axis.
---@param radius? number to the middle of the tube; 1 by default
---@param tube? number the tube's radius; a quarter of the other by default
---@return rast.Sdf
function rast.sdf.torus(radius, tube) end

---A Menger sponge, from -1 to 1 on each axis.
---@param levels? integer from 0 to 10; 3 by default
---@return rast.Sdf
function rast.sdf.menger(levels) end

---A Mandelbulb about the Y axis.
---@param power? number from 2 to 16; 8 by default
---@return rast.Sdf
function rast.sdf.mandelbulb(power) end

---What is in either solid, like `a | b`.
---@param other rast.Sdf
---@param smooth? number the surfaces blend where their distances differ by less than this
---@return rast.Sdf
function Sdf:union(other, smooth) end

---What is in both solids, like `a & b`.
---@param other rast.Sdf
---@param smooth? number as for `union`
---@return rast.Sdf
function Sdf:intersect(other, smooth) end

---What is in this solid and not in the other, like `a - b`.
---@param other rast.Sdf
---@param smooth? number as for `union`
---@return rast.Sdf
function Sdf:subtract(other, smooth) end

---The solid moved, turned, scaled or sheared.
---@param matrix rast.Mat4 with an inverse and no perspective
---@return rast.Sdf
function Sdf:transform(matrix) end

---The function's value at a point: negative inside, and for an sdf no more than the true distance.
---@param point rast.Vec3|number[]
---@return number
function Sdf:distance(point) end

---Whether a point is inside the solid and its bounds.
---@param point rast.Vec3|number[]
---@return boolean
function Sdf:contains(point) end

---@class rast.SdfMeshOptions
---@field resolution? integer Cells along the longest side of the bounds, from 2 to 1024; 128 by default.

---Makes a closed, manifold mesh of triangles that keeps sharp edges.
---@param options? rast.SdfMeshOptions
---@return rast.Mesh
function Sdf:mesh(options) end
