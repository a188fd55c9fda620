/* Sums a profile's text with Adler-32 (RFC 1950, section 8.2) on its way to the file. */
#include "counters/profile/profile_output.h"

enum { ADLER_MODULUS = 65521, ADLER_BLOCK_BYTES = 64 };
/* The sums of so many bytes fit 64 bits, so they are reduced only at their end. */
enum { UNREDUCED_BYTES = 1 << 24 };

/* A profile that a power cut has left short fails its checksum. So the disk is waited for only when
 * there is an older profile to lose. */
int profile_output_open(ProfileOutput *output, const char *path) {
  *output = (ProfileOutput){.adler_low = 1};
  int error = atomic_file_open(&output->file, path);
  output->file.waits_for_disk = output->file.replaces;
  return error;
}

/* Within a block the sums are independent of what came before, which lets the compiler use vectors.
 */
static void add_to_checksum(ProfileOutput *output, const uint8_t *bytes, const uint8_t *end) {
  uint64_t low = output->adler_low;
  uint64_t high = output->adler_high;
  for (; end - bytes >= ADLER_BLOCK_BYTES; bytes += ADLER_BLOCK_BYTES) {
    uint32_t sum = 0, weighted_sum = 0;
    for (int16_t i = 0; i < (int16_t)ADLER_BLOCK_BYTES; i++) {
      sum += bytes[i];
      weighted_sum += (uint32_t)((int16_t)(ADLER_BLOCK_BYTES - i) * bytes[i]);
    }
    high += ADLER_BLOCK_BYTES * low + weighted_sum;
    low += sum;
  }
  for (; bytes < end; bytes++) {
    low += *bytes;
    high += low;
  }
  output->adler_low = low % ADLER_MODULUS;
  output->adler_high = high % ADLER_MODULUS;
}

void profile_output_write(ProfileOutput *output, const uint8_t *bytes, const uint8_t *end) {
  for (const uint8_t *piece_end; bytes < end; bytes = piece_end) {
    piece_end = bytes + MIN(end - bytes, (ptrdiff_t)UNREDUCED_BYTES);
    add_to_checksum(output, bytes, piece_end);
    atomic_file_write(&output->file, bytes, (size_t)(piece_end - bytes));
  }
}
