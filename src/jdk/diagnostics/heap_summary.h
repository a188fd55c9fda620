/* What is in the heap, in the stock JVM's forms: its sizes, and a histogram by class. */
#pragma once

#include "runtime/thread.h"

void heap_summary_print(FILE *out);
/* Stops the world, so `out` should be a stream in memory. */
void heap_summary_print_histogram(Thread *thread, bool collects_first, FILE *out);
