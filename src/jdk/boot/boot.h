/* Starting the VM, once its options have been read: from reserving its memory to a JDK that is
 * ready to load the main class. It happens once in a process. */
#pragma once

#include "runtime/thread.h"

#include <jni.h>

/* When boot was done, by the wall clock. */
extern int64_t boot_end_ms;

/* Boots from vm_arguments. The caller becomes the main thread, and returns outside the VM, as JNI
 * code runs. A failure ends the process, as there is no undoing a half-made VM. */
Thread *boot(JavaVM *vm);
/* The same for the writer of start-up snapshots: boots only as far as one can hold, with no other
 * thread and no optimizer. Starts from the snapshot with `base_key`, unless that is empty. */
Thread *boot_for_snapshot(JavaVM *vm, Extent base_key);
