-- The command's arguments.
local argparse, rast = require "argparse", require "rast"

local FORMATS = "OBJ, STL, PLY, glTF or GLB."
local MANY = "OBJ, STL, PLY, glTF or GLB, or a folder of them."
local LARGEST_SIDE = 16384

-- Converters give argparse a value, or nil and a message.
local function converter(expected, convert)
  return function(text)
    local value = convert(text)
    if value then return value end
    return nil, ("expected %s, got '%s'"):format(expected, text)
  end
end

local function number(low, high)
  return converter(("a number from %g to %g"):format(low, high), function(text)
    local value = tonumber(text)
    return value and value >= low and value <= high and value
  end)
end

local function count(most)
  return converter(("a whole number from 0 to %d"):format(most), function(text)
    local value = text:find "^%d+$" and tonumber(text)
    return value and value <= most and value
  end)
end

local function integers(text, pattern)
  local a, b = text:match(pattern)
  a, b = a and math.tointeger(tonumber(a)), b and math.tointeger(tonumber(b))
  return a and b and a > 0 and b > 0 and { a, b }
end

local size = converter(("sides up to %d, such as 800x600"):format(LARGEST_SIDE), function(text)
  local sides = integers(text, "^(%d+)[xX](%d+)$") or integers(text, "^((%d+))$")
  return sides and math.max(sides[1], sides[2]) <= LARGEST_SIDE and sides
end)

local range = converter("frames such as 1:100", function(text)
  local frames = integers(text, "^(%d+):(%d+)$") or integers(text, "^((%d+))$")
  return frames and frames[1] <= frames[2] and frames
end)

-- The # may be left out, since shells take it for a comment.
local color = converter("a colour such as 3a7bd5 or '#3a7bd5'", function(text)
  local digits = text:match "^#?(%x+)$"
  return digits and (#digits == 6 or #digits == 8) and "#" .. digits
end)

local function background(text)
  if text == "environment" then return text end
  return color(text)
end

local function add_root(command)
  command
    :option("--root", "The folder that a model's other files must be in; by default its own.")
    :argname "FOLDER"
end

local function add_up(command)
  command:option("--up", "The axis that points up in the file."):choices { "y", "z" }
end

local function add_look(command, default_size)
  command:option("--size", "In pixels.", default_size):argname("WxH"):convert(size)
  add_up(command)
  add_root(command)
  command
    :option("--azimuth", "Degrees round from the front.", "30")
    :argname("A")
    :convert(number(-360, 360))
  command
    :option("--elevation", "Degrees above the ground.", "20")
    :argname("E")
    :convert(number(-90, 90))
  command:option("--color", "Paints the whole model."):argname("RRGGBB"):convert(color)
  local backdrop = command:option("--background", "A colour, or 'environment'.")
  backdrop:argname("RRGGBB"):convert(background)
  command:option("--environment", "A panorama to light it with."):argname "FILE"
  command:option("--animation", "The name or number of an animation in the file."):argname "NAME"
  command:flag("--wireframe", "Draws the edges over the surface.")
  command:flag("--no-shadow", "Leaves out the shadow on the ground.")
end

local parser = argparse("rast", "Renders, inspects and converts 3D models.")
parser:command_target("command"):help_max_width(100)
parser:epilog "rast COMMAND --help lists a command's options."
parser:flag("--version", "Show the version and exit."):action(function()
  print("rast " .. rast.version)
  os.exit(true, true)
end)

local render = parser:command("render", "Make a picture of each model.")
render:argument("models", MANY):argname("MODEL"):args "+"
render
  :option("-o --output", "A picture, or a folder; by default NAME.png in this one.")
  :argname "OUT"
render:flag("--transparent", "Leaves the background clear.")
render:option("--time", "Seconds into the animation."):argname("T"):convert(number(0, 1e9))
add_look(render, "1024x1024")

local turntable = parser:command("turntable", "Make a looping video of a model that turns once.")
turntable:argument("model", FORMATS):argname "MODEL"
turntable:option("-o --output", ".mp4, .webm, .gif, .apng or name-%04d.png."):count(1):argname "OUT"
turntable:flag("--transparent", "Leaves the background clear.")
turntable
  :option("--seconds", "The length of the turn.", "6")
  :argname("N")
  :convert(number(0.001, 1e6))
turntable:option("--fps", "Frames a second.", "25"):argname("N"):convert(number(0.001, 1000))
add_look(turntable, "720x720")

local convert = parser:command("convert", "Write a model in another format, or at another density.")
convert:argument("input", FORMATS):argname "IN"
convert:argument("output", ".glb or .obj keep the materials; .ply and .stl do not."):argname "OUT"
convert:flag("--remesh", "Makes the triangles even, first.")
convert:option("--subdivide", "Levels of smoothing, next."):argname("N"):convert(count(16))
convert
  :option("--simplify", "The share of triangles to keep, last.")
  :argname("RATIO")
  :convert(number(0, 1))
add_up(convert)
add_root(convert)

local info = parser:command("info", "Describe each model.")
info:argument("models", MANY):argname("MODEL"):args "+"
info:flag("--json", "One line of JSON for each.")
add_root(info)

local view = parser:command("view", "Show a model or a script in a window, again at each save.")
view:argument("file", "A model, or a .lua file."):argname "MODEL|SCRIPT"
add_look(view, "960x720")

local run = parser:command("run", "Run a Lua script.")
run:argument("script", "A .lua file."):argname "SCRIPT"
run:argument("arguments", "For the script; put -- before any that start with -."):args "*"
run:option("--frames", "Only these frames of its animations."):argname("A:B"):convert(range)

-- argparse takes the -30 of `--azimuth -30` for an option, but understands `--azimuth=-30`.
local function join_negative_angles(arguments)
  local joined = {}
  for _, word in ipairs(arguments) do
    local last = joined[#joined]
    if arguments[1] ~= "run" and (last == "--azimuth" or last == "--elevation") then
      joined[#joined] = last .. "=" .. word
    else
      joined[#joined + 1] = word
    end
  end
  return joined
end

---@param arguments string[]
---@return boolean parsed
---@return table|string options or else what is wrong
return function(arguments) return parser:pparse(join_negative_angles(arguments)) end
