// The four cameras.
#pragma once

#include "scene/node.h"

typedef enum CameraKind {
  CAMERA_PERSPECTIVE,
  CAMERA_ORTHOGRAPHIC,
  CAMERA_MATRICES,
  CAMERA_INTRINSICS
} CameraKind;

// A number that is NaN has not been given.
typedef struct CameraNode {
  Node node;
  CameraKind kind;
  bool aimed; // it keeps looking at `target`
  Vec3 target, up;
  Mat4 view; // from its parent's space: the inverse of the node's matrix
  double near, far;
  double fov, height;
  double fx, fy, cx, cy;
  Mat4 projection;
} CameraNode;

// Fills in all but the node.
void camera_init(CameraNode *camera, CameraKind kind);

// Call after changing its node's transform, its target or its up.
void camera_moved(CameraNode *camera);

// False for a singular matrix.
bool camera_set_view(CameraNode *camera, const Mat4 *view);

// Turns a view matrix into OpenCV's extrinsics, or those back into a view matrix.
Mat4 flip_to_opencv(const Mat4 *matrix);

// From the world. The scale of its ancestors is left out, so depths are in world units.
Mat4 camera_view(const CameraNode *camera);

// For a picture of that size in pixels.
bool camera_resolve(const CameraNode *camera, double width, double height, Camera *resolved,
                    Error *error);

// Between the world and (x, y, depth): pixels from the top left, and distance along the view axis.
Vec3 camera_project(const Camera *camera, Viewport viewport, Vec3 point);
bool camera_unproject(const Camera *camera, Viewport viewport, Vec3 pixel, Vec3 *point);

// Moves the camera along its direction of view until a sphere of the world just fits.
bool camera_fit(CameraNode *camera, Vec3 center, double radius, double aspect, Error *error);
