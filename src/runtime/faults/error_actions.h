/* What options such as -XX:OnError and -XX:+ExitOnOutOfMemoryError ask for when the process
 * crashes, or when the heap or metadata is exhausted. They are set before boot. */
#pragma once

#include "base/memory/arena.h"
#include "runtime/runtime.h"

typedef struct ShellCommands {
  const char *given; /* as the options had them; NULL if there are none */
  LIST(const char *) parts;
} ShellCommands;

/* %p has been replaced in the commands' parts and in the name of the file. */
typedef struct ErrorActions {
  ShellCommands on_crash;
  const char *report_file; /* gets a copy of the crash report; may be NULL */
  bool reports_to_stdout, omits_report, avoids_core_dump;
  void (*abort_hook)(void); /* an embedder's */

  void (*dump_heap)(Thread *thread, const char *message); /* NULL until boot has ended */
  ShellCommands on_out_of_memory;
  bool exits_when_out_of_memory, crashes_when_out_of_memory;
} ErrorActions;

/* Constant once the VM runs. */
extern ErrorActions error_actions;

/* Runs each command in turn and waits for it. Takes no lock and allocates nothing, so it serves
 * after a crash. `option` names the flag, for the message. */
void error_actions_run(const ShellCommands *commands, const char *option);
/* Ends the process after a fatal error that has been reported. */
_Noreturn void error_actions_abort(void);
/* For the first OutOfMemoryError of the heap or of metadata: dumps the heap, runs the commands, and
 * crashes or exits, as far as that was asked for. It may block, and lets other threads collect
 * meanwhile. */
void error_actions_out_of_memory(Thread *thread, const char *message);
