// What a light has to map: its casters as it sees them, and where their shadows may fall.
// All of it is in the world, and all but `nearest_receiver` is the same for any camera.
#pragma once

#include "pipeline/lineup.h"
#include "shading/light.h"

enum { MAX_FACES = 6 };

// One direction in which the light looks. A point's `w` is its distance along `forward`, and its
// place on the face is its offset along `right` and `down`, divided by w under a perspective.
typedef struct Face {
  Vec3 origin, right, down, forward;
  Box casters; // in place and w; empty if it sees none
} Face;

// Start from {0}. Its memory is reused.
typedef struct Survey {
  const Light *light;
  bool perspective;
  double spread; // the light's radius, which for a directional one is an angle
  Face faces[MAX_FACES];
  int face_count; // 1, or a cube's 6: either way along `forward`, `right` and `down` of the first
  double limit;   // of a place on a face
  uint32_t *casters;
  size_t caster_count;
  Box caster_box, receiver_box;
  double nearest_receiver; // about how far it is from the camera
  uint64_t fingerprint;    // of all that decides the casters' shapes; 0 if that cannot be told
} Survey;

typedef struct SurveyOptions {
  bool soft;           // the light's radius counts
  bool spares_casters; // only the draws that cast no shadow receive one
  bool keeps_ground;   // even a caster that can hide nothing is drawn
} SurveyOptions;

bool survey_take(Survey *survey, const Light *light, const Lineup *lineup, SurveyOptions options);

static inline double box_side(Box box, int axis) { return vec3_at(box_size(box), axis); }
