#include "implicit/patches.h"

#include <stdbool.h>

static int edge_corners(int edge) {
  return 1 << edge_start(edge) | 1 << (edge_start(edge) | 1 << edge / 4);
}

static bool is_crossed(int inside, int edge) {
  return __builtin_popcount(inside & edge_corners(edge)) == 1;
}

static int list_crossed_edges(int inside, int face, int edges[4]) {
  int count = 0, axis = face / 2;
  for (int edge = 0; edge < CELL_EDGES; edge++)
    if (edge / 4 != axis && (edge_start(edge) >> axis & 1) == face % 2 && is_crossed(inside, edge))
      edges[count++] = edge;
  return count;
}

static void join(int labels[CELL_EDGES], int a, int b) {
  int old = labels[b];
  for (int edge = 0; edge < CELL_EDGES; edge++)
    if (labels[edge] == old) labels[edge] = labels[a];
}

// Of four crossed edges, those that meet at a corner in `cut_off` belong together.
static void join_across_face(int labels[CELL_EDGES], int inside, int face, int cut_off) {
  int edges[4], count = list_crossed_edges(inside, face, edges);
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if (count == 2 || edge_corners(edges[i]) & edge_corners(edges[j]) & cut_off)
        join(labels, edges[i], edges[j]);
}

static Patches find_patches(int inside, int joined_face) {
  int labels[CELL_EDGES];
  for (int edge = 0; edge < CELL_EDGES; edge++) labels[edge] = edge;
  for (int face = 0; face < 6; face++)
    join_across_face(labels, inside, face, face == joined_face ? ~inside : inside);
  Patches patches = {0};
  for (int edge = 0; edge < CELL_EDGES; edge++)
    patches.of_edge[edge] =
        (int8_t)(is_crossed(inside, edge) && labels[edge] == edge ? patches.count++ : NO_PATCH);
  for (int edge = 0; edge < CELL_EDGES; edge++)
    patches.of_edge[edge] = patches.of_edge[labels[edge]];
  return patches;
}

// Only a cell with a single patch can have a tunnel, and it has at most one.
static int find_tunnel(int inside, const Patches *patches) {
  int edges[4];
  for (int face = 0; face < 6 && patches->count == 1; face++)
    if (list_crossed_edges(inside, face, edges) == 4) return face;
  return NO_TUNNEL;
}

void list_cell_cases(CellCase cases[CELL_CASES]) {
  for (int inside = 0; inside < CELL_CASES; inside++) {
    Patches patches = find_patches(inside, NO_TUNNEL);
    int tunnel = find_tunnel(inside, &patches);
    cases[inside] = (CellCase){
        patches, tunnel == NO_TUNNEL ? patches : find_patches(inside, tunnel), (int8_t)tunnel};
  }
}
