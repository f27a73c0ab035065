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
---@field anisotropy? integer The most that a footprint is stretched, 1 to 16 (the default).
---@field wrap? rast.Wrap|rast.Wrap[] One for both axes, or `{ u, v }`; `"repeat"` by default.
---@field srgb? boolean Whether 8-bit and 16-bit values are sRGB; by default, unless used as data.
---@field mapping? "equirectangular"|"sphere"|"cube" How the picture surrounds a scene.

---@class rast.NewTextureOptions: rast.TextureOptions
---@field width integer From 1 to 16384.
---@field height integer From 1 to 16384.
---@field pixels? string RGBA with straight alpha, in rows from the top; zeros if absent.
---@field format? "rgba8"|"rgba16"|"float" What a channel of `pixels` is; `"rgba8"` by default.
---@field fill? fun(u: number, v: number): rast.Color The colour at each float texel's centre.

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

---The filtered, linear colour at a UV, or in a direction of the surroundings. The third argument
---is a mipmap level or, with a fourth, the change of UV from one pixel to the next along x and y.
---@param where rast.Vec2|rast.Vec3|number[]
---@param level? number|rast.Vec2|number[]
---@param step_y? rast.Vec2|number[]
---@return rast.Vec4
function Texture:sample(where, level, step_y) end

---The surroundings as a surface mirrors them. A roughness of 1 gives the ambient light of a normal.
---@param direction rast.Vec3Like
---@param roughness number From 0 to 1.
---@return rast.Vec4
function Texture:reflection(direction, roughness) end

---One level of the mipmap; 0 is the full size, and each next one is half as wide and high.
---@param level integer
---@return rast.Texture
function Texture:mipmap(level) end

---The picture at another size, filtered in linear light.
---@param width integer
---@param height integer
---@return rast.Texture
function Texture:resize(width, height) end

---The convolution with a kernel of up to 255 × 255 weights, which are not normalised.
---@param rows number[][]
---@return rast.Texture
function Texture:convolve(rows) end

---A Gaussian blur.
---@param sigma number The standard deviation in pixels, from 0 to 4096.
---@return rast.Texture
function Texture:blur(sigma) end

---The waves of up to `cutoff` cycles a pixel.
---@param cutoff number From 0 to 0.5.
---@return rast.Texture
function Texture:lowpass(cutoff) end

---The waves above `cutoff` cycles a pixel: all that `lowpass` removes.
---@param cutoff number From 0 to 0.5.
---@return rast.Texture
function Texture:highpass(cutoff) end

---The discrete Fourier transform of each channel.
---@return rast.Spectrum
function Texture:fft() end

---Makes a cube map from six square faces (+x, -x, +y, -y, +z, -z) or from a panorama.
---@param source (rast.Texture|string)[]|rast.Texture|string Textures or paths.
---@param options? rast.TextureOptions
---@return rast.Texture
function rast.texture.cube(source, options) end

---A picture as a sum of waves.
---@class rast.Spectrum
---@field width integer That of the picture.
---@field height integer That of the picture.
local Spectrum = {}

---Each channel's real and imaginary part of the wave with `kx` cycles across the picture
---and `ky` down it. Negative counts wrap around, and (0, 0) is the sum of all pixels.
---@param kx integer
---@param ky integer
---@return rast.Vec4 real
---@return rast.Vec4 imaginary
function Spectrum:get(kx, ky) end

---The picture again.
---@return rast.Texture
function Spectrum:inverse() end

---The magnitudes as greys on a logarithmic scale, with zero frequency in the middle.
---@return rast.Texture
function Spectrum:texture() end

---Frees the spectrum's memory now; using it afterwards is an error.
function Spectrum:close() end

---@class rast.Mesh
local Mesh = {}

---Moves each point along its normal by `amount` times the texture's red, read as data.
---@param texture rast.Texture
---@param amount number
---@return rast.Mesh
function Mesh:displace(texture, amount) end
