/* The file that a profile's text goes to, and the checksum of that text. */
#pragma once

#include "base/files/atomic_file.h"

typedef struct ProfileOutput {
  AtomicFile file;
  uint32_t adler_low, adler_high;
} ProfileOutput;

/* Returns 0 or an errno value. */
int profile_output_open(ProfileOutput *output, const char *path);
void profile_output_write(ProfileOutput *output, const uint8_t *bytes, const uint8_t *end);

static inline uint32_t profile_output_checksum(const ProfileOutput *output) {
  return output->adler_high << 16 | output->adler_low;
}
