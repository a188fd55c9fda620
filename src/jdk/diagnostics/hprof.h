/* Describes the heap in the HPROF format, which VisualVM, Eclipse's Memory Analyzer and the IDEs
 * read: every class, object and root, and the stack of each thread. */
#pragma once

#include "jdk/diagnostics/hprof_writer.h"
#include "runtime/thread.h"

/* The world is stopped. `exhausted` is the thread that has run out of memory, or NULL. */
void hprof_write_heap(HprofWriter *writer, const Thread *exhausted);
