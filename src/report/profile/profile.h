/* A profile in memory: one file, or the sum of a folder's files.
 *
 * Every string here is printable (text.h) and interned, so equal names are equal pointers, also
 * between two profiles, and no exporter meets a line break or bad UTF-8. Methods are identified by
 * name: those of one class in several loaders or processes are one method. */
#pragma once

#include "base/files/profile_format.h"

#include <glib.h>
#include <stdbool.h>

/* The counts of one source line. */
typedef struct {
  uint32_t number;      /* 0 for code without line numbers */
  uint32_t fingerprint; /* a hash of its instructions, or 0 */
  ProfileCounts counts;
} Line;

typedef struct {
  uint32_t line, bci, target_bci;
  uint64_t count;
} Branch;

typedef struct {
  uint32_t line, bci;
  const char *type;
  uint64_t objects, size_bytes;
} Allocation;

/* What libraries did for the calls of one method on one of the user's lines. */
typedef struct {
  uint32_t line;
  const char *callee; /* java.util.List.contains */
  ProfileCounts counts;
} Charge;

typedef struct {
  const char *name;       /* java.util.Map$Entry.getKey()Ljava/lang/Object; */
  const char *short_name; /* java.util.Map$Entry.getKey */
  const char *class_name;
  const char *package;
  const char *source_path; /* java/util/Map.java, or NULL */
  uint32_t index;          /* in Profile.methods */
  uint32_t first_line;
  uint32_t site_count;
  ProfileOrigin origin;
  bool is_users;
  ProfileCounts counts;
  GArray *lines;         /* Line, by number */
  GArray *branches;      /* Branch, by bci and target */
  GArray *allocations;   /* Allocation, by bci and type */
  GArray *charges;       /* Charge, by line and callee */
  GArray *charged_lines; /* Line: the part of `lines` that is in some method's `charges` too */
} Method;

typedef struct {
  const char *name;
  ProfileCounts counts;
} Thread;

typedef struct {
  const char *name; /* group/name */
  const char *group;
  uint32_t site_count;
  uint64_t value;
} Counter;

typedef struct {
  const char *kind;
  const char *detail;
  const Method *method; /* may be NULL */
  uint32_t line;
  uint64_t count;
} Variation; /* something that the program did which can make counts differ between runs */

typedef struct Context { /* a node of the call tree */
  struct Context *parent;
  const Method *method;
  uint32_t call_line; /* in the parent's method */
  ProfileCounts self;
  ProfileCounts total; /* with all that it called */
} Context;

typedef struct {
  bool includes_vm;
  bool has_full_command; /* with the values that a file may hold, which may be secrets */
} ReadOptions;

typedef struct {
  const char *path;
  bool includes_vm, has_full_command;
  bool is_charged; /* charges.h has moved counts to the user's lines */
  uint32_t file_count;
  const char *stamps[PROFILE_STAMP_COUNT]; /* the run's settings; "" if absent */
  const char *command;                     /* of the first file */
  ProfileCounts totals;
  ProfileCounts vm_totals;     /* part of `totals` only if includes_vm */
  ProfileCounts own_vm_totals; /* what the program's own methods add to `vm_totals` */
  uint64_t started_processes;
  GPtrArray *endings;   /* of each file that says how its run ended: see FileFacts; sorted */
  const char *marker;   /* the path of a run marker (base/files/run_marker.h), or NULL */
  GPtrArray *methods;   /* Method, by name */
  GPtrArray *contexts;  /* Context, parents first; empty without --stacks */
  GArray *threads;      /* Thread, by name */
  GArray *counters;     /* Counter, by name */
  GArray *variations;   /* Variation, by kind and place */
  GPtrArray *overflows; /* names of counters */
  GHashTable *methods_by_name;
  GHashTable *context_set;
} Profile;

#define ENDING_NORMAL "status 0"

extern const char *const profile_metric_names[PROFILE_METRIC_COUNT];
extern const char *const profile_stamp_names[PROFILE_STAMP_COUNT];

/* Sums stop at UINT64_MAX, which profile_finish() reports as an overflow. */
static inline void count_add(uint64_t *sum, uint64_t count) {
  if (__builtin_add_overflow(*sum, count, sum)) *sum = UINT64_MAX;
}

void counts_add(ProfileCounts *sum, const ProfileCounts *counts);
bool counts_are_zero(const ProfileCounts *counts);

/* Building: the reader appends to the arrays in any order, with repeats; profile_finish() sorts
 * them and sums the repeats. */
Profile *profile_new(const char *path, ReadOptions options);
Method *profile_add_method(Profile *profile, const char *class_name, const char *name,
                           const char *descriptor, const char *source_file);
Context *profile_add_context(Profile *profile, Context *parent, uint32_t call_line,
                             const Method *method);
void profile_add_overflow(Profile *profile, const char *what);
void profile_finish(Profile *profile);

void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Whether a program was still running when its file was written. */
bool profile_is_unfinished(const Profile *profile);
/* The first of `endings` that is not ENDING_NORMAL, or NULL. */
const char *profile_abnormal_ending(const Profile *profile);

/* Whether reports show a metric: the four main ones always, and any other if it is not zero. */
bool profile_shows_metric(const Profile *profile, ProfileMetric metric);

/* What reports lead with, unless told otherwise: cost if the profile has it, or else bytecodes. */
ProfileMetric profile_leading_metric(const Profile *profile);
/* The metric at `position` in a table of totals, where cost and its parts come first. */
ProfileMetric profile_metric_at(int position);

/* Whether the counter, named as group/name, is one of those that the VM keeps by itself. */
bool counter_is_built_in(const char *name);
bool profile_has_counter(const Profile *profile, const char *name);
/* The counter's value, or 0 if there is no such counter. */
uint64_t profile_counter_value(const Profile *profile, const char *name);

/* `Map.java:12`, or as much of it as is known. The caller frees it. */
char *method_location(const Method *method, uint32_t line);

/* Allocates `read the clock (java.lang.System.nanoTime) in Main.run()V at Main.java:12`. */
char *variation_describe(const Variation *variation);

typedef struct {
  const char *path;
  ProfileOrigin origin;
  uint64_t bytecodes;
  GPtrArray *methods;
} SourceFile;

/* The methods that name a source file, grouped into SourceFiles, most bytecodes first. */
GPtrArray *profile_source_files(const Profile *profile);

/* Sorts `lines` by number, and sums those with the same number. */
void lines_merge(GArray *lines);

/* Loops over pointers to the elements of a GArray, and over the pointers in a GPtrArray. */
#define FOR_EACH(Type, item, array)                                                             \
  for (Type *item = (Type *)(array)->data; item && item < (Type *)(array)->data + (array)->len; \
       item++)
#define FOR_EACH_POINTER(Type, item, array)                                                    \
  for (Type **item##_at = (Type **)(array)->pdata, *item;                                      \
       item##_at && item##_at < (Type **)(array)->pdata + (array)->len && (item = *item##_at); \
       item##_at++)

/* The sign of a - b, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
