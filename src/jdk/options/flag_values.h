/* Reporting the values of -XX flags, as HotSpot does, to the libraries and start-up scripts that
 * size their objects, buffers and heaps by them; and changing the few that are manageable while the
 * VM runs. hotspot_flags.c lists the flags. These may be called only once the heap has been set up.
 */
#pragma once

#include "jdk/options/hotspot_flags.h"

/* The flags that a tool may change at any time. */
typedef struct ManageableFlags {
  _Atomic bool dumps_heap_when_exhausted;
  const char *heap_dump_path; /* NULL if it is not set; no value is ever freed */
  _Atomic int heap_dump_gzip_level;
  _Atomic bool prints_synchronizers, prints_histogram; /* on SIGQUIT */
} ManageableFlags;

extern ManageableFlags manageable_flags;

/* These two have the numbers that the JDK's libmanagement gives them. */
typedef enum FlagType { FLAG_SWITCH = 1, FLAG_TEXT, FLAG_NUMBER } FlagType;

typedef enum FlagOrigin {
  FLAG_FROM_DEFAULT = 1,
  FLAG_FROM_COMMAND_LINE,
  FLAG_FROM_MANAGEMENT,
  FLAG_FROM_ATTACH = 7,
} FlagOrigin;

typedef struct FlagValue {
  const char *name;
  FlagType type;
  FlagOrigin origin;
  bool is_manageable;
  uint64_t number;  /* 0 or 1 for a switch; a negative number wraps */
  const char *text; /* for FLAG_TEXT */
} FlagValue;

/* `index` is below hotspot_reported_flag_count. */
FlagValue flag_values_get(uint32_t index);
bool flag_values_find(const char *name, FlagValue *out);
/* Changes a manageable flag. Returns NULL, or else what is wrong, which the caller frees. */
char *flag_values_set_text(const char *name, const char *value, FlagOrigin origin);

/* Prints -XX:+Name or -XX:Name=value. */
void flag_values_print(FILE *out, FlagValue flag);
/* A line of those that have been set, and the table of all. */
void flag_values_print_given(FILE *out);
void flag_values_print_all(FILE *out);
/* Serves -XX:+PrintVMOptions, +PrintCommandLineFlags and +PrintFlagsFinal, in HotSpot's forms. */
void flag_values_print_as_asked(void);
