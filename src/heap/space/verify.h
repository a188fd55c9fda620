/* The heap verifier. */
#pragma once

/* Checks every object, reference and card, and the space's books; a fault is an assertion. The
 * world is stopped, no allocator has a buffer, and no collection is under way. */
void heap_verify(void);
