// An attribute with seams is subdivided as a mesh of its own, whose positions are its values and
// whose borders are its seams. Creases are carried in the same way, as the seams of the normals.
#include "geometry/subdivide.h"

#include "base/memory.h"
#include "geometry/features.h"
#include "geometry/refine.h"
#include "mesh/normals.h"

#include <string.h>

static bool refine_all_values(const Level *level, Mesh *fine) {
  const Mesh *mesh = level->mesh;
  if (mesh->positions) fine->positions = refine_values(level, mesh->positions, 3);
  if (mesh->positions && !fine->positions) return false;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    const float *old = mesh->attributes[name].values;
    if (!old) continue;
    float *values =
        (can_blend(name) ? refine_values : inherit_values)(level, old, attribute_width(name));
    if (!values) return false;
    fine->attributes[name] = (Attribute){.values = values, .count = fine->position_count};
  }
  return true;
}

// Takes a mesh whose attributes have no seams through every level, in place. A layer of seams is
// told by its having no positions.
static bool descend(Stitched *stitched, const SubdivideOptions *options, Error *error) {
  for (int left = options->levels; left > 0; left--) {
    Level level = {options->scheme, &stitched->mesh, &stitched->edges, stitched->marks,
                   !stitched->mesh.positions};
    Stitched fine;
    bool enough = refine_faces(&level, left > 1, &fine) && refine_all_values(&level, &fine.mesh);
    stitched_free(stitched);
    *stitched = fine;
    if (!enough) return out_of_memory(error);
    if (!may_continue(error)) return false;
  }
  return true;
}

// The faces of `base` over the wedges of one attribute. Files share a value among positions, or
// repeat it at each corner, so the attribute's own indices will not do.
static bool make_layer(const Stitched *base, AttributeName name, Stitched *layer) {
  const Mesh *mesh = &base->mesh;
  Mesh *faces = &layer->mesh;
  *faces = (Mesh){.corners = allocate(mesh->corner_count, sizeof(uint32_t)),
                  .corner_count = mesh->corner_count,
                  .face_count = mesh->face_count,
                  .face_size = mesh->face_size};
  if (mesh->face_starts)
    faces->face_starts = allocate_copy(mesh->face_starts, mesh->face_count + 1, sizeof(uint32_t));
  layer->marks = allocate_copy(base->marks, mesh->corner_count, 1);
  if (!faces->corners || !layer->marks || !faces->face_starts != !mesh->face_starts) return false;
  mark_seams(base, name, layer->marks);
  bool is_normal = name == ATTRIBUTE_NORMAL; // which has no values until the last level
  faces->position_count = find_wedges(mesh, &base->edges, layer->marks,
                                      is_normal ? SIDE_FEATURE : SIDE_CUT, faces->corners);
  if (is_normal) return true;
  size_t width = attribute_width(name);
  float *values = faces->attributes[name].values =
      allocate(faces->position_count, width * sizeof(float));
  for (uint32_t c = 0; values && c < mesh->corner_count; c++)
    memcpy(values + faces->corners[c] * width, value_at_corner(mesh, name, c),
           width * sizeof(float));
  return values != NULL;
}

static bool subdivide_layer(const Stitched *base, AttributeName name,
                            const SubdivideOptions *options, Attribute *result, Error *error) {
  Stitched layer = {0};
  bool done = (make_layer(base, name, &layer) || out_of_memory(error)) &&
              edge_table_build(&layer.mesh, &layer.edges, error) && descend(&layer, options, error);
  *result = (Attribute){layer.mesh.attributes[name].values, layer.mesh.corners,
                        layer.mesh.position_count};
  layer.mesh.attributes[name].values = NULL;
  layer.mesh.corners = NULL;
  stitched_free(&layer);
  return done;
}

// Moves each attribute that has seams out of `base`, and subdivides it into `attributes`.
static bool subdivide_layers(Stitched *base, const SubdivideOptions *options, Attribute *attributes,
                             Error *error) {
  Attribute *given = base->mesh.attributes;
  bool has_creases = memchr(base->marks, SIDE_FEATURE, base->mesh.corner_count) != NULL;
  attribute_free(&given[ATTRIBUTE_NORMAL]);
  attribute_free(&given[ATTRIBUTE_TANGENT]);
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    if (name == ATTRIBUTE_NORMAL ? !has_creases : !given[name].indices) continue;
    if (!subdivide_layer(base, name, options, &attributes[name], error)) return false;
    attribute_free(&given[name]);
  }
  return true;
}

static const NormalRule SMOOTH = {false, WEIGHT_AREA, M_PI};

// The smooth normals of the surface when it is cut apart along its creases.
static bool fill_creased_normals(Mesh *mesh, Error *error) {
  Attribute *normals = &mesh->attributes[ATTRIBUTE_NORMAL], smooth;
  Mesh cut = *mesh;
  cut.corners = normals->indices;
  cut.position_count = normals->count;
  cut.positions = allocate(normals->count, 3 * sizeof(float));
  if (!cut.positions) return out_of_memory(error);
  for (size_t c = 0; c < mesh->corner_count; c++)
    memcpy(cut.positions + 3 * (size_t)cut.corners[c],
           mesh->positions + 3 * (size_t)mesh->corners[c], 3 * sizeof(float));
  bool done = compute_normals(&cut, SMOOTH, NULL, &smooth, error);
  if (done) normals->values = smooth.values;
  release(cut.positions);
  return done;
}

static bool finish(Mesh *mesh, Error *error) {
  mesh_changed(mesh);
  if (box_is_empty(mesh->bounds) ? mesh->position_count > 0
                                 : !isfinite(vec3_length(box_size(mesh->bounds))))
    return FAIL(error, "the positions are too large to average");
  if (mesh->attributes[ATTRIBUTE_NORMAL].indices) return fill_creased_normals(mesh, error);
  mesh->normal_rule = SMOOTH; // for whatever needs normals later, which many uses do not
  return true;
}

bool mesh_subdivide(const Mesh *mesh, const SubdivideOptions *options, Mesh *result, Error *error) {
  if (options->levels == 0) return mesh_copy(mesh, result, error);
  bool loop = options->scheme == SCHEME_LOOP;
  double triangles =
      ldexp(loop ? mesh_triangle_count(mesh) : mesh->corner_count / 2.0, 2 * options->levels);
  if (triangles > MAX_SUBDIVIDED_TRIANGLES)
    return FAIL(error, "%d levels would make %.0f triangles, and the limit is %d", options->levels,
                triangles, MAX_SUBDIVIDED_TRIANGLES);
  Stitched stitched;
  Attribute *layers = result->attributes;
  bool done =
      stitch(mesh, loop, &stitched, error) && mark_creases(&stitched, options->crease, error) &&
      subdivide_layers(&stitched, options, layers, error) && descend(&stitched, options, error);
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    if (!layers[name].indices && !layers[name].values) continue;
    attribute_free(&stitched.mesh.attributes[name]);
    stitched.mesh.attributes[name] = layers[name];
  }
  *result = stitched.mesh;
  stitched.mesh = (Mesh){0};
  stitched_free(&stitched);
  return done && finish(result, error);
}
