---@meta
-- Curves.

---@class rast
local rast = {}

---@alias rast.CurvePoints (rast.Vec2|rast.Vec3|number[])[]

---@class rast.SplineOptions
---@field degree? integer From 1 to 31; by default 3, or less if there are too few points.
---@field knots? number[] As many as the points plus the degree plus one; by default evenly spaced and clamped.
---@field weights? number[] One for each point, above 0.

---@class rast.CurveMeshOptions
---@field radius? number The tube's radius; without one the mesh is lines.
---@field segments? integer Steps along the whole curve; by default enough to look smooth.
---@field sides? integer Steps around the tube; 24 by default.

---A curve in the plane or in space, over t from 0 to 1. A t outside that range is clamped to it.
---@class rast.Curve
---@field degree integer The degree of its pieces.
---@field dimensions integer 2 or 3, as its points had.
local Curve = {}

---The kinds of curve.
---@class rast.curve
rast.curve = {}

---Makes one Bézier curve, whose degree is one less than the number of points.
---@param points rast.CurvePoints
---@return rast.Curve
function rast.curve.bezier(points) end

---Makes n cubic Bézier pieces from 3n + 1 points.
---@param points rast.CurvePoints
---@return rast.Curve
function rast.curve.piecewise(points) end

---Makes a smooth curve through the points, at even steps of t, and back to the first if `closed`.
---@param points rast.CurvePoints
---@param options? { closed?: boolean }
---@return rast.Curve
function rast.curve.catmull_rom(points, options) end

---Makes a B-spline, which is rational if it has weights.
---@param points rast.CurvePoints
---@param options? rast.SplineOptions
---@return rast.Curve
function rast.curve.bspline(points, options) end

---The Bernstein polynomial C(n, i) tⁱ (1 - t)ⁿ⁻ⁱ, with i from 0 to n.
---@param n integer
---@param i integer
---@param t number
---@return number
function rast.curve.bernstein(n, i, t) end

---The point at t.
---@param t number
---@return rast.Vec2|rast.Vec3
function Curve:at(t) end

---The derivative at t, which is not normalized.
---@param t number
---@return rast.Vec2|rast.Vec3
function Curve:tangent(t) end

---The parts before and after t, each over 0 to 1.
---@param t number
---@return rast.Curve before
---@return rast.Curve after
function Curve:split(t) end

---The length along the curve.
---@return number
function Curve:length() end

---How many derivatives agree at the worst joint: -1 at a gap, and `math.huge` if all do or there is no joint.
---@return number
function Curve:continuity() end

---Makes a closed tube around the curve, or lines along it.
---@param options? rast.CurveMeshOptions
---@return rast.Mesh
function Curve:mesh(options) end

---Frees the curve now.
function Curve:close() end
