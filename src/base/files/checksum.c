/* A fast 64-bit checksum of memory or a file, which finds damage but is not cryptographic. */
#include "base/files/checksum.h"

#include <unistd.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
#define ODD_MULTIPLIER UINT64_C(0xd6e8feb86659fd93)

enum { READ_BYTES = 64 * 1024 };

/* Each word is mixed with its position by a one-to-one function, so a change to a single word
 * always shows. The terms are independent, which lets the processor work on several at once. */
static void add_word(Checksum *sum, uint64_t word) {
  sum->position += GOLDEN_RATIO;
  word ^= sum->position;
  word = (word ^ word >> 32) * ODD_MULTIPLIER;
  sum->value += word ^ word >> 32;
}

void checksum_add(Checksum *sum, const void *bytes, size_t size_bytes) {
  Checksum local = *sum;
  const char *at = bytes;
  uint64_t word = 0;
  for (; size_bytes >= sizeof word; at += sizeof word, size_bytes -= sizeof word) {
    memcpy(&word, at, sizeof word);
    add_word(&local, word);
  }
  if (size_bytes > 0) {
    word = 0;
    memcpy(&word, at, size_bytes);
    add_word(&local, word);
  }
  *sum = local;
}

uint64_t checksum_of(const void *bytes, size_t size_bytes) {
  Checksum sum = {0};
  checksum_add(&sum, bytes, size_bytes);
  return sum.value;
}

/* Reading, unlike mapping, leaves the process's resident size alone. */
uint64_t checksum_of_file(int file, uint64_t offset) {
  Checksum sum = {0};
  void *buffer = checked_realloc(NULL, READ_BYTES);
  for (ssize_t count; (count = pread(file, buffer, READ_BYTES, (off_t)offset)) > 0; offset += count)
    checksum_add(&sum, buffer, (size_t)count);
  free(buffer);
  return sum.value;
}
