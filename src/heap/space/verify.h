/* The heap verifier, which -Xtally:gc-stress runs around full collections. */
#pragma once

/* Asserts that every object, reference and card is sound, and that the counts of blocks are right.
 * The world is stopped, no allocator has a buffer, and no collection is under way. */
void heap_verify(void);
