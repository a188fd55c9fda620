/* The actions at an OutOfMemoryError, with the stock JVM's output and exit status. */
#include "runtime/faults/out_of_memory.h"

#include "base/options.h"
#include "runtime/faults/error_actions.h"
#include "runtime/threads/safepoint.h"

#include <unistd.h>

enum { EXIT_STATUS = 3 };

void out_of_memory_act(Thread *thread, const char *message) {
  static atomic_flag has_acted = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_acted)) return;
  if (error_actions.on_out_of_memory.given) {
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    fprintf(options_display(), "#\n# java.lang.OutOfMemoryError: %s\n", message);
    fflush(options_display());
    error_actions_run(&error_actions.on_out_of_memory, "OnOutOfMemoryError");
    thread_end_safe(thread, &segment);
  }
  bool crashes = error_actions.crashes_when_out_of_memory;
  if (!crashes && !error_actions.exits_when_out_of_memory) return;
  fprintf(options_display(), "%s due to java.lang.OutOfMemoryError: %s\n",
          crashes ? "Aborting" : "Terminating", message);
  fflush(options_display());
  if (crashes) abort();
  _exit(EXIT_STATUS);
}
