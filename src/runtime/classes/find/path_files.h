/* Reading files from the folders of a search path, without running Java code. It blocks, so the
 * caller first lets collections pass, by thread_begin_safe. */
#pragma once

#include "base/base.h"

typedef struct PathFile {
  uint8_t *bytes; /* the caller frees them, and a NUL follows; NULL if there is no such file */
  size_t length;
} PathFile;

PathFile folder_read(const char *folder, const char *name);
