/* A checksum that finds damage and names files. It is no defence against anyone. */
#pragma once

#include "base/base.h"

/* All zero is that of nothing. */
typedef struct Checksum {
  uint64_t value, position;
} Checksum;

/* Each piece is padded to whole words, so only pieces of whole words may be joined or split. */
void checksum_add(Checksum *sum, const void *bytes, size_t size_bytes);
uint64_t checksum_of(const void *bytes, size_t size_bytes);
/* Of a file from `offset` to its end. What can't be read is left out. */
uint64_t checksum_of_file(int file, uint64_t offset);
