/* The vocabulary of profile files, shared by the writer in the VM and the reader in the report
 * tool. docs/profile-format.md is the specification.
 *
 * The words in these lists are in users' files, which every later release must open: add to the
 * lists freely, but never change or reuse a word. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PROFILE_MAGIC "tally-profile"
#define PROFILE_SUFFIX ".tally"

/* Rises only when a reader that skips what it does not know would show wrong numbers. */
#define PROFILE_VERSION 1

#define PROFILE_RECORDS(X)    \
  X(STAMP, "stamp")           \
  X(COMMAND, "command")       \
  X(METHOD, "method")         \
  X(LINE, "line")             \
  X(SITE, "site")             \
  X(BRANCH, "branch")         \
  X(ALLOCATION, "allocation") \
  X(THREAD, "thread")         \
  X(CONTEXT, "context")       \
  X(COUNTER, "counter")       \
  X(OVERFLOW, "overflow")     \
  X(VARIATION, "variation")   \
  X(UNCAUGHT, "uncaught")     \
  X(CHARGE, "charge")         \
  X(END, "end")

#define PROFILE_STAMPS(X)                                                       \
  X(RULES, "rules")           /* the version of the counting rules; required */ \
  X(TALLY, "tally")           /* the release that wrote the file */             \
  X(JDK, "jdk")               /* the JDK's build, as java.runtime.version */    \
  X(JAVA_HOME, "java_home")   /* where the report looks for lib/src.zip */      \
  X(TARGET, "target")         /* x86_64, aarch64, sparcv9 */                    \
  X(BYTE_ORDER, "byte_order") /* little or big */                               \
  X(ONLY, "only")             /* the arguments of --only, if any */             \
  X(USER_CODE, "user_code")   /* those of --user-code, or "auto" */             \
  X(CLOCK, "clock")           /* fixed, with --fixed-clock */                   \
  X(COST_MODEL, "cost_model") /* the version of the model, with --cost */       \
  X(THREADS, "threads")       /* free, with --free-threads; or a seed */        \
  X(ENDING, "ending")         /* exit, signal, or PROFILE_ENDING_PERIODIC */    \
  X(STATUS, "status")         /* the exit status, once the run has ended */

/* The program was still running when the file was written. */
#define PROFILE_ENDING_PERIODIC "periodic"

#define PROFILE_METRICS(X)                                                           \
  X(BYTECODES, "bytecodes")                                                          \
  X(CALLS, "calls") /* entries of the method, not calls that it makes */             \
  X(ALLOCATIONS, "allocations")                                                      \
  X(ALLOCATED_BYTES, "allocated_bytes")                                              \
  X(MONITOR_ENTRIES, "monitor_entries")                                              \
  X(EXCEPTIONS, "exceptions")                                                        \
  X(ELEMENTS, "elements")         /* handled by counted intrinsics */                \
  X(INSTRUCTIONS, "instructions") /* this and the next four: machine instructions */ \
  X(LOADS, "load_instructions")                                                      \
  X(STORES, "store_instructions")                                                    \
  X(BRANCHES, "branch_instructions")                                                 \
  X(NOPS, "nop_instructions")                                                        \
  X(COST, "cost") /* cycles of the model machine: the sum of the rest */             \
  X(COST_WORK, "cost_work")                                                          \
  X(COST_MEMORY, "cost_memory")                                                      \
  X(COST_BRANCHES, "cost_branches")                                                  \
  X(COST_ALLOCATION, "cost_allocation")                                              \
  X(COST_SYNCHRONIZATION, "cost_synchronization")

/* The VM's own named counters: how often each kind of bytecode started, and how often the
 * model machine paid each of its prices. */
#define PROFILE_OPCODE_GROUP "opcode"
#define PROFILE_COST_GROUP "cost_model"

#define PROFILE_BANKS(X) X(PROGRAM, "program") X(VM, "vm") /* whose work was counted */

#define PROFILE_ORIGINS(X) X(APPLICATION, "application") X(JDK, "jdk")

/* These end a `method` record of the user's code, and a record whose counts a `charge` repeats. */
#define PROFILE_MARK_USER "user"
#define PROFILE_MARK_CHARGED "charged"

/* What a counting run cannot pin, with the words that the report uses for it. */
#define PROFILE_VARIATIONS(X)                                                 \
  X(CLOCK, "clock", "read the clock")                                         \
  X(ENTROPY, "entropy", "read entropy")                                       \
  X(WAIT, "wait", "waited on another thread")                                 \
  X(RACE, "race", "ran alongside another thread")                             \
  X(EXHAUSTION, "exhaustion", "exhausted the heap")                           \
  X(HEAP_SIZE, "heap_size", "asked for the heap's size")                      \
  X(STACK_OVERFLOW, "stack_overflow", "overflowed the stack")                 \
  X(OUTSIDE, "outside", "waited for input or output while other threads ran") \
  X(OVERRUN, "overrun", "lost its turn for taking too long")                  \
  X(ADDRESS, "address", "got what may be an address from native code")

#define X(id, word) PROFILE_RECORD_##id,
typedef enum { PROFILE_RECORDS(X) PROFILE_RECORD_COUNT } ProfileRecord;
#undef X
#define X(id, word) PROFILE_STAMP_##id,
typedef enum { PROFILE_STAMPS(X) PROFILE_STAMP_COUNT } ProfileStamp;
#undef X
#define X(id, word) PROFILE_METRIC_##id,
typedef enum { PROFILE_METRICS(X) PROFILE_METRIC_COUNT } ProfileMetric;
#undef X
#define X(id, word) PROFILE_BANK_##id,
typedef enum { PROFILE_BANKS(X) PROFILE_BANK_COUNT } ProfileBank;
#undef X
#define X(id, word) PROFILE_ORIGIN_##id,
typedef enum { PROFILE_ORIGINS(X) PROFILE_ORIGIN_COUNT } ProfileOrigin;
#undef X
#define X(id, word, phrase) PROFILE_VARIATION_##id,
typedef enum { PROFILE_VARIATIONS(X) PROFILE_VARIATION_COUNT } ProfileVariation;
#undef X

/* Turns one of the lists into the initializer of an array of its words. */
#define PROFILE_WORD(id, ...) PROFILE_FIRST_(__VA_ARGS__, ),
#define PROFILE_FIRST_(word, ...) word

typedef struct {
  uint64_t of[PROFILE_METRIC_COUNT];
} ProfileCounts;

enum { PROFILE_COST_PARTS = PROFILE_METRIC_COST_SYNCHRONIZATION - PROFILE_METRIC_COST };

/* Whether it is `cost` or one of its parts. */
static inline bool profile_metric_is_cost(int metric) {
  return metric >= PROFILE_METRIC_COST && metric <= PROFILE_METRIC_COST_SYNCHRONIZATION;
}
