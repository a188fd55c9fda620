/* AArch64 and SPARC have no compiler option that calls a hook before the prologue. There,
 * -fpatchable-function-entry pads each entry with no-ops, which become calls as the module loads.
 */
#ifndef FRAMECLEAR_PADDING_H
#define FRAMECLEAR_PADDING_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_PADDING_WORDS = 3 };

typedef struct {
  unsigned words;
  uint32_t nop;
  /* Writes the first `words` of `call`: code that calls the hook if it is put at `address`.
   * Returns false if the hook is out of reach. */
  bool (*assemble)(uint32_t call[MAX_PADDING_WORDS], uintptr_t address);
} Padding;

/* No other thread may be in the module's code. What cannot be hooked counts as skipped. */
void frameclear_fill_padding(const Padding *padding);

void frameclear_hook(void);

#endif
