/* What is in the heap, much as the stock JVM shows it: its sizes, a histogram by class, and the
 * class loaders. */
#pragma once

#include "runtime/thread.h"

void heap_summary_print(FILE *out);
/* These stop the world, so `out` should be a stream in memory. */
void heap_summary_print_histogram(Thread *thread, bool collects_first, FILE *out);
void heap_summary_print_loaders(Thread *thread, FILE *out);
