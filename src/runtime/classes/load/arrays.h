/* The classes that have no class file: arrays and primitives. */
#pragma once

#include "runtime/metadata/loader_data.h"

enum { MAX_DIMENSIONS = 255 };

/* Makes the primitive classes, their arrays, and Object[], all without mirrors. Object, Cloneable
 * and Serializable are loaded. */
void arrays_bootstrap(void);
