// rast.node, and the methods of every kind of node.
//
// The links are in C, where a frame walks them. A parent and its children also keep each other
// alive in Lua, so no link can dangle, and a weak table leads from a Node back to its userdata.
#include "lua/scene.h"

#include "scene/extent.h"

#include <string.h>

static const Type *const TYPES[NODE_KINDS] = {&NODE_TYPE, &SCENE_TYPE, &LIGHT_TYPE, &CAMERA_TYPE};

// Their addresses are keys in the registry.
static const char nodes_key, last_serial_key;

Node *test_node(lua_State *L, int index) {
  Node *node = NULL;
  for (int kind = 0; !node && kind < NODE_KINDS; kind++) node = test_object(L, index, TYPES[kind]);
  return node;
}

Node *check_node(lua_State *L, int index) {
  Node *node = test_node(L, index);
  return node ? node : check_object(L, index, &NODE_TYPE);
}

int push_node_by_serial(lua_State *L, uint32_t serial) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &nodes_key);
  int kind = lua_rawgeti(L, -1, serial);
  lua_remove(L, -2);
  return kind;
}

static uint32_t unused_serial(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &last_serial_key);
  uint32_t serial = (uint32_t)lua_tointeger(L, -1);
  do {
    lua_pop(L, 1);
    if (++serial < FIRST_SERIAL) serial = FIRST_SERIAL;
  } while (push_node_by_serial(L, serial) != LUA_TNIL);
  lua_pop(L, 1);
  lua_pushinteger(L, serial);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &last_serial_key);
  return serial;
}

void *new_node(lua_State *L, NodeKind kind) {
  Node *node = new_object(L, TYPES[kind]);
  node_init(node, kind, unused_serial(L));
  lua_rawgetp(L, LUA_REGISTRYINDEX, &nodes_key);
  lua_pushvalue(L, -2);
  lua_rawseti(L, -2, node->serial);
  lua_pop(L, 1);
  lua_pushnil(L); // makes its table of kept values now, so that linking it collects no garbage
  keep(L, -2, "parent");
  return node;
}

// Pushes the child, which its parent at `index` keeps under its serial.
static void push_child(lua_State *L, int index, const Node *child) {
  push_kept(L, index, "children");
  lua_rawgeti(L, -1, child->serial);
  lua_remove(L, -2);
}

// Nothing here steps the collector, so no finalizer can change the links meanwhile.
static void append_children(lua_State *L, int index, int list) {
  lua_Integer count = (lua_Integer)lua_rawlen(L, list);
  for (const Node *child = check_node(L, index)->first_child; child; child = child->next) {
    push_child(L, index, child);
    lua_rawseti(L, list, ++count);
  }
}

void get_children(lua_State *L, const Access *access) {
  lua_newtable(L);
  append_children(L, access->owner, lua_gettop(L));
}

static void unlink_node(lua_State *L, int index) {
  Node *node = check_node(L, index);
  if (!node->parent) return;
  node_detach(node);
  push_kept(L, index, "parent");
  push_kept(L, -1, "children");
  lua_pushnil(L);
  lua_rawseti(L, -2, node->serial);
  lua_pushnil(L);
  keep(L, index, "parent");
  lua_pop(L, 2);
}

static void link_nodes(lua_State *L, int parent_index, int child_index) {
  Node *parent = check_node(L, parent_index), *child = check_node(L, child_index);
  push_kept_table(L, parent_index, "children");
  if (node_contains(child, parent))
    raise_message(L, "add: a node cannot be its own descendant: that would make a cycle");
  unlink_node(L, child_index);
  lua_pushvalue(L, child_index);
  lua_rawseti(L, -2, child->serial);
  lua_pushvalue(L, parent_index);
  keep(L, child_index, "parent");
  node_append(parent, child);
  lua_pop(L, 1);
}

static void push_node_from_options(lua_State *L, int options) {
  Node *node = new_node(L, NODE_PLAIN);
  read_options(L, options, NODE_TYPE.fields, node, -1, "node");
}

static int construct(lua_State *L) {
  lua_settop(L, 1);
  push_node_from_options(L, 1);
  return 1;
}

