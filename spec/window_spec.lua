-- Real windows on an X server of the spec's own, driven by xdotool and photographed by ffmpeg.
local Sandbox, rast = require "spec.support.sandbox", require "rast"

local WIDTH, HEIGHT = 160, 120

local possible = Sandbox.has("Xvfb", "xdotool", "ffmpeg")
  and package.searchpath("rast.sdl", package.cpath)
local describe_if_possible = possible and describe or pending

describe_if_possible("under Xvfb,", function()
  local server, server_id, display, box, client, client_id

  -- The shell prints its process id and then becomes the program.
  local function start(line)
    local pipe = assert(io.popen("echo $$; " .. line))
    return pipe, pipe:read "l"
  end

  setup(function()
    local line = "exec Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 %dx%dx24 2>/dev/null"
    server, server_id = start(line:format(WIDTH, HEIGHT))
    display = ":" .. assert(server:read "l", "Xvfb did not start")
  end)

  teardown(function()
    os.execute("kill " .. server_id)
    server:close()
  end)

  before_each(function() box = Sandbox.new() end)

  after_each(function()
    if client then
      os.execute("kill -KILL " .. client_id)
      client:close()
    end
    client = nil
    box:remove()
  end)

  local function launch(...)
    local line = "cd %s; DISPLAY=%s SDL_VIDEODRIVER=x11 exec %s >out 2>log"
    client, client_id = start(line:format(box.folder, display, Sandbox.line { Sandbox.LUA, ... }))
  end

  local function xdotool(words)
    return select(2, box:run(("DISPLAY=%s xdotool %s"):format(display, words)))
  end

  local function eventually(what, condition)
    local deadline = os.time() + 60
    while not condition() do
      assert(os.time() < deadline, ("still not %s\n%s"):format(what, box:read "log"))
      os.execute "sleep 0.02"
    end
  end

  local function screen()
    local input = "-probesize 32 -f x11grab -draw_mouse 0 -i " .. display
    return select(2, box:run("ffmpeg " .. input .. " -frames:v 1 -f rawvideo -pix_fmt rgb24 -"))
  end

  local function shows(x, y, ...)
    local at, color = 3 * (y * WIDTH + x), string.char(...)
    return function() return screen():sub(at + 1, at + 3) == color end
  end

  local function titled(pattern)
    local search = "search --onlyvisible --name " .. Sandbox.quote(pattern)
    return function() return xdotool(search) ~= "" end
  end

  local function quit(key)
    xdotool("mousemove 5 5 key " .. key)
    local ended = client:close()
    client = nil
    assert(ended, box:read "log")
  end

  -- Presses the keys, and then the one for a screenshot.
  local function screenshot(name, actions)
    xdotool(("mousemove 80 60 %s key s"):format(actions or ""))
    eventually("saved", function() return box:read(name) end)
    return rast.texture.load(box:path(name)):pixels()
  end

  it("rast.window shows a picture and reports what the user does", function()
    launch(box:write(
      "a.lua",
      [[
      local rast = require "rast"
      local window <close> = rast.window { title = "mine", width = 160, height = 120 }
      window:show(rast.texture { width = 2, height = 1, pixels = "\255\0\0\255\0\9\200\255" })
      while window.open do
        for event in window:events(1) do
          if event.type == "press" then print(event.button, event.x, event.y) end
          if event.type == "resize" then print(window.width, window.height) end
          if event.key == "escape" then window:close() end
        end
      end
      assert(not pcall(window.show, window))]]
    ))
    eventually("blue on the right", shows(120, 60, 0, 9, 200))
    assert.is_true(shows(40, 60, 255, 0, 0)() and shows(40, 10, 0, 0, 0)())
    xdotool "mousemove 30 20 click 3 search --name mine windowsize 100 90"
    quit "Escape"
    assert.equal("right\t30\t20\n100\t90\n", box:read "out")
  end)

  it("rast view orbits, pans, zooms and draws edges", function()
    rast.mesh.box(1):save(box:path "cube.obj")
    launch(Sandbox.RAST, "view", "cube.obj", "--size=160x120", "--background=102030")
    eventually("drawn", shows(1, 1, 16, 32, 48))
    local first, seen, shots = screenshot "cube-001.png", {}, 1
    local function after(actions)
      shots = shots + 1
      return screenshot(("cube-%03d.png"):format(shots), actions)
    end
    seen[first] = true
    for _, actions in ipairs {
      "mousedown 1 mousemove 100 70 mouseup 1",
      "mousedown 3 mousemove 90 70 mouseup 3",
      "click 5",
      "key w",
    } do
      local pixels = after(actions)
      assert.is_nil(seen[pixels], actions)
      seen[pixels] = true
    end
    assert.is_true(first == after "key w key r")
    quit "q"
  end)

  it("rast view follows a script as it is saved, through an error", function()
    local script = "local rast = require 'rast'\nreturn rast.scene { background = '%s' }"
    launch(Sandbox.RAST, "view", box:write("a.lua", script:format "#ff0000"), "--size=160x120")
    eventually("red", shows(1, 1, 255, 0, 0))
    box:write("a.lua", "\nerror 'not today'")
    eventually("showing the error", titled "a.lua:2: not today")
    assert.is_true(shows(1, 1, 255, 0, 0)())
    box:write("a.lua", script:format "#00ff00")
    eventually("green", shows(1, 1, 0, 255, 0))
    quit "q"
    assert.matches("a.lua:2: not today\n", box:read "log")
  end)

  it("rast view plays a script's animation in place of writing it", function()
    launch(
      Sandbox.RAST,
      "view",
      "--size=160x120",
      box:write(
        "a.lua",
        [[
      local rast = require "rast"
      rast.animate { output = "a.apng", seconds = 1, fps = 2, draw = function(_, index)
        local pixels = string.char(index, 0, 99, 255):rep(12)
        return rast.texture { width = 4, height = 3, pixels = pixels }
      end }]]
      )
    )
    eventually("at frame 2", shows(1, 1, 2, 0, 99))
    eventually("back at frame 1", shows(1, 1, 1, 0, 99))
    quit "q"
    assert.is_nil(box:read "a.apng")
  end)
end)

describe("rast.window", function()
  it("names a wrong option", function()
    assert.error_matches(function() rast.window { widht = 5 } end, "did you mean 'width'")
    assert.error_matches(function() rast.window { width = 0 } end, "'width' must be an integer")
  end)

  it("is not loaded with rast", function() assert.is_nil(package.loaded["rast.sdl"]) end)
end)
