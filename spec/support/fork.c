// fork and wait for Lua, which has neither.
#include <lua.h>
#include <sys/wait.h>
#include <unistd.h>

// Returns nothing in the child; in the parent, whether the child exited with success.
int fork_and_wait(lua_State *L) {
  pid_t child = fork();
  int status = -1;
  if (child == 0) {
    alarm(20); // a child that hangs must fail the spec, not stall it
    return 0;
  }
  if (child > 0) waitpid(child, &status, 0);
  lua_pushboolean(L, status == 0);
  return 1;
}
