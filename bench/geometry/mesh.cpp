#include "peer.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

static bool read_vertex(std::istream &words, Mesh &mesh) {
  float x, y, z;
  if (!(words >> x >> y >> z)) return false;
  mesh.positions.insert(mesh.positions.end(), {x, y, z});
  return true;
}

static bool read_face(std::istream &words, Mesh &mesh) {
  long count = mesh.vertex_count();
  int size = 0;
  for (std::string word; words >> word && word[0] != '#'; size++) {
    long index = std::strtol(word.c_str(), nullptr, 10);
    if (index == 0 || index > count || index < -count) return false;
    mesh.corners.push_back(index < 0 ? index + count : index - 1);
  }
  mesh.sizes.push_back(size);
  return size >= 3;
}

Mesh read_obj(const std::string &path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  Mesh mesh;
  std::istringstream words;
  std::string line, keyword;
  for (long number = 1; std::getline(file, line); number++) {
    words.clear();
    words.str(line);
    if (!(words >> keyword)) continue;
    if ((keyword == "v" && !read_vertex(words, mesh)) ||
        (keyword == "f" && !read_face(words, mesh)))
      throw std::runtime_error(path + ":" + std::to_string(number) + ": malformed line");
  }
  if (mesh.sizes.empty()) throw std::runtime_error(path + " has no faces");
  return without_unused_vertices(mesh);
}

void write_obj(const std::string &path, const Mesh &mesh) {
  std::ofstream file(path);
  file.precision(9);
  for (size_t v = 0; v < mesh.vertex_count(); v++) {
    Vec p = mesh.point(v);
    file << "v " << p.x << ' ' << p.y << ' ' << p.z << '\n';
  }
  const int *corner = mesh.corners.data();
  for (int size : mesh.sizes) {
    file << 'f';
    for (int i = 0; i < size; i++) file << ' ' << *corner++ + 1;
    file << '\n';
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

Mesh triangulated(const Mesh &mesh) {
  Mesh out{mesh.positions, {}, {}};
  const int *face = mesh.corners.data();
  for (int size : mesh.sizes) {
    for (int i = 2; i < size; i++)
      out.corners.insert(out.corners.end(), {face[0], face[i - 1], face[i]});
    face += size;
  }
  out.sizes.assign(out.corners.size() / 3, 3);
  return out;
}

Mesh without_unused_vertices(const Mesh &mesh) {
  std::vector<bool> used(mesh.vertex_count());
  for (int v : mesh.corners) used[v] = true;
  Mesh out{{}, mesh.sizes, mesh.corners};
  std::vector<int> renumbered(used.size());
  for (size_t v = 0; v < used.size(); v++) {
    if (!used[v]) continue;
    renumbered[v] = out.vertex_count();
    const float *p = &mesh.positions[3 * v];
    out.positions.insert(out.positions.end(), p, p + 3);
  }
  for (int &v : out.corners) v = renumbered[v];
  return out;
}
