-- Compiles a shape to one program, from a point to its value.
local Variants = require "rast.shader.variants"
local compile = require "rast.shader.compile"
local shapes = require "rast.sdf.shapes"

local function uniforms_at(sources, place) return sources[place].uniforms end

-- The program's uniforms are the list of its leaves' sources.
local function compile_shape(shape, sources)
  local _, places = shapes.sources(shape)
  return compile(function(context)
    local all = compile.uniforms(sources)
    local function call(fn, ...) return (compile.call(context, fn, ...)) end
    local function call_leaf(leaf, p)
      local uniforms = leaf.source and call(uniforms_at, all, places[leaf.source])
      return compile.number(context, call(leaf.fn, p, uniforms), leaf.result or "the distance")
    end
    return { [0] = shapes.evaluate(shape, compile.vector(context, 0, 3), call, call_leaf) }
  end)
end

---A function that gives the shape's program, with its uniforms as they are at that call.
---@param shape rast.sdf.Shape
---@return fun(): userdata
return function(shape)
  local variants, sources, binding = Variants.new(compile_shape, shape), shapes.sources(shape), nil
  return function()
    binding = variants:refresh(binding, sources)
    return binding.program
  end
end
