---@meta
-- Subdividing, simplifying and remeshing.

---@class rast.SubdivideOptions
---@field scheme? "loop"|"catmull-clark" By default Loop if every face is a triangle, else Catmull-Clark.
---@field levels? integer How many times to subdivide, from 0 to 13; 1 by default.
---@field crease? number Edges whose faces meet at more than this angle stay sharp; by default none do.

---Give `triangles` or `ratio`, or `error`, or one of each to stop at whichever comes first.
---@class rast.SimplifyOptions
---@field triangles? integer The most triangles to leave.
---@field ratio? number The share of the triangles to leave, from 0 to 1.
---@field error? number The greatest error to allow, as a share of the bounding box's diagonal.
---@field lock_border? boolean Whether every vertex on a border stays, so that neighbouring meshes still meet.

---@class rast.RemeshOptions
---@field edge_length? number The length to aim for; by default the one that keeps about as many triangles.
---@field iterations? integer Rounds of splitting, collapsing, flipping and smoothing; 5 by default.
---@field crease? number Edges whose faces meet at more than this angle are kept; by default those drawn sharp.

---@class rast.Mesh
local Mesh = {}

---Makes a smoother mesh, with about four times the faces at each level.
---@param options? rast.SubdivideOptions
---@return rast.Mesh
function Mesh:subdivide(options) end

---Makes a mesh of fewer triangles with the same look and topology, and warns if it cannot reach the count.
---@param options rast.SimplifyOptions
---@return rast.Mesh
---@return number error An estimate of how far the surface moved, as a share of the bounding box's diagonal.
function Mesh:simplify(options) end

---Covers the same surface with even, near-equilateral triangles.
---@param options? rast.RemeshOptions
---@return rast.Mesh
function Mesh:remesh(options) end
