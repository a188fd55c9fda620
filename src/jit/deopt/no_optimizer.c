/* Lets the VM link without the optimizer's upper half. */
#include "jit/opt/backend.h"

__attribute__((weak)) void
optimized_on_deoptimization(UNUSED Thread *thread, UNUSED const Code *code, UNUSED Cause cause) {}
__attribute__((weak)) void optimized_trace(UNUSED const Code *code, UNUSED Collection *collection) {
}
