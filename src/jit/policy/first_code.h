/* Gives a method its first code, on the thread that first calls it: baseline code, or a stub if it
 * is native, replaced by C, or a method handle primitive. */
#pragma once

#include "jit/code/stubs.h"

/* Does nothing if the method has code. It collects if room is short, and throws if it fails. */
bool method_prepare(Thread *thread, Method *method);
/* The same, but it neither throws nor collects. False if the method still has no code. */
bool method_try_prepare(Method *method);
/* For the stub behind execution_first_entry. Returns the Method that the call goes on to. */
Method *method_first_call(Thread *thread, Method *method, SavedArguments *arguments);