static int add(lua_State *L) {
  check_node(L, 1);
  lua_settop(L, 2);
  if (lua_istable(L, 2)) {
    push_node_from_options(L, 2);
  } else if (test_object(L, 2, &MESH_TYPE)) {
    raise_message(L, "add: a mesh needs a node: write add { mesh = ... }");
  } else if (test_object(L, 2, &SOLID_TYPE)) {
    raise_message(L, "add: an sdf needs a node: write add { sdf = ... }");
  } else if (!test_node(L, 2)) {
    luaL_typeerror(L, 2, "node, light, camera or table of options");
  }
  link_nodes(L, 1, lua_gettop(L));
  return 1;
}

static int remove_node(lua_State *L) {
  const Node *node = check_node(L, 1);
  int index = lua_isnone(L, 2) ? 1 : 2;
  if (index == 2) luaL_argcheck(L, check_node(L, 2)->parent == node, 2, "not a child of this node");
  lua_settop(L, index);
  unlink_node(L, index);
  return 1;
}

// Replaces `node`, on top of the stack, by `next`: its child, or a later sibling of an ancestor.
static void step_to(lua_State *L, const Node *node, const Node *next) {
  for (; node != next->parent; node = node->parent) {
    push_kept(L, -1, "parent");
    lua_remove(L, -2);
  }
  push_child(L, -1, next);
  lua_remove(L, -2);
}

static int find(lua_State *L) {
  const Node *root = check_node(L, 1);
  luaL_checktype(L, 2, LUA_TSTRING);
  lua_pushvalue(L, 1);
  for (const Node *node = root, *next; node; node = next) {
    push_kept(L, -1, "name");
    bool found = lua_rawequal(L, -1, 2);
    lua_pop(L, 1);
    if (found) return 1;
    if ((next = node_after(node, root, true))) step_to(L, node, next);
  }
  lua_pushnil(L);
  return 1;
}

// Pushes a copy of the node at `index`, without its links.
static void push_lone_copy(lua_State *L, int index) {
  const Node *original = check_node(L, index);
  Node *copy = new_node(L, original->kind);
  uint32_t serial = copy->serial;
  copy_kept(L, index, -1);
  memcpy(copy, original, TYPES[original->kind]->size);
  copy->serial = serial;
  copy->parent = copy->first_child = copy->last_child = copy->next = copy->previous = NULL;
  lua_pushnil(L);
  keep(L, -2, "parent");
  lua_pushnil(L);
  keep(L, -2, "children");
  if (copy->kind == NODE_LIGHT) renew_shadow(L, lua_gettop(L));
}

enum { ROOT = 1, ORIGINALS, COPIES, ORIGINAL, COPY, OTHER };

// Lists a subtree breadth first, so that a parent comes before its children, and they in order.
static lua_Integer list_originals(lua_State *L) {
  lua_pushvalue(L, ROOT);
  lua_rawseti(L, ORIGINALS, 1);
  lua_Integer count = 0;
  for (; lua_rawgeti(L, ORIGINALS, count + 1) != LUA_TNIL; lua_pop(L, 1), count++)
    append_children(L, ORIGINAL, ORIGINALS);
  lua_pop(L, 1);
  return count;
}

static void copy_into_place(lua_State *L) {
  push_lone_copy(L, ORIGINAL);
  push_kept(L, ORIGINAL, "parent");
  if (lua_rawget(L, COPIES) != LUA_TNIL) link_nodes(L, OTHER, COPY);
  lua_pop(L, 1);
  lua_rawset(L, COPIES);
}

static void clone_attachment(lua_State *L) {
  lua_pushvalue(L, ORIGINAL);
  lua_rawget(L, COPIES);
  check_node(L, COPY);
  if (push_kept(L, COPY, "attachment") != LUA_TTABLE) return;
  if (lua_getfield(L, OTHER, "clone") != LUA_TFUNCTION) return;
  lua_pushvalue(L, OTHER);
  lua_pushvalue(L, COPY);
  lua_pushvalue(L, COPIES);
  lua_call(L, 3, 1);
  keep(L, COPY, "attachment");
}

