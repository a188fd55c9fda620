/* The content of a request, which a run leaves for the process that writes start-up snapshots: what
 * to boot, and what to load, compile and remember in it. See also base/files/cache_request.h. */
#pragma once

#include "snapshot/key.h"

#include <stdio.h>

typedef struct Request {
  const char *java_home;
  CacheKeys keys;
  int64_t started_at_ns; /* the run's start, by the wall clock */
  uint32_t generation;   /* of the application's snapshot; 0 if only the booted VM's is wanted */
  Extent load_list, profile_list, dormant_list;
} Request;

/* Writes the lists from this VM's present state, whatever `request` has for them. */
void request_write(FILE *out, const Request *request);
/* Maps the file, into which the result then points. False if it is damaged. */
bool request_read(int file, Request *out);
/* Maps all of a file that is not empty, or ends the process. */
Extent request_map_file(int file);
