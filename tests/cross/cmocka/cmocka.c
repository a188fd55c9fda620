#include "cmocka.h"

#include "jit/asm/buffer.h"

#include <inttypes.h>
#include <stdio.h>

int run_tests(const struct CMUnitTest *tests, size_t count) {
  for (size_t i = 0; i < count; i++) {
    tests[i].run(NULL);
    printf("ok %s\n", tests[i].name);
  }
  return 0;
}

void check_range(uint64_t value, uint64_t least, uint64_t most, const char *file, int line) {
  if (value < least || value > most)
    fatal("%s:%d: %#" PRIx64 " is not in %#" PRIx64 "..%#" PRIx64, file, line, value, least, most);
}

/* The real one would bring in the whole VM. */
void masm_count_block(UNUSED Masm *m) { UNREACHABLE("these tests count no machine instructions"); }
