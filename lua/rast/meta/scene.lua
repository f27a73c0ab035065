---@meta

---@class rast
local rast = {}

---What nodes, scenes, lights and cameras all take.
---@class rast.PlacementOptions
---@field name? string What `find` looks for.
---@field position? rast.Vec3Like In the parent's space.
---@field rotation? rast.Quat|rast.Vec3Like A quaternion, or Euler angles (Rx·Ry·Rz).
---@field scale? number|rast.Vec3Like A negative factor mirrors.
---@field matrix? rast.Mat4 The whole transform at once, shear included.
---@field visible? boolean False hides it and everything below it.
---@field id? integer What the id buffer holds for it and, once assigned, for everything below it.
---@field data? any A value of your own, which clones share.

---What `rast.node` and `add` take.
---@class rast.NodeOptions: rast.PlacementOptions
---@field mesh? rast.Mesh The geometry to draw.
---@field sdf? rast.Sdf A solid to trace, in place of a mesh.
---@field material? rast.Material Unless given, that of the nearest node above that has one, or else the default.
---@field cast_shadow? boolean False stops it and everything below it from casting shadows.
---@field receive_shadow? boolean False keeps shadows off it and everything below it.
---@field animations? rast.AnimationRecord[] What `pose` can play; loaders set it.

---One animation of a loaded model.
---@class rast.AnimationRecord
---@field name string As the file names it.
---@field duration number In seconds.

---A place in the scene graph, with an optional mesh. Scenes, lights and cameras are nodes too.
---@class rast.Node: rast.NodeOptions
---@field position rast.Vec3|rast.Vec3Like In the parent's space; read as a vec3.
---@field rotation rast.Quat|rast.Vec3|rast.Vec3Like Read as a vec3 if Euler angles were assigned, else as a quat.
---@field scale rast.Vec3|rast.Vec3Like|number Read as a vec3.
---@field matrix rast.Mat4 From its own space to its parent's, however it was placed.
---@field id integer Unique unless assigned here or above. Assign nil to get its own back.
---@field animations rast.AnimationRecord[] Empty unless the node came from a file that has some.
---@field parent? rast.Node The node that it was added to.
---@field children rast.Node[] A new list of its children, in the order they were added.
local Node = {}

---Makes a node that belongs to no scene yet.
---@param options? rast.NodeOptions
---@return rast.Node
function rast.node(options) end

---Adds a child, taking it from its old parent, and returns it.
---@generic T: rast.Node
---@param item T a node, a light or a camera
---@return T
---@overload fun(self: rast.Node, options: rast.NodeOptions): rast.Node
function Node:add(item) end

---Takes the node from its parent, or takes `child` from the node, and returns what was taken.
---@param child? rast.Node
---@return rast.Node
function Node:remove(child) end

---The first node of that name, depth first, starting with this one.
---@param name string
---@return rast.Node?
function Node:find(name) end

---Copies the node and everything below it. The copy shares meshes and materials, and has no parent.
---@return self
function Node:clone() end

---The corners of the tightest box, in world space, around the visible meshes from here down.
---@return rast.Vec3? low nil if there are none
---@return rast.Vec3? high
function Node:bounds() end

---The matrix from the node's own space to the world.
---@return rast.Mat4
function Node:world_matrix() end

---What `rast.scene` takes.
---@class rast.SceneOptions: rast.PlacementOptions
---@field background? rast.Color|rast.Texture|"environment" What shows where nothing is drawn; dark slate by default.
---@field ambient? rast.Color Light from all around; a dim grey by default.
---@field environment? rast.Texture A panorama or cube map that lights the scene and shows in reflections.
---@field exposure? number Multiplies all light; 1 by default.
---@field tonemap? "none"|"neutral"|"aces" How bright light is brought into range; "none" by default.
---@field studio? boolean Adds lights that follow the camera. Unless given, on while there is no light and no environment.

---The root of a scene graph, with its surroundings.
---@class rast.Scene: rast.Node, rast.SceneOptions

---Makes an empty scene.
---@param options? rast.SceneOptions
---@return rast.Scene
function rast.scene(options) end

---What every light takes.
---@class rast.LightOptions: rast.PlacementOptions
---@field color? rast.Color White by default.
---@field intensity? number Multiplies the colour; 1 by default.
---@field range? number The distance at which the light of a point or a spot has faded to nothing.
---@field radius? number Its size, which softens shadows; an angle for a directional light. 0 by default.
---@field shadow? boolean|rast.Shadow `true` for the best general technique, or one from `rast.shadow`.

---What `rast.light.directional` takes.
---@class rast.DirectionalLightOptions: rast.LightOptions
---@field direction? rast.Vec3Like The way the light travels, before any rotation; straight down by default.

