/* The executable or shared object that this copy of the library is linked into. These functions
 * read only what the loader has mapped, and are safe in the hook. */
#ifndef FRAMECLEAR_MODULE_H
#define FRAMECLEAR_MODULE_H

#include "decode/decode.h"

#include <stdbool.h>

/* The segment of code that holds `site`, entered there. */
Code frameclear_module_code(uintptr_t site);

/* Visits the functions that the unwind table lists. */
void frameclear_module_each_function(void (*visit)(uint8_t *function));

/* What the loader added to the addresses in the module's file. */
uintptr_t frameclear_module_bias(void);

/* Makes the code in [start, end) writable, or read-only again. It stays executable throughout, as
 * other threads may be in it. Preserves errno. */
bool frameclear_module_set_writable(uintptr_t start, uintptr_t end, bool writable);

#endif
