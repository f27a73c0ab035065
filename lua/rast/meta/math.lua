---@meta

---@class rast
local rast = {}

---A vec2, or `{ x, y }`.
---@alias rast.Vec2Like rast.Vec2|number[]

---A vec3, or `{ x, y, z }`.
---@alias rast.Vec3Like rast.Vec3|number[]

---A vec4, or `{ x, y, z, w }`.
---@alias rast.Vec4Like rast.Vec4|number[]

---A vector of any size, or a list of 2 to 4 numbers.
---@alias rast.VectorLike rast.Vector|number[]

---`"#rrggbb"` or `"#rrggbbaa"` in sRGB; or in linear light a grey, `{ r, g, b[, a] }` or a vector.
---@alias rast.Color string|number|rast.Vec3Like|rast.Vec4Like

---Two to four doubles, immutable. Arithmetic is by component, with a vector or a number. Any one
---to four of the letters `xyzw` or `rgba` are a swizzle; a component past the size is nil.
---@class rast.Vector
---@field x number The first component.
---@field y number The second.
---@field z number The third.
---@field w number The fourth.
---@field r number The same as `x`.
---@field g number The same as `y`.
---@field b number The same as `z`.
---@field a number The same as `w`.
---@field [integer] number
---@field [string] any
---@operator len: integer
local Vector = {}

---A vector of 2 components.
---@class rast.Vec2: rast.Vector
---@operator add(rast.VectorLike|number): rast.Vec2
---@operator sub(rast.VectorLike|number): rast.Vec2
---@operator mul(rast.VectorLike|number): rast.Vec2
---@operator div(rast.VectorLike|number): rast.Vec2
---@operator idiv(rast.VectorLike|number): rast.Vec2
---@operator mod(rast.VectorLike|number): rast.Vec2
---@operator pow(rast.VectorLike|number): rast.Vec2
---@operator unm: rast.Vec2

---A vector of 3 components.
---@class rast.Vec3: rast.Vector
---@operator add(rast.VectorLike|number): rast.Vec3
---@operator sub(rast.VectorLike|number): rast.Vec3
---@operator mul(rast.VectorLike|number): rast.Vec3
---@operator div(rast.VectorLike|number): rast.Vec3
---@operator idiv(rast.VectorLike|number): rast.Vec3
---@operator mod(rast.VectorLike|number): rast.Vec3
---@operator pow(rast.VectorLike|number): rast.Vec3
---@operator unm: rast.Vec3

---A vector of 4 components.
---@class rast.Vec4: rast.Vector
---@operator add(rast.VectorLike|number): rast.Vec4
---@operator sub(rast.VectorLike|number): rast.Vec4
---@operator mul(rast.VectorLike|number): rast.Vec4
---@operator div(rast.VectorLike|number): rast.Vec4
---@operator idiv(rast.VectorLike|number): rast.Vec4
---@operator mod(rast.VectorLike|number): rast.Vec4
---@operator pow(rast.VectorLike|number): rast.Vec4
---@operator unm: rast.Vec4

---Makes a vec2 by joining numbers and vectors. One number is repeated, and none gives zero.
---@param ... number|rast.VectorLike
---@return rast.Vec2
function rast.vec2(...) end

---Makes a vec3 by joining numbers and vectors. One number is repeated, and none gives zero.
---@param ... number|rast.VectorLike
---@return rast.Vec3
function rast.vec3(...) end

---Makes a vec4 by joining numbers and vectors. One number is repeated, and none gives zero.
---@param ... number|rast.VectorLike
---@return rast.Vec4
function rast.vec4(...) end

---The dot product.
---@param other rast.VectorLike
---@return number
function Vector:dot(other) end

---The cross product of two vec3; of two vec2, its z.
---@param other rast.VectorLike
---@return any
function Vector:cross(other) end

---The Euclidean length.
---@return number
function Vector:length() end

---The vector of length 1 in the same direction. Zero stays zero.
---@return self
function Vector:normalize() end

---Its mirror image in the plane with that unit normal.
---@param normal rast.VectorLike
---@return self
function Vector:reflect(normal) end

---The absolute value of each component.
---@return self
function Vector:abs() end

---Each component rounded down.
---@return self
function Vector:floor() end

---The lesser of each pair of components.
---@param other number|rast.VectorLike
---@return self
function Vector:min(other) end

---The greater of each pair of components.
---@param other number|rast.VectorLike
---@return self
function Vector:max(other) end

---The components, one by one.
---@return number ...
function Vector:unpack() end

