/* The versions of a class that an agent has redefined.
 *
 * A Class and its Methods never change, so whatever points at them stays right, and so does a
 * thread that is in the middle of using them. A new class file becomes a version beside them:
 *
 *   - a copy of the Class, which stands for that file's constant pool and nothing else;
 *   - a MethodVersion for each method, whose holder is the real Class. It has its own code.
 *
 * Calls, vtables and reflection name only the "declared" Method, the one that the class was loaded
 * with. A method whose bytecode has been replaced is "obsolete": its frames run on, but its entry
 * forwards to the "running" version. A method that a new file only repeats keeps running, with its
 * code and profile, and the "newest" version supplies its lines and annotations.
 *
 * A version is a Lifetime of its own. Its class keeps it while a call could reach it, and frames
 * and stack traces do as for any class. Then it is unloaded.
 *
 * All this changes only while the world is stopped. classes/redefine/ does that. */
#pragma once

#include "runtime/metadata/class_links.h"

typedef struct MethodHistory {
  Method *declared; /* a version, if redefinition has added the method */
  Method *running, *newest;
  /* Agents name a method's running version by `declared`. This copy stands for the old code. */
  Method *obsolete_copy;
  MethodVersion *versions; /* listed only in a counting run, which unloads nothing */
  struct MethodHistory *next_added;
  const void *function; /* the JNI function of an added native method */
  uint32_t slot;        /* by which reflection names it */
  bool is_deleted;      /* its running version throws NoSuchMethodError */
} MethodHistory;

typedef struct ClassVersion {
  Class *pool;      /* the real Class, in the first version */
  Method **methods; /* in the order of its file */
  struct ClassVersion *next;
  bool has_histories; /* its methods have been given theirs */
  bool is_needed;     /* private to redefinition */
} ClassVersion;

typedef struct ClassHistory {
  Class *class;
  ClassVersion *newest;
  ClassVersion *versions; /* all that have not been unloaded, the most recently used first */
  MethodHistory *methods; /* one for each of the class's own Methods */
  MethodHistory *added;
  /* What retransformation starts from, unless that is the newest file: the bytes as they were
   * before the agents that can retransform changed them. */
  Extent base_bytes; /* in C memory */
  Ref *kept;         /* leads to the roots of the versions that the class keeps */
  Thread *redefiner; /* the thread that is at it now */
} ClassHistory;

/* Makes the record at its first use. The class has a file. */
ClassHistory *class_history(Class *class);
/* Sets the base bytes to a copy of `bytes`, which may be empty. */
void class_keep_base_bytes(Class *class, Extent bytes);
/* Takes a version that is being unloaded, or has become the newest, off the class's list. */
void version_unlist(const ClassVersion *version);
/* The version that was made from these bytes, or NULL. */
ClassVersion *class_find_version(Class *class, Extent bytes);
/* NULL if the class has never needed a history. */
static inline ClassHistory *class_history_now(const Class *class) {
  return meta_address(LOAD_ACQUIRE(&class->links->history));
}

static inline bool class_is_redefined(const Class *class) {
  return UNLIKELY(LOAD_RELAXED(&class->flags) & CLASS_REDEFINED);
}

/* The real class of which `pool` is a version, or else `pool` itself. */
static inline Class *class_of_pool(const Class *pool) {
  return UNLIKELY(pool->flags & CLASS_IS_VERSION) ? class_history_now(pool)->class : (Class *)pool;
}

/* The Class that has the newest file, for reading its attributes and constants. */
static inline Class *class_newest_pool(const Class *class) {
  return class_is_redefined(class) ? class_history_now(class)->newest->pool : (Class *)class;
}

/* NULL unless the method's class has been redefined. */
static inline MethodHistory *method_history(const Method *method) {
  if (UNLIKELY(method->is_version)) return ((const MethodVersion *)method)->history;
  if (!class_is_redefined(method->holder) || method->kind != METHOD_DECLARED) return NULL;
  return &class_history_now(method->holder)->methods[method->index];
}

static inline Method *method_declared(const Method *method) {
  return UNLIKELY(method->is_version) ? method_history(method)->declared : (Method *)method;
}

/* The version that a call of the method runs now. */
static inline Method *method_running(const Method *method) {
  return UNLIKELY(method->is_obsolete) ? method_history(method)->running : (Method *)method;
}

/* The version whose attributes describe this one's code. An obsolete method has only its own. */
static inline Method *method_newest(const Method *method) {
  const MethodHistory *history = method->is_obsolete ? NULL : method_history(method);
  return history ? history->newest : (Method *)method;
}

static inline bool method_is_deleted(const Method *method) {
  const MethodHistory *history = method_history(method);
  return history && history->is_deleted;
}

/* NULL unless the class has been redefined. */
static inline const ClassVersion *class_newest_version(const Class *class) {
  return class_is_redefined(class) ? class_history_now(class)->newest : NULL;
}

/* The declared methods that a version has, in its file's order. NULL stands for the first one. */
static inline uint32_t version_method_count(const Class *class, const ClassVersion *version) {
  return version ? version->pool->file->method_count : class->method_count;
}

static inline Method *version_method(const Class *class, const ClassVersion *version,
                                     uint32_t index) {
  return version ? method_declared(version->methods[index]) : &class->methods[index];
}

/* The number by which a reflection object names a declared method, and the way back. */
uint32_t method_slot(const Method *method);
Method *class_method_in_slot(const Class *class, uint32_t slot);

/* A method that redefinition has added, or NULL. */
Method *class_added_method(const Class *class, const Symbol *name, const Symbol *descriptor);
