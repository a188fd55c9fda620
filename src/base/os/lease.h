/* Keeps a mapped file's pages as they are when another process rewrites the file, as a CI job does
 * when it restores a cache. Truncating a file takes away even the private copies of its pages.
 *
 * The process holds a read lease (fcntl(2)), so the kernel signals it, and holds the writer back,
 * before the file changes. The pages are then replaced by anonymous copies. Each range is read-only
 * while it is copied, and a thread that stores to it meanwhile faults and tries again. */
#pragma once

#include "base/os/address_space.h"

/* False if another process has the file open for writing. A file system that has no leases, or a
 * host that uses the signal, goes without protection. Closing the file ends the lease. */
bool lease_take(int file);
/* Notes a range that is mapped from the leased file, which must then stay open. */
void lease_cover(int file, Extent range, int protection);

/* No copying goes on between these, so they surround whatever maps or unmaps those ranges. */
void lease_pause(void);
void lease_resume(void);

/* For the handler of SIGSEGV: whether the access has only to be tried again. */
bool lease_explains_fault(const void *address);
