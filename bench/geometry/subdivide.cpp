#include "peer.h"

#include <climits>
#include <memory>
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>

using namespace OpenSubdiv;
using Refiner = std::unique_ptr<Far::TopologyRefiner>;

// The vertex interface that Far::PrimvarRefiner asks for.
struct Position {
  float x, y, z;
  void Clear() { x = y = z = 0; }
  void AddWithWeight(const Position &p, float w) { x += w * p.x, y += w * p.y, z += w * p.z; }
};

static Refiner refine_topology(const Mesh &mesh, Scheme scheme, int levels) {
  Far::TopologyDescriptor base;
  base.numVertices = mesh.vertex_count();
  base.numFaces = mesh.sizes.size();
  base.numVertsPerFace = mesh.sizes.data();
  base.vertIndicesPerFace = mesh.corners.data();

  Sdc::Options rules;
  rules.SetVtxBoundaryInterpolation(Sdc::Options::VTX_BOUNDARY_EDGE_ONLY);
  using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
  auto type = scheme == Scheme::loop ? Sdc::SCHEME_LOOP : Sdc::SCHEME_CATMARK;
  Refiner refiner(Factory::Create(base, Factory::Options(type, rules)));
  if (!refiner) throw std::runtime_error("OpenSubdiv rejected the mesh");
  refiner->RefineUniform(Far::TopologyRefiner::UniformOptions(levels));
  return refiner;
}

static std::vector<Position> refine_positions(const Far::TopologyRefiner &refiner,
                                              std::vector<Position> coarse) {
  Far::PrimvarRefiner primvars(refiner);
  for (int level = 1; level <= refiner.GetMaxLevel(); level++) {
    std::vector<Position> fine(refiner.GetLevel(level).GetNumVertices());
    primvars.Interpolate(level, coarse, fine);
    coarse = std::move(fine);
  }
  return coarse;
}

Timed subdivide(const Mesh &mesh, Scheme scheme, int levels) {
  const Mesh in = scheme == Scheme::loop ? triangulated(mesh) : mesh;
  if (in.corners.size() * std::pow(4.0, levels) > INT_MAX)
    throw std::runtime_error("too many levels");
  std::vector<Position> base, refined;
  for (size_t i = 0; i < in.positions.size(); i += 3)
    base.push_back({in.positions[i], in.positions[i + 1], in.positions[i + 2]});

  Refiner refiner;
  double ms = median_ms(
      [&] {
        refiner.reset();
        refined = std::vector<Position>();
      },
      [&] {
        refiner = refine_topology(in, scheme, levels);
        refined = refine_positions(*refiner, base);
      });

  Mesh out;
  const Far::TopologyLevel &last = refiner->GetLevel(levels);
  out.sizes.reserve(last.GetNumFaces());
  out.corners.reserve(last.GetNumFaceVertices());
  for (int f = 0; f < last.GetNumFaces(); f++) {
    Far::ConstIndexArray face = last.GetFaceVertices(f);
    out.sizes.push_back(face.size());
    out.corners.insert(out.corners.end(), face.begin(), face.end());
  }
  out.positions.reserve(3 * refined.size());
  for (Position p : refined) out.positions.insert(out.positions.end(), {p.x, p.y, p.z});
  return {std::move(out), ms};
}
