/* The classes that have no class file: arrays (JVMS 5.3.3) and primitives. An array class is made
 * on first use, by class_array_of. It has its component's loader and package, is unloaded with it,
 * and needs no initialization. */
#pragma once

#include "runtime/metadata/loader_data.h"

enum { MAX_DIMENSIONS = 255 };

/* Makes the primitive classes, their arrays, and Object[], all without mirrors. Object, Cloneable
 * and Serializable are loaded. */
void arrays_bootstrap(void);
