#include "peer.h"

#include <cfloat>
#include <meshoptimizer.h>

// Simplifies in place with no error limit; returns the number of indices left.
static size_t collapse(std::vector<unsigned> &indices, std::vector<float> &positions,
                       size_t target) {
  const size_t vertices = positions.size() / 3, stride = 3 * sizeof(float);
#if MESHOPTIMIZER_VERSION >= 250
  return meshopt_simplifyWithUpdate(indices.data(), indices.size(), positions.data(), vertices,
                                    stride, nullptr, 0, nullptr, 0, nullptr, target, FLT_MAX, 0,
                                    nullptr);
#else
  return meshopt_simplify(indices.data(), indices.data(), indices.size(), positions.data(),
                          vertices, stride, target, FLT_MAX, 0, nullptr);
#endif
}

Timed simplify(const Mesh &mesh, size_t triangles) {
  const Mesh in = triangulated(mesh);
  const size_t target = 3 * std::min(triangles, in.sizes.size());
  Mesh out;
  std::vector<unsigned> indices;
  double ms = median_ms(
      [&] {
        indices.assign(in.corners.begin(), in.corners.end());
        out.positions = in.positions;
      },
      [&] { indices.resize(collapse(indices, out.positions, target)); });
  out.corners.assign(indices.begin(), indices.end());
  out.sizes.assign(indices.size() / 3, 3);
  return {without_unused_vertices(out), ms};
}
