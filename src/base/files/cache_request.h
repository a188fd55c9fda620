/* Requests for start-up snapshots, which are saved VMs. The tally command links this too.
 *
 * A run that wants a snapshot leaves a request in the cache folder as it ends. The next run that
 * could use the snapshot serves the request before it boots: it starts the writer, and waits for
 * it. So no process outlives a VM, which in a container nothing might reap or let finish.
 *
 * A request is renamed while it is served, so that only one of many VMs does that. If the writer
 * fails it keeps that name, and for a while nobody asks again. */
#pragma once

#include "base/base.h"

#include <stdio.h>

#define REQUEST_SUFFIX ".request"
#define DRAFT_SUFFIX ".draft"
#define SERVED_SUFFIX ".served"

/* The status of a writer whose request is for another build, JDK or locale. */
enum { WRITER_NOT_MINE = 2 };

/* These take the request's path. */

/* Opens a new request. NULL if there is one already, one has failed lately, or on an error. */
FILE *cache_request_create(const char *path);
/* Closes the stream, and puts the request in place. False if any write has failed. */
bool cache_request_submit(const char *path, FILE *stream);
/* Does nothing if there is none. `tally` is the command, which has the writer. */
void cache_request_serve(const char *path, const char *tally);
