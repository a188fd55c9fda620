/* The marker's inner loop, which turns tasks into marks and further tasks. */
#pragma once

#include "heap/trace/collection.h"
#include "heap/trace/workers.h"

typedef enum MarkTask {
  MARK_OBJECT,   /* an old object, which may be marked already */
  MARK_ELEMENTS, /* some slots of a marked array */
  MARK_RESCAN,   /* a block with cards to scan again */
  MARK_REFERENT, /* a discovered Reference, whose referent may have been marked since */
} MarkTask;

enum { SCANNER_CACHE_SIZE = 16 };

/* What one thread has in hand during a step. */
typedef struct Scanner {
  struct Scanner *next; /* among those that are not in use */
  const CollectionPlan *plan;
  TaskStack tasks;
  TaskStack discovered; /* MARK_REFERENT tasks, for References whose referent had no mark */
  TaskStack remembered; /* slots that point into candidates */
  size_t rescanned_bytes, marked_bytes;
  /* The part of the marked bytes that the blocks' notes have yet to be told of. */
  struct {
    uint32_t block_number, marked_bytes;
  } cache[SCANNER_CACHE_SIZE];
} Scanner;

/* Does a bounded part of the scanner's tasks, and of those that they lead to. */
void scanner_run(Scanner *scanner);
