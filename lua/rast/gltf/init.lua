-- glTF 2.0: `read` turns a .gltf or .glb file into nodes, and `write` turns nodes into one.
local gltf = {}

---@param path string
---@param files rast.SideFiles opens the buffers and images that the file names
---@param options? { max_triangles?: integer }
---@return rast.Node
function gltf.load(path, files, options)
  local document = require("rast.gltf.read.document").open(path, files)
  return require "rast.gltf.read.nodes"(document, options or {})
end

---@param node rast.Node
---@param path string
---@param format string "glb" or "gltf"
function gltf.save(node, path, format)
  local builder = require("rast.gltf.write.builder").new(path)
  require "rast.gltf.write.nodes"(builder, node)
  if format == "glb" then
    builder:write_glb()
  else
    builder:write_gltf()
  end
end

return gltf
