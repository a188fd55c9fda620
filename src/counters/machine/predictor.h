/* The model machine's predictor of branches and of the targets of calls. */
#pragma once

#include "counters/machine/machine.h"

/* The branch has gone a way that it was not expected to. `way` is not 0. */
void predictor_note_branch(const Visit *visit, uint32_t way);
/* The call's receiver is not of its quick class. Returns whether the call is a real one, that no
 * optimizer could inline. */
bool predictor_note_call(const Visit *visit, const Class *class, bool is_class_known);
