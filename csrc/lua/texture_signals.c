// The methods that make a new picture from a texture, and the spectrum type.
#include "image/signal.h"
#include "image/spectrum.h"
#include "lua/texture.h"
#include "lua/values.h"

// The source is looked at only after the result exists: making that can run finalizers.
typedef struct Derivation {
  Texture *source, *result;
  Image image;
  Error error;
} Derivation;

static Texture *check_flat_texture(lua_State *L) {
  Texture *texture = check_object(L, 1, &TEXTURE_TYPE);
  luaL_argcheck(L, texture->mapping != MAPPING_CUBE, 1, "a cube map is not a flat picture");
  return texture;
}

static Derivation begin_derivation(lua_State *L) {
  check_flat_texture(L);
  Texture *result = new_object(L, &TEXTURE_TYPE);
  return (Derivation){check_flat_texture(L), result, .error = error_for(L)};
}

static int end_derivation(lua_State *L, Derivation *d, bool succeeded) {
  if (!succeeded) raise_error(L, &d->error);
  texture_derive(d->result, &d->image, d->source);
  return 1;
}

static double check_number_up_to(lua_State *L, int index, double high, const char *expected) {
  double number = check_finite(L, index);
  if (number < 0 || number > high)
    luaL_argerror(L, index, lua_pushfstring(L, "%s expected, got %f", expected, number));
  return number;
}

static int mipmap(lua_State *L) {
  const Image *image = &check_flat_texture(L)->image;
  int level = check_integer_in(L, 2, 0, last_mipmap_level(image->width, image->height));
  Derivation d = begin_derivation(L);
  return end_derivation(L, &d, texture_mipmap(d.source, level, &d.image, &d.error));
}

static int resize(lua_State *L) {
  int width = check_integer_in(L, 2, 1, MAX_IMAGE_SIDE);
  int height = check_integer_in(L, 3, 1, MAX_IMAGE_SIDE);
  Derivation d = begin_derivation(L);
  return end_derivation(L, &d, texture_resize(d.source, width, height, &d.image, &d.error));
}

static int blur(lua_State *L) {
  double sigma = check_number_up_to(L, 2, MAX_SIGMA, "a sigma from 0 to 4096 pixels");
  Derivation d = begin_derivation(L);
  return end_derivation(L, &d, texture_blur(d.source, sigma, &d.image, &d.error));
}

// Pushes row `y` of the kernel at index 2, and returns its length.
static lua_Unsigned push_kernel_row(lua_State *L, int y) {
  if (lua_rawgeti(L, 2, y + 1) != LUA_TTABLE)
    raise_message(L, "convolve: row %d must be a list of weights, got %s", y + 1,
                  describe_value(L, -1));
  return lua_rawlen(L, -1);
}

// The weights live in a userdata that stays on the stack.
static Kernel check_kernel(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_Unsigned height = lua_rawlen(L, 2), width = push_kernel_row(L, 0);
  if (width < 1 || width > MAX_KERNEL_SIDE || height > MAX_KERNEL_SIDE)
    raise_message(L, "convolve: a kernel's sides must be from 1 to %d", MAX_KERNEL_SIDE);
  float *weights = lua_newuserdatauv(L, width * height * sizeof *weights, 0), *next = weights;
  for (int y = 0; y < (int)height; y++, lua_pop(L, 1)) {
    if (push_kernel_row(L, y) != width)
      raise_message(L, "convolve: row %d must have %d weights, as the first", y + 1, (int)width);
    for (int x = 0; x < (int)width; x++, next++, lua_pop(L, 1)) {
      *next = lua_rawgeti(L, -1, x + 1) == LUA_TNUMBER ? (float)lua_tonumber(L, -1) : NAN;
      if (!isfinite(*next))
        raise_message(L, "convolve: weight %d of row %d must be a finite number, got %s", x + 1,
                      y + 1, describe_value(L, -1));
    }
  }
  return (Kernel){(int)width, (int)height, weights};
}

static int convolve(lua_State *L) {
  Kernel kernel = check_kernel(L);
  Derivation d = begin_derivation(L);
  return end_derivation(L, &d, texture_convolve(d.source, &kernel, &d.image, &d.error));
}

static int cut_off(lua_State *L, bool high) {
  double cutoff = check_number_up_to(L, 2, 0.5, "a cutoff from 0 to 0.5 cycles a pixel");
  Derivation d = begin_derivation(L);
  return end_derivation(L, &d, texture_cut_off(d.source, cutoff, high, &d.image, &d.error));
}

static int lowpass(lua_State *L) { return cut_off(L, false); }
static int highpass(lua_State *L) { return cut_off(L, true); }

static const Type SPECTRUM_TYPE;

static int fft(lua_State *L) {
  check_flat_texture(L);
  Spectrum *spectrum = new_object(L, &SPECTRUM_TYPE);
  Error error = error_for(L);
  if (!spectrum_of(check_flat_texture(L), spectrum, &error)) raise_error(L, &error);
  return 1;
}

static int get_wave(lua_State *L) {
  Complex c[4];
  const Spectrum *spectrum = check_object(L, 1, &SPECTRUM_TYPE);
  lua_Integer across = luaL_checkinteger(L, 2), down = luaL_checkinteger(L, 3);
  spectrum_get(spectrum, across, down, c);
  push_vec4(L, (Vec4){c[0].re, c[1].re, c[2].re, c[3].re});
  push_vec4(L, (Vec4){c[0].im, c[1].im, c[2].im, c[3].im});
  return 2;
}

// Pushes a texture of what `draw` makes from the spectrum at index 1.
static Texture *push_drawn(lua_State *L, bool (*draw)(const Spectrum *, Image *, Error *)) {
  check_object(L, 1, &SPECTRUM_TYPE);
  Texture *texture = new_object(L, &TEXTURE_TYPE);
  Error error = error_for(L);
  Image image;
  if (!draw(check_object(L, 1, &SPECTRUM_TYPE), &image, &error)) raise_error(L, &error);
  texture_adopt(texture, &image, WRAP_CLAMP);
  return texture;
}

static int inverse(lua_State *L) {
  Texture *texture = push_drawn(L, spectrum_inverse);
  const Spectrum *spectrum = check_object(L, 1, &SPECTRUM_TYPE);
  texture_copy_options(texture, &spectrum->options);
  return 1;
}

static int picture(lua_State *L) {
  push_drawn(L, spectrum_picture);
  return 1;
}

static void release_spectrum(void *spectrum) { spectrum_free(spectrum); }

static const luaL_Reg SPECTRUM_METHODS[] = {
    {"get", get_wave}, {"inverse", inverse}, {"texture", picture}, {NULL, NULL}};

static const Field SPECTRUM_FIELDS[] = {{FIELD(Spectrum, width, INTEGER), .fixed = true},
                                        {FIELD(Spectrum, height, INTEGER), .fixed = true},
                                        {0}};

static const Type SPECTRUM_TYPE = {.name = "spectrum",
                                   .size = sizeof(Spectrum),
                                   .methods = SPECTRUM_METHODS,
                                   .fields = SPECTRUM_FIELDS,
                                   .release = release_spectrum,
                                   .closable = true};

void open_texture_signals(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"mipmap", mipmap},   {"resize", resize},     {"blur", blur}, {"convolve", convolve},
      {"lowpass", lowpass}, {"highpass", highpass}, {"fft", fft},   {NULL, NULL}};
  register_type(L, &SPECTRUM_TYPE);
  add_methods(L, &TEXTURE_TYPE, methods);
}