static int clone(lua_State *L) {
  check_node(L, ROOT);
  lua_settop(L, ROOT);
  lua_newtable(L);
  lua_newtable(L);
  lua_Integer count = list_originals(L);
  static void (*const steps[])(lua_State *) = {copy_into_place, clone_attachment};
  for (int step = 0; step < 2; step++) {
    for (lua_Integer i = 1; i <= count; i++) {
      lua_rawgeti(L, ORIGINALS, i);
      steps[step](L);
      lua_settop(L, COPIES);
    }
  }
  lua_pushvalue(L, ROOT);
  lua_rawget(L, COPIES);
  return 1;
}

static void release_gathering(void *gathering) { gathering_free(gathering); }

static const Type GATHERING_TYPE = {
    .name = "gathering", .size = sizeof(Gathering), .release = release_gathering, .closable = true};

const Gathering *push_gathering(lua_State *L, int index) {
  Node *node = check_node(L, index);
  Gathering *gathering = push_temporary(L, &GATHERING_TYPE);
  Error error = error_for(L);
  if (!gather(gathering, node, &error)) raise_error(L, &error);
  return gathering;
}

static int bounds(lua_State *L) {
  const Gathering *gathering = push_gathering(L, 1);
  Box box = subject_box((Subject){gathering->draws, gathering->draw_count, false}, &MAT4_IDENTITY);
  if (box_is_empty(box)) {
    lua_pushnil(L);
    return 1;
  }
  push_vec3(L, box.low);
  push_vec3(L, box.high);
  return 2;
}

static int world_matrix(lua_State *L) {
  Mat4 world = node_world_matrix(check_node(L, 1));
  push_mat4(L, &world);
  return 1;
}

// attach(node, value) hangs a loader's value on a node, and attachment(node) gives it back. A clone
// shares it, unless it is a table with a `clone` function. Then, once the whole copy is built, the
// clone gets value:clone(copy, copies), where `copies` maps each cloned node to its copy.
static int attach(lua_State *L) {
  check_node(L, 1);
  lua_settop(L, 2);
  keep(L, 1, "attachment");
  return 0;
}

static int attachment(lua_State *L) {
  check_node(L, 1);
  push_kept(L, 1, "attachment");
  return 1;
}

#define INHERITED(member, KIND)                                                                    \
  .name = #member, .kind = FIELD_##KIND, .offset = offsetof(Node, own.member)

static const Field FIELDS[] = {{FIELD(Node, mesh, OBJECT), .type = &MESH_TYPE},
                               {FIELD(Node, sdf, OBJECT), .type = &SOLID_TYPE},
                               {INHERITED(material, OBJECT), .type = &MATERIAL_TYPE},
                               PLACEMENT_FIELDS,
                               {INHERITED(cast_shadow, BOOLEAN)},
                               {INHERITED(receive_shadow, BOOLEAN)},
                               CUSTOM("animations", get_table, set_table),
                               {0}};

static const luaL_Reg METHODS[] = {
    {"add", add},       {"remove", remove_node},        {"find", find}, {"clone", clone},
    {"bounds", bounds}, {"world_matrix", world_matrix}, {NULL, NULL}};

const Type NODE_TYPE = {.name = "node", .size = sizeof(Node), .methods = METHODS, .fields = FIELDS};

// The upvalues are the type's own __index and a plain node's methods, to which Lua files add.
static int index_or_inherit(lua_State *L) {
  lua_settop(L, 2);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  lua_pushvalue(L, 2);
  lua_call(L, 2, 1);
  if (!lua_isnil(L, -1)) return 1;
  lua_pop(L, 1);
  lua_rawget(L, lua_upvalueindex(2));
  return 1;
}

void register_node_type(lua_State *L, const Type *type) {
  register_type(L, type);
  lua_rawgetp(L, LUA_REGISTRYINDEX, type);
  lua_getfield(L, -1, "__index");
  push_methods(L, &NODE_TYPE);
  lua_pushcclosure(L, index_or_inherit, 2);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}

void open_nodes(lua_State *L) {
  static const luaL_Reg functions[] = {{"node", construct}, {NULL, NULL}};
  static const luaL_Reg internal[] = {{"attach", attach}, {"attachment", attachment}, {NULL, NULL}};
  make_weak_table(L, &nodes_key);
  register_type(L, &NODE_TYPE);
  register_type(L, &GATHERING_TYPE);
  add_functions(L, functions);
  add_internal_functions(L, internal);
}
