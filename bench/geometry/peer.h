#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

struct Vec {
  double x, y, z;
  double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

inline Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec operator*(Vec a, double s) { return {a.x * s, a.y * s, a.z * s}; }
inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Vec a) { return std::sqrt(dot(a, a)); }
inline Vec cross(Vec a, Vec b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

struct Mesh {
  std::vector<float> positions; // x, y, z per vertex
  std::vector<int> sizes;       // corners per face
  std::vector<int> corners;     // vertex indices, face after face

  size_t vertex_count() const { return positions.size() / 3; }
  Vec point(size_t v) const {
    return {positions[3 * v], positions[3 * v + 1], positions[3 * v + 2]};
  }
};

Mesh read_obj(const std::string &path);
void write_obj(const std::string &path, const Mesh &mesh);
Mesh triangulated(const Mesh &mesh);
Mesh without_unused_vertices(const Mesh &mesh);

struct Timed {
  Mesh mesh;
  double ms;
};

struct Distance {
  double mean, max;
};

struct Quality {
  size_t faces, boundary_edges, nonmanifold_edges;
  double valence6, min_angle_mean, edge_cv;
  long euler;
};

enum class Scheme { loop, catmull_clark };

Timed simplify(const Mesh &mesh, size_t triangles);
Timed subdivide(const Mesh &mesh, Scheme scheme, int levels);
Distance distance(const Mesh &a, const Mesh &b);
Quality quality(const Mesh &mesh);

// Median of five runs of `work`; `prepare` runs untimed before each.
template <class Prepare, class Work> double median_ms(Prepare prepare, Work work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times(5);
  for (double &ms : times) {
    prepare();
    auto start = Clock::now();
    work();
    ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}
