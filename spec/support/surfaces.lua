-- Meshes to operate on, and measures of the results that share no code with rast's own.
local rast = require "rast"

local surfaces = {}

---@return rast.Mesh
function surfaces.octahedron()
  return rast.mesh {
    positions = { 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1 },
    triangles = { 1, 3, 5, 3, 2, 5, 2, 4, 5, 4, 1, 5, 3, 1, 6, 2, 3, 6, 4, 2, 6, 1, 4, 6 },
  }
end

---The mesh's positions and faces alone.
---@return rast.Mesh
function surfaces.bare(mesh)
  return rast.mesh { positions = mesh:get "positions", faces = mesh:get "faces" }
end

---A flat list as vectors.
function surfaces.vectors(numbers, width)
  local list, make = {}, rast["vec" .. width]
  for i = 1, #numbers, width do
    list[#list + 1] = make(table.unpack(numbers, i, i + width - 1))
  end
  return list
end

---@return rast.Vec3[]
function surfaces.points(mesh) return surfaces.vectors(mesh:get "positions", 3) end

---Triangles over the square from (0, 0) to (1, 1), with z = height(x, y), and UVs if given.
---@return rast.Mesh
function surfaces.terrain(cells, height, attributes)
  local data = { positions = {}, triangles = {} }
  for j = 0, cells do
    for i = 0, cells do
      local x, y, p = i / cells, j / cells, #data.positions + 1
      data.positions[p] = { x, y, height and height(x, y) or 0 }
      for name, value_at in pairs(attributes or {}) do
        data[name] = data[name] or {}
        data[name][p] = value_at(x, y)
      end
      if i < cells and j < cells then
        local pair = { p, p + 1, p + cells + 2, p, p + cells + 2, p + cells + 1 }
        table.move(pair, 1, 6, #data.triangles + 1, data.triangles)
      end
    end
  end
  return rast.mesh(data)
end

---Every triangle with positions of its own, as in an STL file.
---@return rast.Mesh
function surfaces.soup(mesh)
  local points, positions, triangles = surfaces.points(mesh), {}, {}
  for corner, index in ipairs(mesh:get "triangles") do
    positions[corner], triangles[corner] = points[index], corner
  end
  return rast.mesh { positions = positions, triangles = triangles }
end

---Calls `visit(position, value)` at each corner of each face.
function surfaces.each_corner(mesh, name, width, visit)
  local points, values, corner = surfaces.points(mesh), surfaces.vectors(mesh:get(name), width), 0
  for _, face in ipairs(mesh:get "faces") do
    for _, index in ipairs(face) do
      corner = corner + 1
      visit(points[index], values[#values == #points and index or corner])
    end
  end
end

---Calls `visit(a, b, c, normal)` for each triangle.
function surfaces.each_triangle(mesh, visit)
  local points, triangles = surfaces.points(mesh), mesh:get "triangles"
  for i = 1, #triangles, 3 do
    local a, b, c = points[triangles[i]], points[triangles[i + 1]], points[triangles[i + 2]]
    visit(a, b, c, (b - a):cross(c - a):normalize())
  end
end

---Counts edges with one face (`border`) and with two that run the same way (`tangled`), and gives
---the Euler characteristic over the positions in use.
function surfaces.topology(mesh)
  local sides, used, counts = {}, {}, { border = 0, tangled = 0, euler = mesh.face_count }
  for _, face in ipairs(mesh:get "faces") do
    for i, from in ipairs(face) do
      local key = from << 32 | face[i % #face + 1]
      counts.tangled = counts.tangled + (sides[key] and 1 or 0)
      counts.euler = counts.euler + (used[from] and 0 or 1)
      sides[key], used[from] = true, true
    end
  end
  for key in pairs(sides) do
    local reverse = key << 32 | key >> 32
    if not sides[reverse] then counts.border = counts.border + 1 end
    if key < reverse or not sides[reverse] then counts.euler = counts.euler - 1 end
  end
  return counts
end

---How far `point` is from the mesh's nearest position.
function surfaces.gap(mesh, point)
  local nearest = math.huge
  for _, position in ipairs(surfaces.points(mesh)) do
    nearest = math.min(nearest, (position - point):length())
  end
  return nearest
end

---Random faces over a few positions: holes, fins, repeated corners, no area and unused positions.
---@return rast.Mesh
function surfaces.tangle(seed)
  math.randomseed(seed)
  local count, positions, faces, uvs = math.random(4, 24), {}, {}, {}
  for i = 1, 3 * count do
    positions[i] = math.random(0, 3)
  end
  for f = 1, math.random(1, 30) do
    faces[f] = {}
    for i = 1, math.random(3, 3 + seed % 3) do
      faces[f][i] = math.random(count)
      uvs[#uvs + 1] = { math.random(0, 1), 0 }
    end
  end
  return rast.mesh { positions = positions, faces = faces, uvs = seed % 2 == 0 and uvs or nil }
end

return surfaces
