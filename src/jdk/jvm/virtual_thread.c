/* The natives of jdk.internal.vm.Continuation and java.lang.VirtualThread. Nearly all are "direct"
 * ones, called without JNI, whose C frames would pin the continuation. */
#include "runtime/threads/virtual_thread.h"
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "runtime/exception.h"
#include "runtime/recording.h"
#include "runtime/threads/continuation.h"

/* Without them the JDK gives each virtual thread a thread of the system. */
EXPORT jboolean JVM_IsContinuationsSupported(void) { return !vm_arguments.lacks_continuations; }

/* ---- Continuation ---- */

/* Stack traces leave these two out, though the JDK does not mark them. */
static void hide_natives(void) {
  known_method(KNOWN_Continuation_enterSpecial)->annotations |= ANNOTATION_HIDDEN;
  known_method(KNOWN_Continuation_doYield)->annotations |= ANNOTATION_HIDDEN;
}

static void pin(Thread *thread) {
  if (thread->continuation) thread->continuation->pin_count++;
}

static void unpin(Thread *thread) {
  if (!thread->continuation) return;
  if (thread->continuation->pin_count == 0) {
    throw_format(thread, KNOWN_IllegalStateException, "not pinned");
  } else {
    thread->continuation->pin_count--;
  }
}

/* ---- VirtualThread ---- */

static void set_current_thread(Thread *thread, UNUSED Object *carrier, Object *java_thread) {
  thread->mounted_thread = java_thread;
}

#define CONTINUATION "jdk/internal/vm/Continuation"
#define VIRTUAL_THREAD "java/lang/VirtualThread"
/* For the natives that only tell debuggers and the flight recorder. */
#define EVENT(name) \
  { VIRTUAL_THREAD, name, NULL, native_do_nothing }

DIRECT_NATIVES({CONTINUATION, "registerNatives", NULL, hide_natives},
               {CONTINUATION, "enterSpecial", NULL, continuation_enter},
               {CONTINUATION, "doYield", NULL, continuation_yield},
               {CONTINUATION, "isPinned0", NULL, continuation_pin_reason},
               {CONTINUATION, "pin", NULL, pin}, {CONTINUATION, "unpin", NULL, unpin},
               {"java/lang/Thread", "setCurrentThread", NULL, set_current_thread},
               {VIRTUAL_THREAD, "registerNatives", NULL, native_do_nothing},
               {VIRTUAL_THREAD, "takeVirtualThreadListToUnblock", NULL,
                virtual_thread_take_unblocked},
               EVENT("notifyJvmtiStart"), EVENT("notifyJvmtiEnd"), EVENT("notifyJvmtiMount"),
               EVENT("notifyJvmtiUnmount"), EVENT("notifyJvmtiHideFrames"),
               EVENT("notifyJvmtiDisableSuspend"),
               {"java/lang/VirtualThread", "postPinnedEvent", NULL, recording_note_pinned});

REPLACED_BY_DIRECT_NATIVE(JVM_RegisterContinuationMethods)
REPLACED_BY_DIRECT_NATIVE(JVM_SetCurrentThread)
REPLACED_BY_DIRECT_NATIVE(JVM_TakeVirtualThreadListToUnblock)
REPLACED_BY_DIRECT_NATIVE(JVM_VirtualThreadDisableSuspend)
REPLACED_BY_DIRECT_NATIVE(JVM_VirtualThreadEnd)
REPLACED_BY_DIRECT_NATIVE(JVM_VirtualThreadHideFrames)
REPLACED_BY_DIRECT_NATIVE(JVM_VirtualThreadMount)
REPLACED_BY_DIRECT_NATIVE(JVM_VirtualThreadPinnedEvent)
REPLACED_BY_DIRECT_NATIVE(JVM_VirtualThreadStart)
REPLACED_BY_DIRECT_NATIVE(JVM_VirtualThreadUnmount)
