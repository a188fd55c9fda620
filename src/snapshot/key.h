/* A key identifies the start-up snapshot that suits a run. A key is a row of strings, each ended by
 * a NUL: first the facts about the machine, and then the VM options that boot it as the snapshot's
 * users need it. Whatever is in no key is either not read while a snapshot is made, or is renewed
 * when it is resumed. */
#pragma once

#include "base/os/address_space.h"

/* Stands for any -Xtally:count. */
#define COUNTING_WORD "-Xtally:count=/dev/null"
/* Asks for a snapshot that has loaded only what boot does, as an agent must see the rest load. */
#define NO_PRELOAD_WORD "-Xtally:cache-preload=off"
/* Asks for a snapshot that ends before the module system starts. Its value is never read. */
#define BEFORE_MODULES_WORD "--module-path=."

typedef struct CacheKeys {
  Extent boot;
  Extent application; /* the same, then the name of the program */
} CacheKeys;

/* Visits the strings of a key. */
#define FOR_EACH_KEY_WORD(word, key)                                                  \
  for (const char *word = (key).start; word < (char *)(key).start + (key).size_bytes; \
       word += strlen(word) + 1)

/* Tally's build, the size of the JDK's image, the processor and the locale. The caller frees it. */
char *key_facts(bool is_portable);

/* The keys of snapshots that are shipped in a home or an image. They leave out where that lies, and
 * the processor's features, on which only optimized code depends. */
CacheKeys keys_made_portable(CacheKeys keys);
bool key_is_portable(Extent key);

bool key_has_word(Extent key, const char *word);
