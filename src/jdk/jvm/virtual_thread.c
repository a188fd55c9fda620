/* The JVM_ functions of virtual threads and continuations. The VM says that it has no
 * continuations, so the JDK gives each virtual thread a thread of the system, and calls none of the
 * rest. */
#include "jdk/entry.h"
#include "runtime/exception.h"

EXPORT jboolean JVM_IsContinuationsSupported(void) { return JNI_FALSE; }

/* Their other parameters are left unnamed. */
#define UNSUPPORTED(name)                                         \
  EXPORT jobject name(JNIEnv *env) {                              \
    ENTER_VM(thread, env);                                        \
    throw_format(thread, KNOWN_UnsupportedOperationException,     \
                 "Tally does not support continuations: " #name); \
    return NULL;                                                  \
  }

UNSUPPORTED(JVM_RegisterContinuationMethods)
UNSUPPORTED(JVM_SetCurrentThread)
UNSUPPORTED(JVM_SetStackWalkContinuation)
UNSUPPORTED(JVM_TakeVirtualThreadListToUnblock)
UNSUPPORTED(JVM_VirtualThreadDisableSuspend)
UNSUPPORTED(JVM_VirtualThreadEnd)
UNSUPPORTED(JVM_VirtualThreadHideFrames)
UNSUPPORTED(JVM_VirtualThreadMount)
UNSUPPORTED(JVM_VirtualThreadPinnedEvent)
UNSUPPORTED(JVM_VirtualThreadStart)
UNSUPPORTED(JVM_VirtualThreadUnmount)
