/* Compares Tally's AES, SHA and CRC code with OpenSSL's libcrypto and zlib, in CPU time, including
 * the cost of opening each library. docs/internals/optimizer.md has the command and the results. */
/* NOLINTBEGIN(bugprone-suspicious-include): the inner loops are static. */
#include "arch/x86_64/routines_checksum.c"
#include "arch/x86_64/routines_cipher.c"
#include "arch/x86_64/routines_digest.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIZE = 16 * 1024, PASSES = 1000, TRIALS = 7 };

static Object *array;
static uint8_t *data;
static uint64_t state[32]; /* room for any digest's context */
static void *cipher_context;
static volatile uint64_t sink;

static void (*library_block)(void *context, const uint8_t *block);
static unsigned long (*library_sum)(unsigned long before, const uint8_t *bytes, unsigned count);
static int (*library_encrypt)(void *context, uint8_t *out, int *out_count, const uint8_t *in,
                              int count);

static double cpu_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* In the best of several trials. */
static double megabytes_a_second(void (*pass)(void)) {
  double best_us = 1e30;
  for (int trial = 0; trial < TRIALS; trial++) {
    double start = cpu_us();
    for (int i = 0; i < PASSES; i++) pass();
    double spent_us = cpu_us() - start;
    if (spent_us < best_us) best_us = spent_us;
  }
  return (double)SIZE * PASSES / best_us;
}

/* The JDK hands a digest one block at a time. */
#define BLOCKS(name, block_bytes, call)                                          \
  static void name(void) {                                                       \
    for (int i = 0; i < SIZE; i += (block_bytes)) call((void *)state, data + i); \
  }

BLOCKS(own_sha1, 64, compress_1_in_vectors)
BLOCKS(own_sha256, 64, compress_256_in_vectors)
BLOCKS(own_sha512, 128, compress_512)
BLOCKS(library_64, 64, library_block)
BLOCKS(library_128, 128, library_block)

static void own_crc32(void) { sink = (uint32_t)crc32(0, array, 0, SIZE); }
static void own_adler32(void) { sink = (uint32_t)adler32(1, array, 0, SIZE); }
static void library_checksum(void) { sink = library_sum(1, data, SIZE); }

static EXTENDED void own_ctr(void) {
  static Schedule schedule = {.rounds = 10};
  __asm__("" : : "r"(&schedule) : "memory"); /* the keys are no constants */
  __uint128_t counter = sink;
  for (int32_t i = 0; i < SIZE;) {
    Block blocks[BATCH];
    make_key_stream(&schedule, &counter, blocks, BATCH);
    for (uint32_t j = 0; j < BATCH; j++, i += BLOCK_BYTES)
      store(array, i, load(array, i) ^ blocks[j]);
  }
}

static void library_ctr(void) { library_encrypt(cipher_context, data, &(int){0}, data, SIZE); }

static void *open_library(const char *name) {
  double start = cpu_us();
  void *library = dlopen(name, RTLD_NOW);
  if (!library) exit(fprintf(stderr, "%s\n", dlerror()) > 0);
  printf("opening %s: %.0f us\n", name, cpu_us() - start);
  return library;
}

static void prepare_cipher(void *crypto) {
  void *(*new_context)(void) = dlsym(crypto, "EVP_CIPHER_CTX_new");
  void *(*cipher)(void) = dlsym(crypto, "EVP_aes_128_ctr");
  int (*initialize)(void *, void *, void *, const void *, const void *) =
      dlsym(crypto, "EVP_EncryptInit_ex");
  double start = cpu_us();
  if (!initialize(cipher_context = new_context(), cipher(), NULL, data, data)) exit(1);
  printf("its first cipher: %.0f us\n", cpu_us() - start);
  library_encrypt = dlsym(crypto, "EVP_EncryptUpdate");
}

static void compare(const char *name, void (*own)(void), void (*library)(void)) {
  printf("%-12s Tally %6.0f MB/s", name, megabytes_a_second(own));
  printf(", library %6.0f MB/s\n", megabytes_a_second(library));
}

int main(void) {
  array = calloc(1, sizeof(Array) + SIZE);
  ((Array *)array)->length = SIZE;
  data = ELEMENTS(uint8_t, array);
  void *zlib = open_library("libz.so.1"), *crypto = open_library("libcrypto.so.3");
  prepare_cipher(crypto);
  double start = cpu_us();
  find_constants();
  printf("Tally's SHA constants: %.0f us\n", cpu_us() - start);

  compare("AES-128 CTR", own_ctr, library_ctr);
  library_block = dlsym(crypto, "SHA1_Transform");
  if (CPU_FEATURE_ACTIVE(SHA)) compare("SHA-1", own_sha1, library_64);
  library_block = dlsym(crypto, "SHA256_Transform");
  if (CPU_FEATURE_ACTIVE(SHA)) compare("SHA-256", own_sha256, library_64);
  library_block = dlsym(crypto, "SHA512_Transform");
  compare("SHA-512", own_sha512, library_128);
  library_sum = dlsym(zlib, "crc32");
  compare("CRC-32", own_crc32, library_checksum);
  library_sum = dlsym(zlib, "adler32");
  compare("Adler-32", own_adler32, library_checksum);
  return 0;
}
