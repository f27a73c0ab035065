-- Flat shapes in pixel coordinates, and ways to read a frame back.
local rast = require "rast"

local drawing = {}

---A camera whose x and y are the frame's pixels. Greater z, up to 1, is nearer.
---@param frame rast.Frame
---@return rast.Camera
function drawing.pixel_camera(frame)
  local projection = rast.mat4.orthographic(0, frame.width, frame.height, 0, -1, 1)
  return rast.camera.matrices { projection = projection }
end

---A rectangle whose corners run anticlockwise in the picture.
---@return rast.Mesh
function drawing.rectangle(left, top, right, bottom, z)
  z = z or 0
  return rast.mesh {
    positions = { left, top, z, left, bottom, z, right, bottom, z, right, top, z },
    faces = { { 1, 2, 3, 4 } },
  }
end

---A square about the origin that faces +Z.
---@param side number
---@return rast.Mesh
function drawing.card(side) return drawing.rectangle(-side / 2, side / 2, side / 2, -side / 2) end

---@param color rast.Color
---@param options? table
---@return rast.Material
function drawing.unlit(color, options)
  return rast.material({ model = "unlit", color = color }):clone(options)
end

---A float frame with one sample a pixel, unless `options` say otherwise.
---@param options? table
---@return rast.Frame
function drawing.exact_frame(width, height, options)
  options = options or {}
  options.format, options.samples = "float", options.samples or 1
  return rast.framebuffer(width, height, options)
end

---Draws a list in pixel coordinates.
---@param frame rast.Frame
---@param list table
---@return rast.Frame
function drawing.draw(frame, list)
  list.camera = drawing.pixel_camera(frame)
  return frame:draw(list)
end

---@param frame rast.Frame
---@return rast.Vec4
function drawing.linear(frame, x, y) return frame:texture():get(x, y) end

---The linear red of every pixel, in rows from the top.
---@param frame rast.Frame
---@return number[]
function drawing.reds(frame)
  local texture, reds = frame:texture(), {}
  for i = 0, frame.width * frame.height - 1 do
    reds[i + 1] = texture:get(i % frame.width, i // frame.width).x
  end
  return reds
end

---The sum of `reds`: the area that white covers on black.
---@param frame rast.Frame
---@return number
function drawing.coverage(frame)
  local sum = 0
  for _, red in ipairs(drawing.reds(frame)) do
    sum = sum + red
  end
  return sum
end

---The frame as text, with rows parted by spaces and a # for each pixel that has some red.
---@param frame rast.Frame
---@return string
function drawing.sketch(frame)
  local marks = {}
  for i, red in ipairs(drawing.reds(frame)) do
    local starts_row = i > 1 and (i - 1) % frame.width == 0
    marks[i] = (starts_row and " " or "") .. (red > 0 and "#" or ".")
  end
  return table.concat(marks)
end

---The least and greatest column and row of the pixels that are not clear.
---@param frame rast.Frame
---@return number left, number top, number right, number bottom
function drawing.covered_box(frame)
  local pixels, width = frame:pixels(), frame.width
  local left, top, right, bottom = math.huge, math.huge, -1, -1
  for i = 0, width * frame.height - 1 do
    if pixels:byte(4 * i + 4) > 0 then
      left, right = math.min(left, i % width), math.max(right, i % width)
      top, bottom = math.min(top, i // width), i // width
    end
  end
  return left, top, right, bottom
end

return drawing
