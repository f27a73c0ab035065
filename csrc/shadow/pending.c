// Weak definitions of the techniques that are not written yet, so that the module links.
#include "shadow/casting.h"

#define PENDING(name)                                                                              \
  __attribute__((weak)) bool cast_##name(const Casting *casting, Error *error) {                   \
    return (void)casting, (void)error, true;                                                       \
  }

PENDING(map)
PENDING(texture)

__attribute__((weak)) void shadow_free(Shadow *shadow) { (void)shadow; }
