rockspec_format = "3.0"
package = "rast"
version = "0.1.0-1"
source = { url = "rast-0.1.0.tar.gz" }

description = {
  summary = "A fast CPU 3D renderer and geometry toolkit",
  detailed = [[
    Loads, builds, changes and draws meshes without a GPU or a display. Shaders are plain Lua
    functions, and the same scene gives the same bytes on every run.]],
  license = "MIT",
  labels = { "3d", "graphics", "image" },
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5", "lua-cjson >= 2.1.0", "argparse >= 0.7" }
test_dependencies = { "busted" }
test = { type = "command", command = "make test" }

external_dependencies = {
  STB = { header = "stb/stb_image.h" },
  DEFLATE = { header = "libdeflate.h", library = "deflate" },
  KISSFFT = { header = "kissfft/kiss_fft.h", library = "kissfft-float" },
}

build = {
  type = "make",
  build_target = "parallel",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    CPPFLAGS = "-I$(STB_INCDIR) -I$(DEFLATE_INCDIR) -I$(KISSFFT_INCDIR)",
    LDFLAGS = "-L$(DEFLATE_LIBDIR) -L$(KISSFFT_LIBDIR)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
  },
  install_variables = { LUADIR = "$(LUADIR)", LIBDIR = "$(LIBDIR)", BINDIR = "$(BINDIR)" },
  copy_directories = { "docs", "examples" },
}
