/* Tally's own options, -Xtally:name[=value],... One table feeds the parser, --help and the manual.
 * They are set before any other thread starts, and are constant afterwards. */
#pragma once

#include "base/base.h"

/* Kinds: FLAG (bare, =on or =off), NUMBER, TEXT, and TEXTS, which may be repeated and keeps every
 * value. A TEXT whose placeholder lists words, as in "a|b", takes only those.
 *
 *  field, name, kind, placeholder, default, help */
#define TALLY_OPTIONS(X)                                                                           \
  X(gc_stress, "gc-stress", NUMBER, "N", 0,                                                        \
    "collect every N allocations; every 16th time in full, verifying the heap")                    \
  X(mark_stress, "mark-stress", FLAG, "", false,                                                   \
    "keep a marking cycle always running, and verify the heap in each")                            \
  X(nursery_mb, "nursery", NUMBER, "MB", 0,                                                        \
    "keep the nursery at this size, however long collections take")                                \
  X(tier, "tier", TEXT, "baseline|adaptive|eager", "adaptive",                                     \
    "optimize never, what is hot, or early and synchronously")                                     \
  X(verify_ir, "verify-ir", FLAG, "", CHECKED, "check the optimizer's graph after each pass")      \
  X(invocation_profile, "invocation-profile", FLAG, "", true,                                      \
    "count invocations, to find hot methods")                                                      \
  X(invocation_notify, "invocation-notify", NUMBER, "N", 9,                                        \
    "tell the tiering policy every 2^N invocations")                                               \
  X(invocation_sample, "invocation-sample", NUMBER, "P", 0,                                        \
    "count one in 2^P invocations, as 2^P")                                                        \
  X(inlined_notify, "inlined-notify", NUMBER, "N", 14,                                             \
    "the same for the invocations of an inlined method")                                           \
  X(back_edge_profile, "back-edge-profile", FLAG, "", true,                                        \
    "count taken back edges, to find hot methods")                                                 \
  X(back_edge_notify, "back-edge-notify", NUMBER, "N", 12,                                         \
    "tell the tiering policy every 2^N taken back edges")                                          \
  X(back_edge_sample, "back-edge-sample", NUMBER, "P", 0,                                          \
    "count one in 2^P taken back edges, as 2^P")                                                   \
  X(branch_profile, "branch-profile", FLAG, "", true, "record branch directions and call counts")  \
  X(spin, "spin", FLAG, "", true, "link lambdas, concatenations and records' methods in the VM")   \
  X(count, "count", TEXT, "FILE", NULL,                                                            \
    "count exactly, and write a profile; %p is the process id")                                    \
  X(count_only, "count-only", TEXTS, "PATTERN", NULL,                                              \
    "count only these methods and what they call; repeatable")                                     \
  X(count_user_code, "count-user-code", TEXTS, "PATTERN", NULL,                                    \
    "charge libraries' work to these classes; repeatable")                                         \
  X(count_stacks, "count-stacks", FLAG, "", false, "count by calling context too")                 \
  X(count_cost, "count-cost", FLAG, "", false, "count cycles on a model machine too")              \
  X(count_instructions, "count-instructions", FLAG, "", false, "count machine instructions too")   \
  X(count_fixed_clock, "count-fixed-clock", FLAG, "", false,                                       \
    "give the program a clock that reads the same in every run")                                   \
  X(count_every, "count-every", NUMBER, "SECONDS", 0, "write the profile this often as well")      \
  X(count_full_command, "count-full-command", FLAG, "", false,                                     \
    "keep the values of properties and arguments in the profile")                                  \
  X(count_summary, "count-summary", FLAG, "", false, "print the totals to stderr at exit")         \
  X(count_free_threads, "count-free-threads", FLAG, "", false,                                     \
    "let threads run side by side, where counts need not repeat")                                  \
  X(schedule, "schedule", TEXT, "SEED", NULL,                                                      \
    "run threads one at a time, in the order that this number picks")                              \
  X(schedule_limit, "schedule-limit", NUMBER, "STEPS", 0, "stop such a run after this many steps") \
  X(schedule_report, "schedule-report", TEXT, "FILE", NULL,                                        \
    "say here why such a run failed, not on stderr")                                               \
  X(stats, "stats", FLAG, "", false, "print the VM's statistics at exit")                          \
  X(stats_only, "stats-only", TEXTS, "GROUP", NULL,                                                \
    "gather and print only this group of them, as in baseline")                                    \
  X(print, "print", TEXTS, "bytecode|maps|profile|tiers|ir|passes|code", NULL,                     \
    "print this for each method compiled")                                                         \
  X(print_only, "print-only", TEXTS, "PATTERN", NULL,                                              \
    "print only for methods that match, as in java.util.HashMap.*")                                \
  X(cache, "cache", FLAG, "", true, "start from the start-up caches, and keep them up to date")    \
  X(cache_application, "cache-application", FLAG, "", true,                                        \
    "cache the application's classes as well as the booted VM")                                    \
  X(cache_preload, "cache-preload", FLAG, "", true,                                                \
    "let the caches load the JDK's classes ahead of need; off under an agent")                     \
  X(jlink, "jlink", FLAG, "", false, "have jlink put Tally into its images, as it does in a home") \
  X(load_list_file, "cache-recipe", TEXT, "FILE", NULL,                                            \
    "write what a start-up cache for this run would be made from")                                 \
  X(peak_stress, "peak-stress", FLAG, "", false, "optimize in peak mode in place of full mode")    \
  X(deopt_stress, "deopt-stress", FLAG, "", false,                                                 \
    "deoptimize at every 1,000th resume point that optimized code passes")                         \
  X(fail, "fail", TEXT, "heap|metadata|code|stack|threads|addresses|malloc", NULL,                 \
    "make this resource run out, once main has been called")                                       \
  X(fail_at, "fail-at", NUMBER, "N", 1, "at the Nth request for it")                               \
  X(fail_count, "fail-count", NUMBER, "N", 1, "for this many requests in a row")                   \
  X(high_addresses, "high-addresses", FLAG, "", false,                                             \
    "keep out of the lowest 2 GB of addresses, as a host program may force the VM to")             \
  X(perf_map, "perf-map", FLAG, "", false, "name compiled code for perf in /tmp/perf-PID.map")

