/* Where a class's fields go. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Makes the Fields, places those of instances, and fills in the shape. */
void fields_build(Class *class);

typedef struct StaticLayout {
  uint32_t ref_count;
  uint32_t mirror_bytes;
} StaticLayout;

/* Places the static fields in the mirror's tail, which begins at `start`. */
StaticLayout fields_place_statics(Class *class, uint32_t start);
