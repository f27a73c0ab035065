-- Checks that the specs of meshes and of model files share.
local assert = require "luassert"
local core = require "rast.core"
local rast = require "rast"

local meshes = {}

---@param expected number[]
---@param actual number[]|rast.Vec3|rast.Vec4|nil
---@param tolerance? number
function meshes.assert_numbers(expected, actual, tolerance)
  assert(actual, "no numbers")
  if type(actual) == "table" then assert.equal(#expected, #actual) end
  for i, number in ipairs(expected) do
    local close = math.abs(number - actual[i]) <= (tolerance or 1e-6)
    if not close then error(("number %d is %s, not %s"):format(i, actual[i], number), 2) end
  end
end

---An attribute's numbers at each face corner in turn, whether or not it has seams.
---@param mesh rast.Mesh
---@param name string
---@param width integer
---@return number[]
function meshes.by_corner(mesh, name, width)
  local values, result = mesh:get(name), {}
  if #values ~= width * mesh.vertex_count then return values end
  for _, face in ipairs(mesh:get "faces") do
    for _, index in ipairs(face) do
      table.move(values, width * (index - 1) + 1, width * index, #result + 1, result)
    end
  end
  return result
end

---@param job function
---@return string[] warnings
---@return any result
function meshes.warnings_of(job)
  local warnings, handler = {}, rast.on_warning
  rawset(rast, "on_warning", function(message) warnings[#warnings + 1] = message end)
  local ok, result = pcall(job)
  rawset(rast, "on_warning", handler)
  if not ok then error(result, 0) end
  return warnings, result
end

---Unlike luassert's error_matches, this sees a message's leading file and line.
---@param job function
---@param pattern string
function meshes.assert_raises(job, pattern)
  local ok, message = pcall(job)
  assert.is_false(ok, pattern)
  assert.matches(pattern, message)
end

---Fails each allocation of `job` in turn: it must raise, and leave nothing behind.
---@param job function
function meshes.assert_survives_failures(job)
  collectgarbage()
  local before = core.memory()
  local _, first = core.memory()
  job()
  local _, last = core.memory()
  assert.is_true(last > first)
  for count = 0, last - first - 1 do
    core.fail_allocation_after(count)
    local ok, message = pcall(job)
    core.fail_allocation_after(-1)
    assert.is_false(ok)
    assert.matches("not enough memory", message)
  end
  collectgarbage()
  assert.is_true(core.memory() <= before)
end

return meshes
