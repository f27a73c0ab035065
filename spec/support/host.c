// What a program that embeds Lua can do and a script cannot.
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_STATES = 16, ATTEMPTS = 2 }; // Lua collects and tries again before it gives up

static lua_Alloc usual_allocator;
static lua_Integer allowance;

static void *failing_allocator(void *data, void *block, size_t old_size, size_t size) {
  if (size > (block ? old_size : 0) && --allowance < 0 && allowance >= -ATTEMPTS) return NULL;
  return usual_allocator(data, block, old_size, size);
}

// As the core's function of this name, for Lua's own allocations.
static int fail_allocation_after(lua_State *L) {
  void *data = NULL;
  lua_Alloc present = lua_getallocf(L, &data);
  if (present != failing_allocator) usual_allocator = present;
  lua_pushinteger(L, allowance);
  allowance = luaL_checkinteger(L, 1);
  lua_setallocf(L, allowance < 0 ? usual_allocator : failing_allocator, data);
  return 1;
}

static void *run_state(void *source) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  int failed = luaL_dostring(L, source);
  if (failed) (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed ? NULL : source;
}

// run_states(source, ...) runs each in a new Lua state on a thread of its own, all at once, and
// returns whether all ended well.
static int run_states(lua_State *L) {
  pthread_t threads[MAX_STATES];
  int count = lua_gettop(L), succeeded = 1;
  luaL_argcheck(L, count <= MAX_STATES, 1, "too many");
  for (int i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, run_state, (void *)lua_tostring(L, i + 1))) _exit(1);
  for (int i = 0; i < count; i++) {
    void *result = NULL;
    pthread_join(threads[i], &result);
    succeeded &= result != NULL;
  }
  lua_pushboolean(L, succeeded);
  return 1;
}

// Returns nothing in the child. The parent waits, and gets whether the child ended well.
static int fork_and_wait(lua_State *L) {
  int status = 0;
  pid_t child = fork();
  if (child == 0) {
    alarm(60); // a child that hangs must fail
    return 0;
  }
  lua_pushboolean(L, child > 0 && waitpid(child, &status, 0) == child && status == 0);
  return 1;
}

// The interpreter's handler removes itself, so that a second press kills.
static void press_control_c(int unused) {
  (void)unused;
  struct sigaction handler;
  sigaction(SIGINT, NULL, &handler);
  (void)raise(SIGINT);
  sigaction(SIGINT, &handler, NULL);
}

// Presses Ctrl-C once the process has computed for that many more seconds.
static int interrupt_after(lua_State *L) {
  long microseconds = (long)(luaL_checknumber(L, 1) * 1e6);
  struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
  (void)signal(SIGPROF, press_control_c);
  setitimer(ITIMER_PROF, &timer, NULL);
  return 0;
}

int luaopen_spec_support_host(lua_State *L) {
  static const luaL_Reg functions[] = {{"fail_allocation_after", fail_allocation_after},
                                       {"run_states", run_states},
                                       {"fork_and_wait", fork_and_wait},
                                       {"interrupt_after", interrupt_after},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
