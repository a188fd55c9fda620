/* A page of a snapshot is copied when it is first written, at the price of a fault. What an
 * application's snapshot adds to the metadata has been used by its program before, and most pages
 * near one that is written soon will be too. So those are copied a window at a time. */
#pragma once

#include <stddef.h>

/* For the writer: these offsets in the metadata range bound what the application added. */
void prefault_set_bounds(size_t start_bytes, size_t end_bytes);
/* Comes before a write to `metadata`. */
void prefault_around(const void *metadata);
