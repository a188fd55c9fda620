/* Compiles the method handle primitives, invokeBasic and linkTo*, to stubs that have no frame. */
#pragma once

#include "jit/code/code.h"

/* NULL if the code range is full. */
Code *handle_stub_compile(Method *method);
