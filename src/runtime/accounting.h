/* What the runtime tells the counters, which implement all of this in counters/. A counting run,
 * which profiles by exact counts, must repeat, so the counters also supply what could make it vary:
 * identity hashes, clocks and timeouts. Outside such a run they count nothing. Only the call of
 * Java code can collect, block or throw. */
#pragma once

#include "base/files/profile_format.h"
#include "runtime/thread.h"

void accounting_attach(Thread *thread);
/* `thread` is the caller, or has never run. */
void accounting_detach(Thread *thread);
/* Comes before `started` runs its java.lang.Thread. */
void accounting_start(Thread *creator, Thread *started);

/* Calls Java code as execution_call does, but counts it as the work of the VM, not the program. */
Value accounting_call_as_vm(Thread *thread, Method *method, const Value *arguments);

/* The sequence from which the thread's next identity hash comes. */
uint32_t *accounting_hash_state(Thread *thread);
/* Notes that something happened to the thread that need not happen in the next run. */
void accounting_note_variation(Thread *thread, ProfileVariation kind);

/* Notes that the caller has taken a stack trace for an exception. */
void accounting_note_trace(Thread *thread, uint32_t frame_count);
/* Notes that an exception left the oldest Java frame of the calling thread, and nobody took it. */
void accounting_note_uncaught(const Thread *thread, const Object *exception);

/* The clocks that the program sees: the system's, unless a counting run has fixed them. */
int64_t accounting_wall_ns(const Thread *thread);
int64_t accounting_monotonic_ns(const Thread *thread);

/* The limit of a wait that the program asked for. */
typedef struct Timeout {
  int64_t deadline_ns; /* from schedule_deadline_after */
  int64_t due_ns;      /* by the fixed clock; 0 without one */
} Timeout;

#define NO_TIMEOUT ((Timeout){.deadline_ns = NO_DEADLINE})

Timeout accounting_begin_timeout(Thread *thread, int64_t duration, int64_t unit_ns);
/* Comes when the wait is over, in time or not. */
void accounting_end_timeout(const Thread *thread, Timeout timeout);

/* Calls `run`, which runs a continuation's frames. They count apart from their carrier's chain of
 * calls, as they may go on under another. `bank` belongs to the continuation, and is 0 at first. */
void accounting_run_continuation(Thread *thread, uint8_t *bank, void (*run)(Thread *thread));
/* The thread's frames below `end` are about to leave its stack, or have just come onto it. */
void accounting_suspend(Thread *thread, const char *end);
void accounting_resume(Thread *thread, const char *end);
