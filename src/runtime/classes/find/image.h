/* The JDK's lib/modules, which holds the classes of all its modules. */
#pragma once

#include "base/memory/symbol.h"

typedef struct ImageClass {
  const uint8_t *bytes; /* NULL if there is no such class */
  size_t length;
  bool is_compressed; /* the bytes are no class file: see image_expand */
} ImageClass;

ImageClass image_find(const Symbol *module, const Symbol *class_name);
/* The class file of a compressed class, which the caller frees. */
uint8_t *image_expand(const Symbol *module, const Symbol *class_name, size_t *length);
