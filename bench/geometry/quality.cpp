#include "peer.h"

Quality quality(const Mesh &mesh) {
  Quality q{};
  q.faces = mesh.sizes.size();

  std::vector<std::pair<int, int>> sides;
  const int *face = mesh.corners.data();
  for (int size : mesh.sizes) {
    double smallest = M_PI;
    for (int i = 0; i < size; i++) {
      int here = face[i], next = face[(i + 1) % size], previous = face[(i + size - 1) % size];
      Vec u = mesh.point(next) - mesh.point(here), v = mesh.point(previous) - mesh.point(here);
      smallest = std::min(smallest, std::atan2(length(cross(u, v)), dot(u, v)));
      sides.push_back(std::minmax(here, next));
    }
    q.min_angle_mean += smallest * 180 / M_PI / q.faces;
    face += size;
  }

  std::sort(sides.begin(), sides.end());
  std::vector<int> valence(mesh.vertex_count());
  std::vector<double> lengths;
  for (size_t begin = 0, end = 0; begin < sides.size(); begin = end) {
    while (end < sides.size() && sides[end] == sides[begin]) end++;
    q.boundary_edges += end - begin == 1;
    q.nonmanifold_edges += end - begin > 2;
    auto [a, b] = sides[begin];
    valence[a]++;
    valence[b]++;
    lengths.push_back(length(mesh.point(a) - mesh.point(b)));
  }

  double mean = 0, variance = 0;
  for (double l : lengths) mean += l / lengths.size();
  for (double l : lengths) variance += (l - mean) * (l - mean) / lengths.size();
  q.edge_cv = mean > 0 ? std::sqrt(variance) / mean : 0;
  q.valence6 = double(std::count(valence.begin(), valence.end(), 6)) / valence.size();
  q.euler = long(valence.size()) - long(lengths.size()) + long(q.faces);
  return q;
}
