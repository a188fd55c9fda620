/* The order of the VM's locks. A thread may take a lock only if it ranks below all that the thread
 * holds, so no cycle of waiting threads can form. The checked build asserts that.
 *
 * Locks from THREAD_LIST up may be held across a safepoint, and are taken with thread_lock, which
 * lets collections run while it waits. The others never are, so they hardly delay one. */
#pragma once

/*  name, from the innermost to the outermost; what it guards */
#define LOCK_RANKS(X)                                                     \
  X(LEAF, "any lock under which no other is taken")                       \
  X(METADATA_ARENA, "one arena of metadata")                              \
  X(SYMBOLS, "the table of symbols")                                      \
  X(STRINGS, "the table of interned strings")                             \
  X(HANDLE_PRIMITIVES, "the primitives of method handles")                \
  X(GLOBAL_HANDLES, "global and weak handles")                            \
  X(FIXED_OBJECTS, "the holes for objects that never move")               \
  X(COUNTER_NAMES, "the named counters")                                  \
  X(COUNT_PLANS, "the methods' counting plans")                           \
  X(CODE_SPACE, "the code range")                                         \
  X(CODE_TABLES, "literals, dispatch tables and inline caches")           \
  X(PRINTING, "listings of code")                                         \
  X(HIERARCHY, "the tree of subclasses")                                  \
  X(LOADING, "the loaders' dictionaries, packages and constraints")       \
  X(COMPILATION, "a method's baseline code")                              \
  X(OPTIMIZED_CODE, "the lists of optimized code")                        \
  X(AGENTS, "the environments of JVMTI")                                  \
  X(CLASS_PATH, "the files of the boot and class paths")                  \
  X(THREAD_TOTALS, "counts of threads, and of what ended threads did")    \
  X(RECORDER, "the flight recorder's events and constants")               \
  X(PERF_DATA, "the counters that tools read")                            \
  X(THREAD_LIST, "the list of threads; whoever stops the world holds it") \
  X(RECORDING_FILE, "the chunk of a flight recording")                    \
  X(INITIALIZATION, "the states of classes")                              \
  X(REDEFINITION, "which classes are being redefined")                    \
  X(PROFILE, "the writing of a profile")                                  \
  X(SHUTDOWN, "the end of the VM")                                        \
  X(FOREIGN, "locks that the JDK's C code asks for, and holds as it likes; not checked")

#define X(name, description) RANK_##name,
typedef enum LockRank { LOCK_RANKS(X) } LockRank;
#undef X
