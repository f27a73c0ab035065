#include "pipeline/lineup.h"

#include "base/hash_table.h"
#include "base/pool.h"
#include "mesh/normals.h"
#include "pipeline/deform.h"
#include "pipeline/drawable.h"
#include "pipeline/traced.h"

#include <stdatomic.h>
#include <string.h>

enum { INSTANCES_A_TASK = 256 };

static bool clear_table(Lineup *lineup, size_t entries) {
  size_t size = table_size_for(entries);
  if (!RESERVE(lineup->table, size)) return false;
  memset(lineup->table, 0, size * sizeof *lineup->table);
  lineup->table_mask = size - 1;
  return true;
}

static size_t first_probe(const Lineup *lineup, const void *a, const void *b) {
  uint64_t mixed = ((uintptr_t)a * 0x9E3779B97F4A7C15U + (uintptr_t)b) * 0xD6E8FEB86659FD93U;
  return (size_t)(mixed >> 32) & lineup->table_mask;
}

static bool same_pairing(const Pairing *a, const Pairing *b) {
  return a->source == b->source && a->material == b->material && a->shadowed == b->shadowed &&
         a->casts == b->casts && a->projective == b->projective;
}

// Table entries count from 1, so that 0 is an empty one.
static bool pair_draws(Lineup *lineup, bool has_shadows) {
  if (!clear_table(lineup, lineup->count)) return false;
  lineup->pairing_count = 0;
  for (size_t i = 0; i < lineup->count; i++) {
    const Draw *draw = &lineup->draws[i];
    Pairing wanted = {.source = draw->mesh,
                      .mesh = draw->mesh,
                      .solid = draw->solid,
                      .material = draw->material,
                      .shadowed = has_shadows && draw->receive_shadow,
                      .casts =
                          has_shadows && draw->cast_shadow && draw->material->model != MODEL_SHADOW,
                      .projective = !mat4_is_affine(&draw->matrix)};
    size_t at = first_probe(lineup, draw->mesh, draw->material);
    while (lineup->table[at] && !same_pairing(&lineup->pairings[lineup->table[at] - 1], &wanted))
      at = (at + 1) & lineup->table_mask;
    if (!lineup->table[at]) {
      if (!RESERVE(lineup->pairings, lineup->pairing_count + 1)) return false;
      lineup->pairings[lineup->pairing_count++] = wanted;
      lineup->table[at] = lineup->pairing_count;
    }
    lineup->pairing_of[i] = lineup->table[at] - 1;
  }
  return true;
}

static bool complete_attributes(Pairing *pairing, bool needs_normals, Error *error) {
  const Material *material = pairing->material;
  if (wants_tangents(material)) return mesh_ensure_tangents(pairing->mesh, error);
  return !(needs_normals || wants_normals(material)) || mesh_ensure_normals(pairing->mesh, error);
}

// A mesh that gains an attribute drops its caches, so all gain theirs before any cache is used.
static bool complete_meshes(Lineup *lineup, bool needs_normals, Error *error) {
  static _Atomic uint64_t passes;
  uint64_t pass = ++passes;
  Pairing *end = lineup->pairings + lineup->pairing_count;
  for (Pairing *pairing = lineup->pairings; pairing < end; pairing++)
    if (!complete_attributes(pairing, needs_normals, error)) return false;
  for (Pairing *pairing = lineup->pairings; pairing < end; pairing++) {
    const Material *material = pairing->material;
    if (!material->maps[MAP_DISPLACEMENT].texture || pairing->source->kind != MESH_POLYGONS ||
        !pairing->source->attributes[ATTRIBUTE_UV].values || pairing->solid)
      continue;
    pairing->mesh = displaced_mesh(pairing->source, material, pass, error);
    if (!pairing->mesh || !complete_attributes(pairing, needs_normals, error)) return false;
  }
  return true;
}

static bool prepare_solids(Lineup *lineup, Error *error) {
  lineup->solid_memory_size = 0;
  for (uint32_t i = 0; i < lineup->pairing_count; i++) {
    if (!lineup->pairings[i].solid) continue;
    const Program *program = lineup->pairings[i].solid->program;
    if (!program_prepare(program, error)) return false;
    if (program->memory_size > lineup->solid_memory_size)
      lineup->solid_memory_size = program->memory_size;
  }
  return true;
}

