/* The classes that have no class file: arrays (JVMS 5.3.3) and primitives. An array class is made
 * on first use, by class_array_of. It shares the loader, the package and the lifetime of its
 * component, and needs no initialization. */
#pragma once

#include "runtime/metadata/loader_data.h"

enum { MAX_DIMENSIONS = 255 };

/* Makes the primitive classes, their arrays, and Object[], all without mirrors. Object, Cloneable
 * and Serializable are loaded. */
void arrays_bootstrap(void);
