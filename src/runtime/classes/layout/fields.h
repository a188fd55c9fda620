/* Field layout: the offset of each field in an instance or, if it is static, in the class's mirror
 * (its java.lang.Class). The class is not yet published. Layout cannot fail. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Makes the Fields, places the instance fields, and fills in the Shape that the collector reads. */
void fields_build(Class *class);

typedef struct StaticLayout {
  uint32_t ref_count;
  uint32_t mirror_bytes;
} StaticLayout;

/* Places the static fields in the mirror's tail, which begins at `start`. */
StaticLayout fields_place_statics(Class *class, uint32_t start);