static bool prepare_shaders(Lineup *lineup, Crew *crew, Error *error) {
  size_t memory = 0, deformed = 0;
  for (uint32_t i = 0; i < lineup->pairing_count; i++) {
    const ShaderInstance *shader = lineup->pairings[i].material->shader;
    if (!shader) continue;
    if (!shader_instance_prepare(shader, error)) return false;
    memory = shader->memory_size > memory ? shader->memory_size : memory;
    lineup->pairings[i].deformed = shader->vertex.program && !lineup->pairings[i].solid;
    deformed += lineup->pairings[i].deformed;
  }
  lineup->solid_memory_offset = memory;
  memory += lineup->solid_memory_size;
  if (!RESERVE(lineup->deformed, deformed) || !crew_muster(crew, memory))
    return out_of_memory(error);
  while (lineup->deformed_capacity < deformed)
    lineup->deformed[lineup->deformed_capacity++] = (Geometry){0};
  return true;
}

static bool deform(Pairing *pairing, bool keep_order, Geometry *geometry, Crew *crew,
                   Error *error) {
  const Geometry *rest = geometry_of(pairing->mesh, keep_order, error);
  if (!rest) return false;
  const ShaderInstance *shader = pairing->material->shader;
  bool colors = shader->vertex.writes & SLOTS(SLOT_COLOR, 4);
  Deformation deformation = {
      shader, crew, rest, layout_for(pairing->mesh, colors, shader->interpolated_count), {0}};
  deformation.layout.has_normals |= (shader->vertex.writes & SLOTS(SLOT_NORMAL, 3)) != 0;
  vec3_to_floats(pairing->mesh->origin, deformation.origin);
  Deformer deformer = {WIDE_PICK(deform_records), &deformation, crew->count};
  if (!geometry_fill(geometry, pairing->mesh, rest->clusters, deformation.layout, &deformer))
    return out_of_memory(error);
  pairing->geometry = geometry;
  return crew_succeeded(crew, error);
}

static Traits traits_of(const Pairing *pairing, bool translucent_colors) {
  Layout layout = pairing->geometry->layout;
  return (Traits){.polygons = pairing->mesh->kind == MESH_POLYGONS,
                  .normals = layout.has_normals,
                  .tangents = layout.tangent,
                  .second_uvs = layout.uv2,
                  .colors = layout.color,
                  .translucent_colors = translucent_colors,
                  .shadowed = pairing->shadowed,
                  .casts = pairing->casts};
}

static bool belongs_to(const Pairing *pairing, Traits traits, const Group *group) {
  return group->appearance.material == pairing->material && group->kind == pairing->mesh->kind &&
         group->projective == pairing->projective && group->traced == (pairing->solid != NULL) &&
         memcmp(&group->appearance.traits, &traits, sizeof traits) == 0 &&
         memcmp(&group->layout, &pairing->geometry->layout, sizeof(Layout)) == 0;
}

static bool join_group(Lineup *lineup, Pairing *pairing, Traits traits, Error *error) {
  size_t at = first_probe(lineup, pairing->material, NULL);
  while (lineup->table[at] && !belongs_to(pairing, traits, &lineup->groups[lineup->table[at] - 1]))
    at = (at + 1) & lineup->table_mask;
  if (!lineup->table[at]) {
    if (!RESERVE(lineup->groups, lineup->group_count + 1)) return out_of_memory(error);
    Group *group = &lineup->groups[lineup->group_count];
    *group = (Group){.layout = pairing->geometry->layout,
                     .kind = pairing->mesh->kind,
                     .projective = pairing->projective,
                     .traced = pairing->solid != NULL};
    if (!appearance_of(pairing->material, traits, &group->appearance, error)) return false;
    lineup->table[at] = ++lineup->group_count;
  }
  pairing->group = lineup->table[at] - 1;
  return true;
}

static bool group_pairings(Lineup *lineup, bool in_order, Crew *crew, Error *error) {
  if (!clear_table(lineup, lineup->pairing_count)) return out_of_memory(error);
  lineup->group_count = 0;
  Geometry *spare = lineup->deformed;
  for (uint32_t i = 0; i < lineup->pairing_count; i++) {
    Pairing *pairing = &lineup->pairings[i];
    bool translucent_colors =
        has_translucent_colors(pairing->mesh) ||
        (pairing->deformed && pairing->material->shader->vertex.writes & SLOTS(SLOT_COLOR + 3, 1));
    // Where triangles blend or stencil, their order shows.
    bool keep_order = in_order || may_blend(pairing->material, translucent_colors);
    if (pairing->deformed && !deform(pairing, keep_order, spare++, crew, error)) return false;
    if (!pairing->deformed) pairing->geometry = geometry_of(pairing->mesh, keep_order, error);
    if (!pairing->geometry ||
        !join_group(lineup, pairing, traits_of(pairing, translucent_colors), error))
      return false;
  }
  return true;
}

