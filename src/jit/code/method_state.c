/* Whether a method has code yet, and its reference maps, which say what slots hold objects. */
#include "jit/code/method_state.h"

#include "runtime/execution.h"

const RefMaps *method_maps(const Method *method, MethodState *state, ClassFileError *error) {
  RefMaps *maps = LOAD_ACQUIRE(&state->maps);
  if (!maps) {
    maps = refmap_build(&method_pool(method)->lifetime->data, &state->bytecode, error);
    STORE_RELEASE(&state->maps, maps);
  }
  return maps;
}

/* An initializer counts even after its code has been freed. */
bool method_has_code(const Method *method) { /* until then its entry is a shared stub */
  return method_state(method) || LOAD_ACQUIRE(&method->entry) != execution_first_entry;
}
