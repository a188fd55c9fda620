/* Collections for the sake of class metadata, of which dead classes take far more than of the heap.
 */
#pragma once

void heap_collect_if_metadata_grew(void);
/* The last resort before metadata runs out: soft references may be all that holds a loader. */
void heap_collect_clearing_soft_references(void);