/* The distinct values of an option, in alphabetical order. */
typedef struct OptionTexts {
  struct OptionTexts *next;
  const char *text;
} OptionTexts;

typedef bool Option_FLAG;
typedef uint64_t Option_NUMBER;
typedef const char *Option_TEXT;
typedef OptionTexts *Option_TEXTS;

typedef struct Options {
#define X(field, name, kind, placeholder, initial, help) Option_##kind field;
  TALLY_OPTIONS(X)
#undef X
  /* From java's own options; 0 where none was given. */
  uint64_t max_metaspace_bytes;
  int active_processor_count;
  bool ignores_cgroups;
  bool displays_to_stderr; /* what the stock JVM prints to standard output, but for its logs */
  /* What follows from the others: see options_settle. */
  uint64_t seed;       /* of `schedule` */
  bool takes_turns;    /* threads run on the repeatable schedule */
  bool has_no_profile; /* the run counts only for the sake of its seed */
} Options;

/* Constant once the VM has read its arguments. */
extern Options options;

/* Applies what follows "-Xtally:". Returns NULL, or a message that names the fault. */
const char *options_parse(const char *text);
/* Comes after the last of them, and returns the same. */
const char *options_settle(void);
static inline FILE *options_display(void) { return options.displays_to_stderr ? stderr : stdout; }
/* Whether tier= is `name`. The first letter tells the three values apart. */
static inline bool options_tier_is(const char *name) { return options.tier[0] == name[0]; }

bool options_include(const OptionTexts *texts, const char *text);

/* Whether print=`what` was given, and print-only allows the method. `class_name` has slashes. */
bool options_prints(const char *what, const char *class_name, const char *method_name);
/* Whether a shell-style pattern such as java.util.HashMap.* matches the method. */
bool options_pattern_matches(const char *pattern, const char *class_name, const char *method_name);
