#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void describe_failure(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

bool may_continue(Error *error) {
  if (error->wants_stop && error->wants_stop(error->owner)) return FAIL(error, "interrupted");
  return true;
}
