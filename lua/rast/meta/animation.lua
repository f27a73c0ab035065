---@meta
-- Animation and the window.

---@class rast
local rast = {}

---What `rast.animate` takes.
---@class rast.AnimateOptions
---@field output string `name-%04d.png` (or another picture format), `.apng`, `.gif`, `.mp4`, `.webm`
---@field draw fun(t: number, index: integer): rast.Frame|rast.Texture makes frame `index`, from 1
---@field seconds? number the length; it may be left out when `frames` is given
---@field fps? number frames a second, 25 by default; frame `index` has t = (index - 1) / fps
---@field frames? integer[] `{ first, last }`: only these frames
---@field progress? boolean false hides the progress bar that a terminal otherwise shows

---Draws an animation and writes it. A file is replaced only once the new one is complete.
---@param options rast.AnimateOptions
---@return integer written the number of frames
function rast.animate(options) end

---A list of `{ time, value }` in order of time. The values are all numbers, vectors, colours or quats.
---@class rast.Keys
---@field [integer] [number, any]
---@field ease? "linear"|"step"|"smooth" between keys; "smooth" starts and stops gently at each

---A function of time through the keys, which holds the first and last values beyond them.
---@param keys rast.Keys
---@return fun(t: number): any
function rast.keyframes(keys) end

---What `rast.window` takes.
---@class rast.WindowOptions
---@field title? string "rast" by default
---@field width? integer 960 by default
---@field height? integer 540 by default
---@field fps? number the most pictures that `show` lets through in a second, 60 by default

---Something that the user did.
---@class rast.Event
---@field type "key"|"key_up"|"press"|"release"|"move"|"wheel"|"resize"|"close" what it was
---@field key? string for keys, the name in lower case: "w", "space", "escape", "left"
---@field button? "left"|"middle"|"right" for a press or release, and the one held in a move
---@field x? integer the pointer's column
---@field y? integer the pointer's row, from the top
---@field dx? integer how far the pointer or wheel moved to the right
---@field dy? integer how far the pointer moved down, or the wheel turned away from the user
---@field width? integer the new width after a resize
---@field height? integer the new height after a resize

---A window on the desktop.
---@class rast.Window
---@field title string its title, which can be assigned
---@field fps number the most pictures a second, which can be assigned
---@field width integer its present width
---@field height integer its present height
---@field open boolean false once the user or the script has closed it
---@field time number the seconds since it opened
local Window = {}

---Opens a window. It needs a display, and a rast that was built where SDL2 is installed.
---@param options? rast.WindowOptions
---@return rast.Window
function rast.window(options) end

---Shows a picture over black, scaled to fit, first waiting as long as `fps` asks.
---@param picture rast.Frame|rast.Texture
---@return rast.Window
function Window:show(picture) end

---Iterates over what has happened since the last call.
---@param wait? number the seconds to wait if nothing has; 0 by default
---@return fun(): rast.Event?
function Window:events(wait) end

---Removes the window from the desktop.
function Window:close() end
