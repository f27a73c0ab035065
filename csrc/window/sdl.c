// The module rast.sdl: a window that shows RGBA8 strings, for lua/rast/window.lua to dress.
// It shares nothing with rast.core, which therefore never depends on SDL.
#include <SDL.h>
#include <lauxlib.h>
#include <stdbool.h>

#define WINDOW "rast.sdl.window"

enum { MAX_SIDE = 16384, NAP_MILLISECONDS = 5 };

static int raise_from_sdl(lua_State *L, const char *action) {
  return luaL_error(L, "cannot %s: %s", action, SDL_GetError());
}

static SDL_Window *check_window(lua_State *L) {
  SDL_Window *window = *(SDL_Window **)luaL_checkudata(L, 1, WINDOW);
  if (!window) luaL_error(L, "attempt to use a closed window");
  return window;
}

static int check_side(lua_State *L, int index) {
  lua_Integer side = luaL_checkinteger(L, index);
  luaL_argcheck(L, side >= 1 && side <= MAX_SIDE, index, "out of range");
  return (int)side;
}

// Without a display SDL falls back on a driver that shows nothing.
static bool start_video(void) {
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  if (SDL_InitSubSystem(SDL_INIT_VIDEO)) return false;
  const char *driver = SDL_GetCurrentVideoDriver();
  // X11 takes pixels from memory directly, with no need to load an OpenGL driver.
  if (SDL_strcmp(driver, "x11") == 0) SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
  if (SDL_strcmp(driver, "offscreen") != 0 || SDL_getenv("SDL_VIDEODRIVER")) return true;
  SDL_QuitSubSystem(SDL_INIT_VIDEO);
  SDL_SetError("there is no display");
  return false;
}

// open(title, width, height)
static int open_window(lua_State *L) {
  const char *title = luaL_checkstring(L, 1);
  int width = check_side(L, 2), height = check_side(L, 3);
  SDL_Window **window = lua_newuserdatauv(L, sizeof *window, 0);
  *window = NULL;
  luaL_setmetatable(L, WINDOW);
  if (!start_video()) return raise_from_sdl(L, "open a window");
  *window = SDL_CreateWindow(title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width, height,
                             SDL_WINDOW_RESIZABLE);
  if (*window) return 1;
  SDL_QuitSubSystem(SDL_INIT_VIDEO);
  return raise_from_sdl(L, "open a window");
}

static int close_window(lua_State *L) {
  SDL_Window **window = luaL_checkudata(L, 1, WINDOW);
  if (!*window) return 0;
  SDL_DestroyWindow(*window);
  SDL_QuitSubSystem(SDL_INIT_VIDEO);
  *window = NULL;
  return 0;
}

static int window_id(lua_State *L) {
  lua_pushinteger(L, SDL_GetWindowID(check_window(L)));
  return 1;
}

static int set_title(lua_State *L) {
  const char *title = luaL_checkstring(L, 2);
  SDL_SetWindowTitle(check_window(L), title);
  return 0;
}

// As large as the picture can be on the screen without changing its shape.
static SDL_Rect fitted(int width, int height, const SDL_Surface *screen) {
  double scale = SDL_min((double)screen->w / width, (double)screen->h / height);
  int w = (int)(width * scale + 0.5), h = (int)(height * scale + 0.5);
  return (SDL_Rect){(screen->w - w) / 2, (screen->h - h) / 2, w, h};
}

// show(pixels, width, height), over black
static int show(lua_State *L) {
  size_t size = 0;
  const char *pixels = luaL_checklstring(L, 2, &size);
  int width = check_side(L, 3), height = check_side(L, 4);
  luaL_argcheck(L, size == (size_t)width * height * 4, 2, "the wrong number of bytes");
  SDL_Window *window = check_window(L);
  SDL_Surface *screen = SDL_GetWindowSurface(window);
  SDL_Surface *picture = SDL_CreateRGBSurfaceWithFormatFrom((void *)pixels, width, height, 32,
                                                            4 * width, SDL_PIXELFORMAT_RGBA32);
  bool shown = false;
  if (screen && picture) {
    SDL_Rect place = fitted(width, height, screen);
    shown = !SDL_FillRect(screen, NULL, SDL_MapRGB(screen->format, 0, 0, 0)) &&
            !SDL_BlitScaled(picture, NULL, screen, &place);
  }
  SDL_FreeSurface(picture);
  if (!shown) return raise_from_sdl(L, "show the picture");
  SDL_UpdateWindowSurface(window); // fails only in a resize, whose event brings another picture
  return 0;
}

