---@meta

---@class rast
local rast = {}

---What `rast.shadow.texture` takes.
---@class rast.ShadowTextureOptions
---@field size? integer Texels a side, from 16 to 8192; 2048 by default.

---What `rast.shadow.map` takes.
---@class rast.ShadowMapOptions: rast.ShadowTextureOptions
---@field filter? "auto"|"hard"|"pcf"|"pcss" "auto", the default, is "pcss" under a light with a `radius` and "pcf" otherwise.
---@field bias? number In world units. It replaces every automatic offset.

---What `rast.shadow.planar` takes.
---@class rast.PlanarShadowOptions
---@field plane? rast.Vec4Like `{ nx, ny, nz, d }`, the points where n·p + d = 0; the ground, y = 0, by default.

---What `rast.shadow.volume` takes.
---@class rast.ShadowVolumeOptions
---@field method? "z-fail"|"z-pass" Which faces are counted; "z-fail" by default.

---What `rast.shadow.area` takes.
---@class rast.AreaShadowOptions
---@field samples? integer Points on the light, from 1 to 4096; 128 by default.

---A way to cast shadows, for a light's `shadow`. Each technique reads only its own options.
---@class rast.Shadow: rast.ShadowMapOptions, rast.PlanarShadowOptions, rast.ShadowVolumeOptions, rast.AreaShadowOptions
---@field technique "map"|"texture"|"planar"|"volume"|"area" The constructor that made it.
---@field texture_count integer How many pictures the last render took: one for each cascade of each direction in which the light looks.
---@field reused boolean Whether the last render found all of those pictures still good.
local Shadow = {}

---What the light saw in the last render, `size` a side: for a map, depths from black (near) to
---light grey (far) on white; for a shadow texture, a black silhouette on white.
---@param index? integer From 1, the default, to `texture_count`.
---@return rast.Texture
function Shadow:texture(index) end

---Frees its memory now.
function Shadow:close() end

---The constructors of shadow techniques.
rast.shadow = {}

---Compares each point with the depths that the light sees.
---@param options? rast.ShadowMapOptions
---@return rast.Shadow
function rast.shadow.map(options) end

---Projects the casters' silhouette onto the nodes with `cast_shadow = false`.
---@param options? rast.ShadowTextureOptions
---@return rast.Shadow
function rast.shadow.texture(options) end

---Projects the casters onto one plane.
---@param options? rast.PlanarShadowOptions
---@return rast.Shadow
function rast.shadow.planar(options) end

---Counts the faces of shadow volumes in the stencil buffer.
---@param options? rast.ShadowVolumeOptions
---@return rast.Shadow
function rast.shadow.volume(options) end

---Finds the share of the light that each point sees: the slow, exact penumbra.
---@param options? rast.AreaShadowOptions
---@return rast.Shadow
function rast.shadow.area(options) end
