// What lua/rast/animate writes its frames through.
#include "movie/movie.h"
#include "image/texture.h"
#include "lua/fields.h"
#include "lua/values.h"
#include "render/frame.h"

#include <limits.h>

static const Type MOVIE_TYPE;

static Movie *check_movie(lua_State *L) { return *(Movie **)check_object(L, 1, &MOVIE_TYPE); }

static const Image *check_picture(lua_State *L, int index) {
  const Frame *frame = test_object(L, index, &FRAME_TYPE);
  if (frame) return &frame->image;
  const Texture *texture = test_object(L, index, &TEXTURE_TYPE);
  if (texture) return &texture->image;
  raise_message(L, "animate: 'draw' must return a frame or a texture, got %s",
                describe_value(L, index));
}

// movie:add(picture, path)
static int add(lua_State *L) {
  const char *path = check_path(L, 3);
  const Image *picture = check_picture(L, 2);
  Error error = error_for(L);
  if (!movie_add(check_movie(L), picture, path, &error)) raise_error(L, &error);
  return 0;
}

static int finish(lua_State *L) {
  Error error = error_for(L);
  if (!movie_finish(check_movie(L), &error)) raise_error(L, &error);
  return 0;
}

// movie(format, path, fps, frame_count)
static int new_movie(lua_State *L) {
  static const char *const formats[] = {"pictures", "apng", "gif", "mp4", "webm", NULL};
  MoviePlan plan = {.format = (MovieFormat)check_choice(L, 1, formats, "movie"),
                    .fps = check_finite(L, 3),
                    .frame_count = check_integer_in(L, 4, 1, INT_MAX)};
  const char *path = check_path(L, 2);
  Movie **movie = new_object(L, &MOVIE_TYPE);
  Error error = error_for(L);
  *movie = movie_open(&plan, path, &error);
  if (!*movie) raise_error(L, &error);
  return 1;
}

static void release_movie(void *movie) { movie_free(*(Movie **)movie); }

static const luaL_Reg METHODS[] = {{"add", add}, {"finish", finish}, {NULL, NULL}};

static const Type MOVIE_TYPE = {.name = "movie",
                                .size = sizeof(Movie *),
                                .methods = METHODS,
                                .release = release_movie,
                                .closable = true};

void open_movies(lua_State *L) {
  register_type(L, &MOVIE_TYPE);
  add_internal_functions(L, (const luaL_Reg[]){{"movie", new_movie}, {NULL, NULL}});
}
