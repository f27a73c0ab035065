#include "peer.h"

#include <random>

namespace {

constexpr size_t samples_per_mesh = 200000;

struct Triangle {
  Vec a, b, c;
  Vec normal() const { return cross(b - a, c - a); } // twice the area long
};

struct Box {
  Vec lo{INFINITY, INFINITY, INFINITY}, hi{-INFINITY, -INFINITY, -INFINITY};

  void add(Vec p) {
    lo = {std::min(lo.x, p.x), std::min(lo.y, p.y), std::min(lo.z, p.z)};
    hi = {std::max(hi.x, p.x), std::max(hi.y, p.y), std::max(hi.z, p.z)};
  }
  int longest_axis() const {
    Vec d = hi - lo;
    return d.x > d.y && d.x > d.z ? 0 : d.y > d.z ? 1 : 2;
  }
};

double squared_distance(Vec p, const Box &box) {
  Vec d = p - Vec{std::clamp(p.x, box.lo.x, box.hi.x), std::clamp(p.y, box.lo.y, box.hi.y),
                  std::clamp(p.z, box.lo.z, box.hi.z)};
  return dot(d, d);
}

double squared_distance(Vec p, Vec from, Vec to) {
  Vec edge = to - from;
  double span = dot(edge, edge);
  Vec d = p - from - edge * (span > 0 ? std::clamp(dot(p - from, edge) / span, 0.0, 1.0) : 0);
  return dot(d, d);
}

double squared_distance(Vec p, const Triangle &t) {
  Vec n = t.normal();
  auto inside = [&](Vec from, Vec to) { return dot(cross(to - from, p - from), n) > 0; };
  if (inside(t.a, t.b) && inside(t.b, t.c) && inside(t.c, t.a)) {
    double height = dot(p - t.a, n);
    return height * height / dot(n, n);
  }
  return std::min({squared_distance(p, t.a, t.b), squared_distance(p, t.b, t.c),
                   squared_distance(p, t.c, t.a)});
}

std::vector<Triangle> triangles_of(const Mesh &polygons) {
  const Mesh mesh = triangulated(polygons);
  std::vector<Triangle> triangles;
  for (size_t i = 0; i < mesh.corners.size(); i += 3)
    triangles.push_back({mesh.point(mesh.corners[i]), mesh.point(mesh.corners[i + 1]),
                         mesh.point(mesh.corners[i + 2])});
  return triangles;
}

// A median-split bounding-volume tree; node i has children 2i and 2i + 1.
class Tree {
public:
  explicit Tree(const Mesh &mesh) : triangles(triangles_of(mesh)), boxes(triangles.size() + 2) {
    build(1, 0, triangles.size());
  }
  double distance(Vec p) const { return std::sqrt(search(p, 1, 0, triangles.size(), INFINITY)); }

private:
  static constexpr size_t leaf_size = 4;
  std::vector<Triangle> triangles;
  std::vector<Box> boxes;

  void build(size_t node, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
      for (Vec p : {triangles[i].a, triangles[i].b, triangles[i].c}) boxes[node].add(p);
    if (end - begin <= leaf_size) return;
    size_t middle = (begin + end) / 2;
    int axis = boxes[node].longest_axis();
    auto first = triangles.begin();
    std::nth_element(first + begin, first + middle, first + end,
                     [axis](const Triangle &s, const Triangle &t) {
                       return (s.a + s.b + s.c)[axis] < (t.a + t.b + t.c)[axis];
                     });
    build(2 * node, begin, middle);
    build(2 * node + 1, middle, end);
  }

  double search(Vec p, size_t node, size_t begin, size_t end, double best) const {
    if (end - begin <= leaf_size) {
      for (size_t i = begin; i < end; i++) best = std::min(best, squared_distance(p, triangles[i]));
      return best;
    }
    const size_t bounds[] = {begin, (begin + end) / 2, end};
    const double reach[] = {squared_distance(p, boxes[2 * node]),
                            squared_distance(p, boxes[2 * node + 1])};
    const int nearer = reach[1] < reach[0];
    for (int side : {nearer, 1 - nearer})
      if (reach[side] < best)
        best = search(p, 2 * node + side, bounds[side], bounds[side + 1], best);
    return best;
  }
};

// One random point in each of samples_per_mesh equal shares of the area.
std::vector<Vec> sample_surface(const Mesh &mesh) {
  const std::vector<Triangle> triangles = triangles_of(mesh);
  std::vector<double> running;
  double total = 0;
  for (const Triangle &t : triangles) running.push_back(total += length(t.normal()));
  if (total == 0) throw std::runtime_error("a mesh has no area");

  std::mt19937 engine(1); // unlike the standard distributions, the same on every platform
  auto uniform = [&] { return engine() / 4294967296.0; };
  std::vector<Vec> samples;
  for (size_t i = 0, face = 0; i < samples_per_mesh; i++) {
    double at = (i + uniform()) / samples_per_mesh * total;
    while (face + 1 < triangles.size() && running[face] <= at) face++;
    double u = uniform(), v = uniform();
    if (u + v > 1) u = 1 - u, v = 1 - v;
    const Triangle &t = triangles[face];
    samples.push_back(t.a + (t.b - t.a) * u + (t.c - t.a) * v);
  }
  return samples;
}

// Vertices count towards the maximum only: they would bias the mean towards dense regions.
Distance one_way(const Mesh &from, const Mesh &to) {
  const Tree tree(to);
  double sum = 0, max = 0;
  for (Vec p : sample_surface(from)) {
    double d = tree.distance(p);
    sum += d;
    max = std::max(max, d);
  }
  for (size_t v = 0; v < from.vertex_count(); v++)
    max = std::max(max, tree.distance(from.point(v)));
  return {sum / samples_per_mesh, max};
}

} // namespace

Distance distance(const Mesh &a, const Mesh &b) {
  Box box;
  for (size_t v = 0; v < a.vertex_count(); v++) box.add(a.point(v));
  const double diagonal = length(box.hi - box.lo);
  const Distance there = one_way(a, b), back = one_way(b, a);
  return {(there.mean + back.mean) / 2 / diagonal, std::max(there.max, back.max) / diagonal};
}
