/* Guesses at what the references of a dormant class will resolve to. That is a class which a
 * snapshot holds compiled, but which no loader has defined yet. Its code's links may start with a
 * guess, which holds once the class that it names has been linked, if guesses are trusted. */
#pragma once

#include "classfile/opcodes.h"
#include "runtime/classes/link/pool_cache.h"

/* False under a security manager, which resolution would ask, or once a guessed class fails. */
bool resolve_trusts_guesses(void);
/* Each gives NULL if it has no guess. A member is guessed only if the named class declares it. */
Class *resolve_class_guess(Class *from, uint32_t index);
Field *resolve_field_guess(Class *from, uint32_t index, Opcode opcode);
Method *resolve_method_guess(Class *from, uint32_t index, Opcode opcode);
/* Comes before the failure of a constant is recorded. */
void guesses_note_failure(const Class *from, PoolKey key);
