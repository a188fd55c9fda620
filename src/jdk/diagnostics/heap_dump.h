/* Heap dumps: the file, which only the process's user can read, and the stock JVM's messages. */
#pragma once

#include "runtime/thread.h"

typedef struct HeapDumpRequest {
  bool collects; /* first, so that only live objects are written */
  bool overwrites;
  bool is_for_exhaustion; /* the caller is about to throw OutOfMemoryError */
  int gzip_level;         /* 0 for none */
  FILE *progress;         /* is told of the start, and of the end or failure; may be NULL */
} HeapDumpRequest;

/* Stops the world while it writes. Returns 0 or an errno value, and never throws. */
int heap_dump(Thread *thread, const char *path, HeapDumpRequest request);
/* Serves -XX:+HeapDumpOnOutOfMemoryError. */
void heap_dump_on_exhaustion(Thread *thread, const char *message);
/* Reads a level of compression, from 1 to 9, or else prints what is wrong with it. */
bool heap_dump_parse_level(const char *text, int *level, FILE *out);
