// Reading a material's maps. Those that lie alike are filtered together, and each picture once.
#include "image/atlas.h"
#include "shading/wide_shading.h"

static bool is_identity(const float m[2][3]) {
  return m[0][0] == 1 && m[0][1] == 0 && m[0][2] == 0 && m[1][0] == 0 && m[1][1] == 1 &&
         m[1][2] == 0;
}

// `from` is u, v and their two pairs of slopes. A slope is a direction, and takes no offset.
static void transform_uvs(Shading *shading, const float m[2][3], const float *from[6]) {
  for (int k = 0; k < 6; k += 2) {
    for (int i = 0; i < shading->fragments->count; i += LANES) {
      Floats u = load(from[k] + i), v = load(from[k + 1] + i);
      UNROLL for (int row = 0; row < 2; row++) {
        store(shading->coordinates[k + row].at + i,
              mul_add(u, splat(m[row][0]), mul_add(v, splat(m[row][1]), splat(k ? 0 : m[row][2]))));
      }
    }
    from[k] = shading->coordinates[k].at, from[k + 1] = shading->coordinates[k + 1].at;
  }
}

static const float *shifted(const float *from, const float *by, int count, Column *to) {
  for (int i = 0; i < count; i += LANES) store(to->at + i, load(from + i) + load(by + i));
  return to->at;
}

static Footprints footprints_of(Shading *shading, MapName name, const float *du, const float *dv) {
  const Map *map = &shading->appearance->material->maps[name];
  const Fragments *fragments = shading->fragments;
  int slot = map->second_uvs && shading->appearance->traits.second_uvs ? SLOT_UV2 : SLOT_UV;
  const float *uv[6] = {fragments->values[slot].at,    fragments->values[slot + 1].at,
                        fragments->slopes[0][slot].at, fragments->slopes[0][slot + 1].at,
                        fragments->slopes[1][slot].at, fragments->slopes[1][slot + 1].at};
  if (du) uv[0] = shifted(uv[0], du, fragments->count, &shading->coordinates[0]);
  if (dv) uv[1] = shifted(uv[1], dv, fragments->count, &shading->coordinates[1]);
  if (!is_identity(map->transform)) transform_uvs(shading, map->transform, uv);
  return (Footprints){uv[0], uv[1], uv[2], uv[3], uv[4], uv[5], NULL};
}

static const Atlas *atlas_of(const Material *material, MapName name) {
  return texture_atlas(material->maps[name].texture, use_of_map(material, name));
}

void WIDE(sample_map)(Shading *shading, MapName name, const float *du, const float *dv,
                      Column *red) {
  Footprints footprints = footprints_of(shading, name, du, dv);
  Column *unused = shading->texels[name];
  WIDE(atlas_sample)(atlas_of(shading->appearance->material, name), &footprints, NULL,
                     shading->fragments->count,
                     (float *const[]){red->at, unused[0].at, unused[1].at, NULL});
}

static void sample_together(Shading *shading, unsigned maps) {
  const Atlas *atlases[MAX_ALIKE];
  Column *texels[MAX_ALIKE];
  float *rgba[4 * MAX_ALIKE];
  int count = 0;
  for (unsigned left = maps; left; left &= left - 1) {
    MapName name = __builtin_ctz(left);
    int i = 0;
    atlases[count] = atlas_of(shading->appearance->material, name);
    texels[count] = shading->texels[name];
    while (atlases[i] != atlases[count]) i++;
    count += i == count;
    shading->texels_of[name] = texels[i];
    for (int k = 0; k < 4; k++) rgba[4 * i + k] = texels[i][k].at;
  }
  Footprints footprints = footprints_of(shading, __builtin_ctz(maps), NULL, NULL);
  WIDE(sample_alike)(atlases, count, &footprints, shading->fragments->count, rgba);
}

void WIDE(sample_maps)(Shading *shading, unsigned maps) {
  while (maps) {
    unsigned together = maps & shading->appearance->alike[__builtin_ctz(maps)];
    sample_together(shading, together);
    maps &= ~together;
  }
}
