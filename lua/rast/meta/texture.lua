---@meta
-- Textures. For rast's own Lua files, `require "rast.core"` also has:
--   decode_textures { { bytes =, name =, options = }, ... }
--     decodes files' contents in parallel, and returns a texture or a message for each
--   encode_png(texture or frame)
--     returns the bytes of a PNG file

---@class rast
local rast = {}

---@alias rast.TextureFilter "nearest"|"bilinear"|"bicubic"|"trilinear"|"ripmap"|"anisotropic"|"ewa"
---@alias rast.Wrap "repeat"|"clamp"|"mirror"

---How a texture is sampled. Each option can be read and assigned later as a field.
---@class rast.TextureOptions
---@field filter? rast.TextureFilter How texels are blended; `"anisotropic"` by default.
---@field anisotropy? integer How much longer than wide a footprint may be, from 1 to 16 (the default).
---@field wrap? rast.Wrap|rast.Wrap[] What lies beyond the edges, or `{ along u, along v }`; `"repeat"` by default.
---@field srgb? boolean Whether 8-bit and 16-bit values are sRGB; by default, unless used as data.
---@field mapping? "equirectangular"|"sphere"|"cube" How the picture surrounds a scene.

---@class rast.NewTextureOptions: rast.TextureOptions
---@field width integer From 1 to 16384.
---@field height integer From 1 to 16384.
---@field pixels? string RGBA with straight alpha, in rows from the top; transparent black if absent.
---@field format? "rgba8"|"rgba16"|"float" What a channel of `pixels` is; `"rgba8"` by default.
---@field fill? fun(u: number, v: number): rast.Color The colour at each texel's centre; makes a float texture.

---A picture that materials, shaders and scenes sample.
---@class rast.Texture: rast.TextureOptions
---@field width integer In texels.
---@field height integer In texels.
---@field has_alpha boolean Whether any texel's alpha is below 1.
local Texture = {}

---Makes a texture from pixels or from a function.
---@class rast.texture
---@overload fun(options: rast.NewTextureOptions): rast.Texture
rast.texture = {}

---Reads a PNG, JPEG, BMP, TGA or HDR file, whatever its extension. A photograph is turned upright.
---@param path string
---@param options? rast.TextureOptions
---@return rast.Texture
function rast.texture.load(path, options) end

---The linear colour of one texel, counted from (0, 0) at the top left.
---@param x integer
---@param y integer
---@return rast.Vec4
function Texture:get(x, y) end

---Changes one texel, and returns the texture.
---@param x integer
---@param y integer
---@param color rast.Color
---@return rast.Texture
function Texture:set(x, y, color) end

---All texels as RGBA8, in rows from the top.
---@return string
function Texture:pixels() end

---Writes a PNG, JPEG, BMP, TGA or HDR file, by the path's extension, and returns the texture.
---@param path string
---@return rast.Texture
function Texture:save(path) end

---Frees the texture's memory now; using it afterwards is an error.
function Texture:close() end
