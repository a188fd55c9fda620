/* What redefinition has to do with breakpoints and watches. */
#pragma once

#include "runtime/runtime.h"

/* Both come while the world is stopped, before and after the class's methods get their new code.
 * JVMTI has redefinition clear the class's breakpoints; watches stay. */
void breakpoints_before_redefinition(const Class *class);
void breakpoints_after_redefinition(Class *class);
