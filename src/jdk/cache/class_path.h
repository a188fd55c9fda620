/* The files that the application's loader has consulted. */
#pragma once

#include "runtime/runtime.h"
#include "snapshot/witness.h"

/* Lists them, and closes the jars. False if it throws. */
bool class_path_retire(Thread *thread, Witnesses *witnesses);
