// Shadow maps and shadow textures, which are both pictures taken from the light.
#include "shadow/map.h"

#include "shadow/casting.h"

// What is needed only while a map is drawn.
typedef struct Easel {
  Survey survey;
  Bins bins;
} Easel;

static void empty_easel(void *block) {
  Easel *easel = block;
  release(easel->survey.casters);
  bins_free(&easel->bins);
}

// Lights that share a Shadow take its maps in order.
static ShadowMap *map_of(const Casting *casting) {
  Shadow *shadow = casting->light->shadow;
  ShadowMap **link = &shadow->maps;
  for (const Light *light = casting->lights; light < casting->light; light++)
    if (light->shadow == shadow) link = &(*link)->next;
  if (!*link) *link = allocate_zeroed(1, sizeof **link);
  return *link;
}

static void plane_to_floats(const double row[4], double scale, float out[4]) {
  for (int k = 0; k < 4; k++) out[k] = (float)(row[k] * scale);
}

static void describe_light(ShadowMap *map, const Survey *survey, const Job *job) {
  const Shadow *shadow = survey->light->shadow;
  const Face *first = &survey->faces[0];
  Vec3 origin = job->lineup->origin;
  map->occluder.visibility = WIDE_PICK(map_visibility);
  map->perspective = survey->perspective;
  map->is_cube = survey->face_count > 1;
  map->filter = shadow->filter == MAP_HARD ? MAP_HARD : survey->spread > 0 ? MAP_PCSS : MAP_PCF;
  map->bias = (float)shadow->bias;
  vec3_to_floats(vec3_sub(first->origin, origin), map->light);
  vec3_to_floats(first->right, map->axes[0]);
  vec3_to_floats(first->down, map->axes[1]);
  vec3_to_floats(first->forward, map->axes[2]);
  plane_to_floats(job->view->to_screen.m[3], 1, map->distance_row);
  for (int axis = 0; axis < 3; axis++) {
    Vec4 plane = {0, 0, 0, INFINITY};
    find_headroom(survey, axis, &plane);
    Vec3 normal = {plane.x, plane.y, plane.z};
    vec3_to_floats(normal, map->headroom[axis]);
    map->headroom[axis][3] = (float)(plane.w + vec3_dot(normal, origin));
  }
}

static void describe_layer(Layer *layer, const Cascade *cascade, double spread, Vec3 origin) {
  const Chart *chart = &cascade->chart;
  View view = chart_view(chart, origin);
  for (int row = 0; row < 4; row++)
    plane_to_floats(view.to_screen.m[row], row < 2 ? 1.0 / SUBPIXELS : 1, layer->rows[row]);
  vec3_to_floats(chart->right, layer->axes[0]);
  vec3_to_floats(chart->down, layer->axes[1]);
  vec3_to_floats(chart->forward, layer->axes[2]);
  layer->corner[0] = (float)(chart->left * chart->texel);
  layer->corner[1] = (float)(chart->top * chart->texel);
  layer->texel = (float)chart->texel;
  bool perspective = isinf(chart->far);
  double range = chart->far - chart->near;
  layer->texel_depth = (float)(perspective ? chart->texel : chart->texel / range);
  layer->softness = (float)(spread / chart->texel * (perspective ? 1 / chart->near : range));
  layer->from = (float)cascade->from, layer->to = (float)cascade->to;
  layer->face = cascade->face;
}

static bool draw_layers(ShadowMap *map, Easel *easel, const Job *camera, Error *error) {
  const Survey *survey = &easel->survey;
  Vec3 origin = camera->lineup->origin;
  Cascade cascades[MAX_CHARTS];
  int count = fit_cascades(survey, camera->view, origin, survey->light->shadow->size,
                           !map->is_silhouette, cascades);
  if (!RESERVE(map->layers, count)) return out_of_memory(error);
  while (map->layer_capacity < count) map->layers[map->layer_capacity++] = (Layer){0};
  // A shader that discards may ask for light, but no shadow is ready yet.
  Illumination unlit = *camera->illumination;
  unlit.lamp_count = 0;
  Job job = {.lineup = camera->lineup,
             .illumination = &unlit,
             .crew = camera->crew,
             .solidity = SOLID_IF_HALF,
             .zoom = 1};
  for (int i = 0; i < count; i++) {
    Layer *layer = &map->layers[i];
    if (!layer_draw(layer, &cascades[i].chart, survey, job, &easel->bins, error)) return false;
    if (map->filter == MAP_PCSS && !layer_add_levels(layer)) return out_of_memory(error);
    describe_layer(layer, &cascades[i], survey->spread, origin);
  }
  map->layer_count = count;
  return true;
}

static bool cast(const Casting *casting, SurveyOptions options, Error *error) {
  ShadowMap *map = map_of(casting);
  if (!map) return out_of_memory(error);
  map->layer_count = 0;
  map->is_silhouette = options.spares_casters;
  Easel *easel = casting_memory(casting, sizeof *easel, empty_easel);
  if (!easel || !survey_take(&easel->survey, casting->light, casting->job->lineup, options))
    return out_of_memory(error);
  if (map->is_silhouette && box_is_empty(easel->survey.receiver_box))
    casting->warn(error->owner, "a shadow texture falls only on nodes with cast_shadow = false, "
                                "and there are none");
  describe_light(map, &easel->survey, casting->job);
  if (!draw_layers(map, easel, casting->job, error)) return false;
  if (map->layer_count > 0) casting->lamp->occluder = &map->occluder;
  casting->lamp->spares_casters = map->is_silhouette;
  return true;
}

bool cast_map(const Casting *casting, Error *error) {
  const Shadow *shadow = casting->light->shadow;
  SurveyOptions options = {.soft = shadow->filter == MAP_AUTOMATIC || shadow->filter == MAP_PCSS,
                           .keeps_ground = !isnan(shadow->bias)};
  return cast(casting, options, error);
}

bool cast_texture(const Casting *casting, Error *error) {
  return cast(casting, (SurveyOptions){.spares_casters = true, .keeps_ground = true}, error);
}

void shadow_free(Shadow *shadow) {
  while (shadow->maps) {
    ShadowMap *map = shadow->maps;
    shadow->maps = map->next;
    for (int i = 0; i < map->layer_capacity; i++) layer_free(&map->layers[i]);
    release(map->layers);
    release(map);
  }
}
