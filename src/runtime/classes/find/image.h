/* The JDK's run-time image, lib/modules, which holds the classes of all its modules. It is mapped
 * read-only for the life of the process, so any thread may search it without a lock. A damaged
 * image is fatal. */
#pragma once

#include "base/files/file_identity.h"
#include "base/memory/symbol.h"

/* Maps the image, at `place` if that is free and not 0. This comes before any class is loaded, or
 * any snapshot mapped. */
void image_open(const char *java_home, uintptr_t place);
bool image_is_at_preferred_place(void);
FileIdentity image_identity(void);
/* The part of the mapping that every search reads. */
Extent image_index(void);
/* Where the image lies in memory, if it is the file at `path`. */
Extent image_mapping(const char *path);

typedef struct ImageClass {
  const uint8_t *bytes; /* NULL if there is no such class */
  size_t length;
  bool is_compressed; /* the bytes are no class file: see image_expand */
} ImageClass;

ImageClass image_find(const Symbol *module, const Symbol *class_name);
/* The class file of a compressed class, which the caller frees. */
uint8_t *image_expand(const Symbol *module, const Symbol *class_name, size_t *length);
