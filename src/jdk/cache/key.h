/* The keys of snapshots. A key is a row of strings, each ended by a NUL: first the facts about the
 * machine, and then the VM options that boot it as the snapshot's users need it. Whatever is in no
 * key is either not read while a snapshot is made, or is put right by resume.h. */
#pragma once

#include "base/os/address_space.h"

/* Stands for any -Xtally:count. */
#define COUNTING_WORD "-Xtally:count=/dev/null"

typedef struct CacheKeys {
  Extent boot;
  Extent application; /* the same, then the name of the program */
} CacheKeys;

/* The build of Tally, the size of the JDK's image, the processor and the locale. */
const char *cache_facts(void);
/* The option that rules snapshots out for this run, or NULL. */
const char *cache_obstacle(void);
/* Whether the JDK boots as it would for a snapshot, even if this run is to use none. */
bool cache_could_hold_boot(void);
/* Whether the class path is searched in the usual way. */
bool cache_has_plain_class_path(void);
CacheKeys cache_keys(void);

/* Visits the strings of a key. */
#define FOR_EACH_KEY_WORD(word, key)                                                  \
  for (const char *word = (key).start; word < (char *)(key).start + (key).size_bytes; \
       word += strlen(word) + 1)