---From `a` at t = 0 to `b` at t = 1. Like the next four, it works by component on vectors.
---@param a number|rast.VectorLike
---@param b number|rast.VectorLike
---@param t number|rast.VectorLike
---@return any
function rast.mix(a, b, t) end

---The nearest value to `x` from `low` to `high`.
---@param x number|rast.VectorLike
---@param low number|rast.VectorLike
---@param high number|rast.VectorLike
---@return any
function rast.clamp(x, low, high) end

---0 below the edge, else 1.
---@param edge number|rast.VectorLike
---@param x number|rast.VectorLike
---@return any
function rast.step(edge, x) end

---Rises from 0 to 1 between the edges, level at both.
---@param from number|rast.VectorLike
---@param to number|rast.VectorLike
---@param x number|rast.VectorLike
---@return any
function rast.smoothstep(from, to, x) end

---`x` less its floor.
---@param x number|rast.VectorLike
---@return any
function rast.fract(x) end

---The weights of a triangle's corners that give `p`, in 2D or 3D.
---@param p rast.VectorLike
---@param a rast.VectorLike
---@param b rast.VectorLike
---@param c rast.VectorLike
---@return rast.Vec3
function rast.barycentric(p, a, b, c) end

---A colour in any form, as linear light and alpha.
---@param color rast.Color
---@return rast.Vec4
function rast.color(color) end

---A rotation, immutable. `q * q` applies the right one first, and `q * v` turns a vec3.
---@class rast.Quat
---@field x number The axis's x, times the sine of half the angle.
---@field y number Likewise for y.
---@field z number Likewise for z.
---@field w number The cosine of half the angle.
---@operator mul(rast.Quat): rast.Quat
---@operator mul(rast.Vec3Like): rast.Vec3
---@operator unm: rast.Quat
local Quat = {}

---`rast.quat(x, y, z, w)` makes a quaternion, and `rast.quat()` the identity.
---@class rast.quat
---@overload fun(x?: number|rast.Vec4Like, y?: number, z?: number, w?: number): rast.Quat
rast.quat = {}

---The rotation anticlockwise about an axis, seen from its tip.
---@param angle number
---@param axis rast.Vec3Like
---@return rast.Quat
function rast.quat.rotate(angle, axis) end

---The rotation Rx(a)·Ry(b)·Rz(c).
---@param a number
---@param b number
---@param c number
---@return rast.Quat
function rast.quat.euler(a, b, c) end

---Turns towards `other` at constant speed, the shorter way.
---@param other rast.Quat
---@param t number
---@return rast.Quat
function Quat:slerp(other, t) end

---The rotation that undoes it.
---@return rast.Quat
function Quat:inverse() end

---The same rotation with length 1.
---@return rast.Quat
function Quat:normalize() end

---The dot product.
---@param other rast.Quat
---@return number
function Quat:dot(other) end

---The same rotation as a matrix.
---@return rast.Mat4
function Quat:matrix() end

---x, y, z and w.
---@return number ...
function Quat:unpack() end

---A transform of space, immutable, for column vectors: `a * b` applies `b` first.
---@class rast.Mat4
---@operator mul(rast.Mat4): rast.Mat4
---@operator mul(rast.Vec4Like): rast.Vec4
local Mat4 = {}

---`rast.mat4 { ... }` takes 16 numbers, row by row, and `rast.mat4()` is the identity.
---@class rast.mat4
---@overload fun(numbers?: number[]): rast.Mat4
rast.mat4 = {}

---Moves by an offset, given as a vector or as its components.
---@param ... number|rast.Vec3Like
---@return rast.Mat4
function rast.mat4.translate(...) end

---Scales by one factor, or by one for each axis. A negative factor mirrors.
---@param ... number|rast.Vec3Like
---@return rast.Mat4
function rast.mat4.scale(...) end

---Shears: `xy = a` adds a·y to x.
---@param factors { xy?: number, xz?: number, yx?: number, yz?: number, zx?: number, zy?: number }
---@return rast.Mat4
function rast.mat4.shear(factors) end

---Turns anticlockwise about an axis through a point, by default the origin.
---@param angle number
---@param axis rast.Vec3Like
---@param through? rast.Vec3Like
---@return rast.Mat4
function rast.mat4.rotate(angle, axis, through) end

---The rotation Rx(a)·Ry(b)·Rz(c).
---@param a number
---@param b number
---@param c number
---@return rast.Mat4
function rast.mat4.euler(a, b, c) end

---Scales, then rotates, then translates.
---@param translation? rast.Vec3Like
---@param rotation? rast.Quat
---@param scale? number|rast.Vec3Like
---@return rast.Mat4
function rast.mat4.trs(translation, rotation, scale) end