---What `rast.light.spot` takes.
---@class rast.SpotLightOptions: rast.DirectionalLightOptions
---@field angle? number From the cone's axis to where the light ends; 30 degrees by default.
---@field inner_angle? number From the axis to where it starts to fade; 0.8 of `angle` unless given.

---A source of light. It lights the scene that it is in.
---@class rast.Light: rast.Node, rast.SpotLightOptions
---@field kind "directional"|"point"|"spot" The constructor that made it.

---The constructors of lights.
rast.light = {}

---A light from far away, such as the sun.
---@param options? rast.DirectionalLightOptions
---@return rast.Light
function rast.light.directional(options) end

---A light at a position, which falls off with the square of the distance.
---@param options? rast.LightOptions
---@return rast.Light
function rast.light.point(options) end

---A point light that shines in a cone.
---@param options? rast.SpotLightOptions
---@return rast.Light
function rast.light.spot(options) end

---What the cameras that aim at a target take.
---@class rast.CameraOptions: rast.PlacementOptions
---@field target? rast.Vec3Like What it keeps looking at, in the parent's space; the origin by default. Assigning `rotation` or `matrix` clears it.
---@field up? rast.Vec3Like The way that points up in the picture; +Y by default.
---@field near? number The least distance that is drawn. Follows the scene unless given.
---@field far? number The greatest distance that is drawn. Follows the scene unless given.

---What `rast.camera.perspective` takes.
---@class rast.PerspectiveOptions: rast.CameraOptions
---@field fov? number The vertical field of view in radians; 45 degrees by default.

---What `rast.camera.orthographic` takes.
---@class rast.OrthographicOptions: rast.CameraOptions
---@field height? number How much of the world the picture spans vertically; 2 by default.

---What `rast.camera.matrices` takes.
---@class rast.MatricesOptions: rast.PlacementOptions
---@field view? rast.Mat4 From the world to the camera; the identity by default.
---@field projection? rast.Mat4 From the camera to OpenGL's clip space; the identity by default.

---What `rast.camera.intrinsics` takes, all as in OpenCV.
---@class rast.IntrinsicsOptions: rast.CameraOptions
---@field fx number The focal length in pixels.
---@field fy? number The vertical focal length; `fx` unless given.
---@field cx? number The principal point's column; (width - 1) / 2 unless given.
---@field cy? number The principal point's row; (height - 1) / 2 unless given.
---@field extrinsics? rast.Mat4 From the world to the camera, with +Z forward and +Y down.

---A point of view. It need not be in the scene that it shows.
---@class rast.Camera: rast.Node, rast.PerspectiveOptions, rast.OrthographicOptions, rast.MatricesOptions, rast.IntrinsicsOptions
---@field kind "perspective"|"orthographic"|"matrices"|"intrinsics" The constructor that made it.
local Camera = {}

---The constructors of cameras.
rast.camera = {}

---A camera in which far things look smaller.
---@param options? rast.PerspectiveOptions
---@return rast.Camera
function rast.camera.perspective(options) end

---A camera with parallel rays.
---@param options? rast.OrthographicOptions
---@return rast.Camera
function rast.camera.orthographic(options) end

---A camera given by its two matrices.
---@param options? rast.MatricesOptions
---@return rast.Camera
function rast.camera.matrices(options) end

---A calibrated pinhole camera.
---@param options rast.IntrinsicsOptions
---@return rast.Camera
function rast.camera.intrinsics(options) end

---Moves the camera, without turning it, until the node's bounding sphere fills the view.
---@param node rast.Node
---@param options? { aspect?: number, margin?: number } the picture's width over its height (1), and the spare room as a share of the radius (0.05)
---@return self
function Camera:fit(node, options) end

---The matrix from the world to the camera.
---@return rast.Mat4
function Camera:view_matrix() end

---Where a picture lies: a frame, `{ width, height }`, or a viewport `{ x, y, width, height }`.
---@alias rast.Picture rast.Frame|integer[]

---The matrix from the camera to clip space, for a picture of that shape.
---@param picture rast.Picture
---@return rast.Mat4
function Camera:projection_matrix(picture) end

---Where a point of the world appears.
---@param point rast.Vec3Like
---@param picture rast.Picture
---@return number x in pixels from the left
---@return number y in pixels from the top
---@return number depth along the view axis; negative behind the camera
function Camera:project(point, picture) end

---The point of the world that `project` takes to these three numbers.
---@param x number
---@param y number
---@param depth number
---@param picture rast.Picture
---@return rast.Vec3
function Camera:unproject(x, y, depth, picture) end
