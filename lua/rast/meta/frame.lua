---@meta

---@class rast
local rast = {}

---A buffer that describes the surface at each pixel's centre.
---@alias rast.Buffer "depth"|"normal"|"id"

---What `rast.framebuffer` takes. All but `format` and `srgb` can be assigned later.
---@class rast.FrameOptions
---@field samples? 1|4|8 Coverage samples a pixel, at Vulkan's standard positions; 4 by default.
---@field supersample? integer Renders this many times as wide and as high (1 to 8), then filters down.
---@field filter? "box"|"tent"|"gaussian" How supersamples are weighted; "box" by default.
---@field format? "rgba8"|"float" "float" keeps linear light of any brightness.
---@field srgb? boolean False stores linear values in the 8-bit pixels.
---@field buffers? rast.Buffer[] What to record besides the colour.

---A picture to render into. It starts as transparent black.
---@class rast.Frame: rast.FrameOptions
---@field width integer In pixels.
---@field height integer In pixels.
local Frame = {}

---Makes a frame, up to 16384 pixels a side.
---@param width integer
---@param height integer
---@param options? rast.FrameOptions
---@return rast.Frame
function rast.framebuffer(width, height, options) end

---Draws the finished picture of a scene, or of any node in default surroundings.
---@param scene rast.Node
---@param camera? rast.Camera without one, the whole scene is framed
---@param options? { viewport?: integer[] } `{ x, y, width, height }`; other pixels are left alone
---@return self
function Frame:render(scene, camera, options) end

---How a new value must compare with the stored one.
---@alias rast.Test "never"|"less"|"lequal"|"equal"|"notequal"|"gequal"|"greater"|"always"

---What happens to the stored 8-bit stencil value. Increment and decrement wrap.
---@alias rast.StencilOperation "keep"|"zero"|"replace"|"increment"|"decrement"|"invert"

---The stencil state of one side of the faces.
---@class rast.StencilSide
---@field test? rast.Test Compares `value`, on the left, with the stored value; "always" by default.
---@field value? integer From 0 (the default) to 255.
---@field fail? rast.StencilOperation When the stencil test fails; "keep" by default, as are the next two.
---@field depth_fail? rast.StencilOperation When the stencil test passes and the depth test fails.
---@field pass? rast.StencilOperation When both pass.

---The stencil state of a draw.
---@class rast.Stencil: rast.StencilSide
---@field front? rast.StencilSide Amends the rest for front faces.
---@field back? rast.StencilSide Amends the rest for back faces.

---One item of `frame:draw`.
---@class rast.Draw
---@field mesh? rast.Mesh What to draw.
---@field sdf? rast.Sdf A solid to trace, in place of a mesh.
---@field material? rast.Material The default material unless given.
---@field matrix? rast.Mat4 From the mesh's coordinates to the world.
---@field depth? { test?: rast.Test, write?: boolean }|false "less" and true by default; false neither tests nor writes.
---@field stencil? rast.Stencil By default the stencil buffer is neither tested nor changed.
---@field blend? "none"|"alpha"|"add"|"multiply" By default "alpha" if the material's opacity or colour is translucent, else "none".
---@field color_write? boolean False changes only depth and stencil.
---@field cast_shadow? boolean True by default.
---@field receive_shadow? boolean True by default.
---@field id? integer What the id buffer holds for it; its place in the list by default.

---What `frame:draw` takes: a list of draws, with these options.
---@class rast.DrawList: { [integer]: rast.Draw }
---@field camera? rast.Camera Without one, x, y and z run from -1 to 1, seen from +Z.
---@field lights? rast.Light[] None by default.
---@field ambient? rast.Color Black by default.
---@field environment? rast.Texture As in a scene.
---@field clear? rast.Color|false Black by default; false draws over the picture.
---@field viewport? integer[] `{ x, y, width, height }`.

---The rasterizer itself: one pass of draws in the order given, on fresh depth and stencil buffers.
---@param list rast.DrawList
---@return self
function Frame:draw(list) end

---One pixel, as four integers from 0 to 255.
---@param x number from 0, at the left
---@param y number from 0, at the top
---@return integer red
---@return integer green
---@return integer blue
---@return integer alpha
function Frame:get(x, y) end

---Changes one pixel.
---@param x number
---@param y number
---@param color rast.Color
---@return self
function Frame:set(x, y, color) end

---All the pixels as RGBA8, in rows from the top.
---@return string
function Frame:pixels() end

---Writes PNG, JPEG, BMP, TGA, HDR or NumPy's `.npy`, by the extension. A buffer keeps its values
---in `.npy`, and becomes a picture to look at in the others.
---@param path string
---@param buffer? rast.Buffer
---@return self
function Frame:save(path, buffer) end

---A copy of the picture, or of a buffer's values as floats, that clamps at its edges.
---@param buffer? rast.Buffer
---@return rast.Texture
function Frame:texture(buffer) end

---The distance along the view axis in world units, or `math.huge` where nothing was drawn.
---@param x number
---@param y number
---@return number
function Frame:depth(x, y) end

---The surface's normal in world space, or zero where nothing was drawn.
---@param x number
---@param y number
---@return rast.Vec3
function Frame:normal(x, y) end

---What a pixel shows, from the "id" buffer.
---@param x number
---@param y number
---@return rast.Node|integer|nil node after `draw`, the draw's place in its list; nil where nothing was drawn
---@return integer? face counting from 1
function Frame:pick(x, y) end

---Frees its memory now. Any later use is an error.
function Frame:close() end

---Runs a fragment function over the picture. `rast.discard` keeps a pixel as it is.
---@param fragment rast.FragmentFunction|rast.Shader
---@param uniforms? table
---@return rast.Frame self
function Frame:apply(fragment, uniforms) end
