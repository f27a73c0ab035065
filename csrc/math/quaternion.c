#include "math/quaternion.h"

Quat quat_normalize(Quat q) {
  double length = sqrt(quat_dot(q, q));
  if (length == 0) return QUAT_IDENTITY;
  return (Quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

Quat quat_multiply(Quat a, Quat b) {
  return (Quat){
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
      a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

Quat quat_from_axis(double angle, Vec3 axis) {
  Vec3 v = vec3_scale(vec3_normalize(axis), sin(angle / 2));
  return (Quat){v.x, v.y, v.z, cos(angle / 2)};
}

// Most Euler angles turn about one axis, so the other two skip their sine and cosine.
static void halve_angle(double angle, double *sine, double *cosine) {
  *sine = 0;
  *cosine = 1;
  if (angle == 0) return;
  *sine = sin(angle / 2);
  *cosine = cos(angle / 2);
}

Quat quat_from_euler(Vec3 angles) {
  double sx, cx, sy, cy, sz, cz;
  halve_angle(angles.x, &sx, &cx);
  halve_angle(angles.y, &sy, &cy);
  halve_angle(angles.z, &sz, &cz);
  return (Quat){sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz,
                cx * cy * sz + sx * sy * cz, cx * cy * cz - sx * sy * sz};
}

// Each row is the quaternion times four of one of its components. The largest loses least.
Quat quat_from_axes(const Vec3 axes[3]) {
  Vec3 x = axes[0], y = axes[1], z = axes[2];
  const Quat rows[4] = {{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                        {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
  Quat best = rows[3];
  for (int k = 0; k < 3; k++)
    if (quat_dot(rows[k], rows[k]) > quat_dot(best, best)) best = rows[k];
  return quat_normalize(best.w < 0 ? quat_scale(best, -1) : best);
}

Quat quat_slerp(Quat from, Quat to, double t) {
  Quat a = quat_normalize(from), b = quat_normalize(to);
  double cosine = quat_dot(a, b), u = 1 - t, v = t;
  if (fabs(cosine) < 1 - 1e-10) {
    double angle = acos(fabs(cosine));
    u = sin(u * angle);
    v = sin(v * angle);
  }
  if (cosine < 0) v = -v;
  return quat_normalize(
      (Quat){u * a.x + v * b.x, u * a.y + v * b.y, u * a.z + v * b.z, u * a.w + v * b.w});
}

Vec3 quat_rotate(Quat q, Vec3 v) {
  Mat4 rotation = quat_to_matrix(q);
  return mat4_direction(&rotation, v);
}