---The view matrix of an eye that looks at a target, with +Y up by default.
---@param eye rast.Vec3Like
---@param target rast.Vec3Like
---@param up? rast.Vec3Like
---@return rast.Mat4
function rast.mat4.look_at(eye, target, up) end

---A perspective projection from a vertical field of view. `far` may be `math.huge`.
---@param fov number
---@param aspect number
---@param near number
---@param far number
---@return rast.Mat4
function rast.mat4.perspective(fov, aspect, near, far) end

---A perspective projection through a window on the near plane.
---@param left number
---@param right number
---@param bottom number
---@param top number
---@param near number
---@param far number
---@return rast.Mat4
function rast.mat4.frustum(left, right, bottom, top, near, far) end

---A parallel projection of a box.
---@param left number
---@param right number
---@param bottom number
---@param top number
---@param near number
---@param far number
---@return rast.Mat4
function rast.mat4.orthographic(left, right, bottom, top, near, far) end

---Takes -1..1 to 0..width and 0..height, with y up.
---@param width number
---@param height number
---@return rast.Mat4
function rast.mat4.viewport(width, height) end

---Flattens onto a plane, as a light's shadow does.
---@param plane rast.Vec4Like `{ nx, ny, nz, d }`
---@param light rast.Vec4Like a position with w = 1, or the direction towards the light with w = 0
---@return rast.Mat4
function rast.mat4.planar_shadow(plane, light) end

---Transforms a point, with the divide by w.
---@param point rast.Vec3Like
---@return rast.Vec3
function Mat4:point(point) end

---Transforms a direction, which translation leaves alone.
---@param direction rast.Vec3Like
---@return rast.Vec3
function Mat4:direction(direction) end

---One entry, counting from 1.
---@param row integer
---@param column integer
---@return number
function Mat4:get(row, column) end

---All the entries, row by row.
---@return number ...
function Mat4:unpack() end

---The inverse. A singular matrix raises.
---@return rast.Mat4
function Mat4:inverse() end

---Rows for columns.
---@return rast.Mat4
function Mat4:transpose() end

---The determinant, which is negative for a mirror.
---@return number
function Mat4:determinant() end

---Its parts. Shear is dropped, and a mirror becomes a negative x scale.
---@return rast.Vec3 translation
---@return rast.Quat rotation
---@return rast.Vec3 scale
function Mat4:decompose() end

---A transform of the plane, immutable, for column vectors: `a * b` applies `b` first.
---@class rast.Mat3
---@operator mul(rast.Mat3): rast.Mat3
---@operator mul(rast.Vec3Like): rast.Vec3
local Mat3 = {}

---`rast.mat3 { ... }` takes 9 numbers, row by row, and `rast.mat3()` is the identity.
---@class rast.mat3
---@overload fun(numbers?: number[]): rast.Mat3
rast.mat3 = {}

---Moves by an offset, given as a vector or as its components.
---@param ... number|rast.Vec2Like
---@return rast.Mat3
function rast.mat3.translate(...) end

---Scales by one factor, or by one for each axis. A negative factor mirrors.
---@param ... number|rast.Vec2Like
---@return rast.Mat3
function rast.mat3.scale(...) end

---Shears: `xy = a` adds a·y to x.
---@param factors { xy?: number, yx?: number }
---@return rast.Mat3
function rast.mat3.shear(factors) end

---Turns anticlockwise about a point, by default the origin.
---@param angle number
---@param through? rast.Vec2Like
---@return rast.Mat3
function rast.mat3.rotate(angle, through) end

---Transforms a point, with the divide by w.
---@param point rast.Vec2Like
---@return rast.Vec2
function Mat3:point(point) end

---Transforms a direction, which translation leaves alone.
---@param direction rast.Vec2Like
---@return rast.Vec2
function Mat3:direction(direction) end

---One entry, counting from 1.
---@param row integer
---@param column integer
---@return number
function Mat3:get(row, column) end

---All the entries, row by row.
---@return number ...
function Mat3:unpack() end

---The inverse. A singular matrix raises.
---@return rast.Mat3
function Mat3:inverse() end

---Rows for columns.
---@return rast.Mat3
function Mat3:transpose() end

---The determinant, which is negative for a mirror.
---@return number
function Mat3:determinant() end

---Its parts. Shear is dropped, and a mirror becomes a negative x scale.
---@return rast.Vec2 translation
---@return number angle
---@return rast.Vec2 scale
function Mat3:decompose() end