static void set_normal_rows(Instance *instance) {
  Vec3 rows[3];
  double determinant = mat4_normal_rows(&instance->matrix, rows);
  double area = sqrt(
      (vec3_dot(rows[0], rows[0]) + vec3_dot(rows[1], rows[1]) + vec3_dot(rows[2], rows[2])) / 3);
  for (int k = 0; k < 3; k++)
    vec3_to_floats(vec3_scale(rows[k], area > 0 ? 1 / area : 0), instance->normal_rows[k]);
  instance->orientation = determinant < 0 && !instance->pairing->projective ? -1 : 1;
  instance->scale = sqrtf((float)area);
}

static void place_instances(void *context, size_t begin, size_t end) {
  const Lineup *lineup = context;
  const double origin[3] = {lineup->origin.x, lineup->origin.y, lineup->origin.z};
  for (size_t i = begin; i < end; i++) {
    Instance *instance = &lineup->instances[i];
    instance->draw = &lineup->draws[i];
    instance->pairing = pairing_at(lineup, i);
    Mat4 matrix = instance->draw->matrix;
    Vec3 offset = instance->pairing->mesh->origin;
    for (int row = 3; row >= 0; row--) {
      double *m = matrix.m[row];
      m[3] += m[0] * offset.x + m[1] * offset.y + m[2] * offset.z;
      for (int k = 0; k < 4 && row < 3; k++) m[k] -= origin[row] * matrix.m[3][k];
      for (int k = 0; k < 4; k++) instance->rows[row][k] = (float)m[k];
    }
    instance->matrix = matrix;
    set_normal_rows(instance);
  }
}

bool lineup_build(Lineup *lineup, const Draw *draws, size_t count, LineupOptions options,
                  Crew *crew, Error *error) {
  lineup->draws = draws;
  lineup->count = count;
  lineup->origin = options.origin;
  if (!RESERVE(lineup->instances, count) || !RESERVE(lineup->pairing_of, count) ||
      !RESERVE(lineup->pairings, 1) || !pair_draws(lineup, options.has_shadows))
    return out_of_memory(error);
  if (!complete_meshes(lineup, options.needs_normals, error) || !prepare_solids(lineup, error) ||
      !prepare_shaders(lineup, crew, error) ||
      !group_pairings(lineup, options.in_order, crew, error))
    return false;
  parallel_ranges(place_instances, lineup, count, INSTANCES_A_TASK);
  return true;
}

Item *lineup_submit(const Lineup *lineup, size_t draw, float zoom, Bins *bins) {
  static const Faces drawn[] = {
      [CULL_NONE] = ALL_FACES, [CULL_BACK] = FRONT_FACES, [CULL_FRONT] = BACK_FACES};
  const Pairing *pairing = pairing_at(lineup, draw);
  const Material *material = pairing->material;
  MeshKind kind = pairing->mesh->kind;
  double width = kind == MESH_LINES ? material->line_width : material->point_size;
  Item *item = &bins->items[bins->item_count++];
  item->geometry = pairing->geometry;
  item->matrix = &lineup->instances[draw].matrix;
  item->owner = &lineup->instances[draw];
  item->faces = kind == MESH_POLYGONS ? drawn[material->cull] : ALL_FACES;
  item->width = kind == MESH_POLYGONS ? 0 : (float)lesser(width * zoom, MAX_PRIMITIVE_WIDTH);
  item->group = pairing->group;
  item->trace = pairing->solid ? WIDE_PICK(trace_tile) : NULL;
  item->reported = lineup->groups[pairing->group].appearance.cuts;
  return item;
}

void lineup_free(Lineup *lineup) {
  for (uint32_t i = 0; i < lineup->deformed_capacity; i++) geometry_free(&lineup->deformed[i]);
  release(lineup->deformed);
  release(lineup->instances);
  release(lineup->pairing_of);
  release(lineup->pairings);
  release(lineup->groups);
  release(lineup->table);
  *lineup = (Lineup){0};
}
