#include "peer.h"

#include <cstdio>
#include <cstdlib>

static const char usage[] =
    "usage: geometry-peer simplify IN.obj OUT.obj|- TRIANGLES\n"
    "       geometry-peer subdivide IN.obj OUT.obj|- loop|catmull-clark LEVELS\n"
    "       geometry-peer distance A.obj B.obj\n"
    "       geometry-peer quality A.obj\n";

static int parse_count(const std::string &text) {
  char *end;
  long count = std::strtol(text.c_str(), &end, 10);
  if (*end || count < 1 || count > 1000000000)
    throw std::runtime_error("not a usable count: " + text);
  return count;
}

static Scheme parse_scheme(const std::string &text) {
  if (text == "loop") return Scheme::loop;
  if (text == "catmull-clark") return Scheme::catmull_clark;
  throw std::runtime_error("unknown scheme: " + text);
}

static void report(const Timed &result, const std::string &path) {
  if (path != "-") write_obj(path, result.mesh);
  std::printf("ms=%.3f faces=%zu\n", result.ms, result.mesh.sizes.size());
}

int main(int argc, char **argv) try {
  const std::vector<std::string> args(argv, argv + argc);
  if (argc == 5 && args[1] == "simplify") {
    report(simplify(read_obj(args[2]), parse_count(args[4])), args[3]);
  } else if (argc == 6 && args[1] == "subdivide") {
    report(subdivide(read_obj(args[2]), parse_scheme(args[4]), parse_count(args[5])), args[3]);
  } else if (argc == 4 && args[1] == "distance") {
    Distance d = distance(read_obj(args[2]), read_obj(args[3]));
    std::printf("mean=%.6g max=%.6g\n", d.mean, d.max);
  } else if (argc == 3 && args[1] == "quality") {
    Quality q = quality(read_obj(args[2]));
    std::printf("faces=%zu valence6=%.4f min_angle_mean=%.3f edge_cv=%.4f "
                "boundary_edges=%zu nonmanifold_edges=%zu euler=%ld\n",
                q.faces, q.valence6, q.min_angle_mean, q.edge_cv, q.boundary_edges,
                q.nonmanifold_edges, q.euler);
  } else {
    std::fputs(usage, stderr);
    return 2;
  }
} catch (const std::exception &error) {
  std::fprintf(stderr, "geometry-peer: %s\n", error.what());
  return 1;
}
