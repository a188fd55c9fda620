/* The code of the method handle primitives, invokeBasic and linkTo*. */
#pragma once

#include "jit/code/code.h"

/* NULL if the code range is full. */
Code *handle_stub_compile(Method *method);
