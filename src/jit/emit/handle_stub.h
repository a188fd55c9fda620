/* Compiles the method handle primitives, invokeBasic and linkTo*, to stubs that have no frame. */
#pragma once

#include "jit/code/code.h"

/* NULL if the code range is full. */
Code *handle_stub_compile(Method *method);
/* The entry of a method that redefinition has replaced, which jumps to its running version. */
Code *forwarding_stub_compile(Method *method);