static void set_integer(lua_State *L, const char *key, int value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

static void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

// `buttons` is a mask; the first of them that is down is named.
static void set_pointer(lua_State *L, int x, int y, Uint32 buttons) {
  set_integer(L, "x", x);
  set_integer(L, "y", y);
  set_string(L, "button",
             buttons & SDL_BUTTON_LMASK   ? "left"
             : buttons & SDL_BUTTON_RMASK ? "right"
             : buttons & SDL_BUTTON_MMASK ? "middle"
                                          : NULL);
}

// These two fill in the table on the stack and return its type, or NULL for an event to skip.
static const char *describe_window_event(lua_State *L, const SDL_WindowEvent *event) {
  if (event->event == SDL_WINDOWEVENT_CLOSE) return "close";
  SDL_Window *window = SDL_GetWindowFromID(event->windowID);
  if (event->event == SDL_WINDOWEVENT_EXPOSED && window) SDL_UpdateWindowSurface(window);
  if (event->event != SDL_WINDOWEVENT_SIZE_CHANGED) return NULL;
  set_integer(L, "width", event->data1);
  set_integer(L, "height", event->data2);
  return "resize";
}

static const char *describe_event(lua_State *L, const SDL_Event *event) {
  switch (event->type) {
  case SDL_WINDOWEVENT: return describe_window_event(L, &event->window);
  case SDL_KEYDOWN:
  case SDL_KEYUP:
    set_string(L, "key", SDL_GetKeyName(event->key.keysym.sym));
    return event->type == SDL_KEYDOWN ? "key" : "key_up";
  case SDL_MOUSEBUTTONDOWN:
  case SDL_MOUSEBUTTONUP:
    if (event->button.button > SDL_BUTTON_RIGHT) return NULL;
    set_pointer(L, event->button.x, event->button.y, SDL_BUTTON(event->button.button));
    return event->type == SDL_MOUSEBUTTONDOWN ? "press" : "release";
  case SDL_MOUSEMOTION:
    set_pointer(L, event->motion.x, event->motion.y, event->motion.state);
    set_integer(L, "dx", event->motion.xrel);
    set_integer(L, "dy", event->motion.yrel);
    return "move";
  case SDL_MOUSEWHEEL:
    set_integer(L, "dx", event->wheel.x);
    set_integer(L, "dy", event->wheel.y);
    return "wheel";
  default: return NULL;
  }
}

// poll(seconds) gives the next event of any window and that window's id, or else sleeps a moment,
// but no longer than that. SDL_WaitEventTimeout would end the process now and then on X11, by
// sending its wake-up call to a window that has just closed.
static int poll_event(lua_State *L) {
  double wait = SDL_ceil(luaL_checknumber(L, 1) * 1000);
  for (SDL_Event event; SDL_PollEvent(&event);) {
    lua_newtable(L);
    const char *type = describe_event(L, &event);
    if (type) {
      set_string(L, "type", type);
      lua_pushinteger(L, event.window.windowID); // at the same place in all of these events
      return 2;
    }
    lua_pop(L, 1);
  }
  if (wait > 0) SDL_Delay((Uint32)SDL_min(wait, NAP_MILLISECONDS));
  return 0;
}

__attribute__((visibility("default"))) int luaopen_rast_sdl(lua_State *L) {
  static const luaL_Reg methods[] = {{"show", show},           {"id", window_id},
                                     {"set_title", set_title}, {"close", close_window},
                                     {"__gc", close_window},   {NULL, NULL}};
  static const luaL_Reg functions[] = {{"open", open_window}, {"poll", poll_event}, {NULL, NULL}};
  luaL_newmetatable(L, WINDOW);
  luaL_setfuncs(L, methods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  luaL_newlib(L, functions);
  return 1;
}
