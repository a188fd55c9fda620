#pragma once

#include "jit/code/stubs.h"

/* Gives the method its first code, unless it has some. It collects if room is short. */
bool method_prepare(Thread *thread, Method *method);
/* The same, but it neither throws nor collects. False if the method still has no code. */
bool method_try_prepare(Method *method);
/* For the stub behind execution_first_entry. Returns the Method that the call goes on to. */
Method *method_first_call(Thread *thread, Method *method, SavedArguments *arguments);
