/* The JVM Tool Interface, as the files that implement its functions see it.
 *
 * An agent gets an environment from GetEnv. Each environment has its own capabilities, callbacks
 * and enabled events, and all share one table of functions. That table is put together when the
 * first is made, from the parts that files declare with JVMTI_PART. Each function has the name that
 * the specification gives it. As in JNI, a jmethodID is a Method and a jfieldID a Field. */
#pragma once

#include "jdk/jni/table.h"
#include "runtime/agent_events.h"

#include <jvmti.h>

typedef struct jvmtiInterface_1_ JvmtiTable;

/* JVMTI's capabilities, and the one that JDK 17's headers lack. */
typedef union Capabilities {
  jvmtiCapabilities named;
  struct {
    unsigned : 32;
    unsigned : 12;
    unsigned can_support_virtual_threads : 1;
  } later;
  uint64_t words[2];
} Capabilities;

_Static_assert(sizeof(Capabilities) == sizeof(jvmtiCapabilities),
               "agents pass the one as the other");

/* An error that JDK 17's headers lack. */
#define JVMTI_ERROR_UNSUPPORTED_OPERATION ((jvmtiError)73)

/* An environment is never freed, so the list of them can be read without a lock. */
typedef struct Environment {
  const JvmtiTable *functions; /* the address of this field is the jvmtiEnv */
  struct Environment *next;    /* the next newer one */
  jint version;                /* that the agent asked for */
  bool is_disposed;
  bool is_retransformable;   /* it has had can_retransform_classes */
  bool has_seen_class_files; /* it has enabled ClassFileLoadHook */
  Capabilities capabilities;
  const void *storage;
  void *callbacks[AGENT_EVENT_LIMIT - FIRST_AGENT_EVENT];
  AgentEvents enabled;                /* for all threads */
  struct ThreadEvents *thread_events; /* those enabled for one: see events.c */
  struct NativePrefixes *prefixes;    /* see native_methods.c */
  struct TagTable *tags;
  struct DebugEnvironment *debug; /* its breakpoints, watches and so on */
} Environment;

static inline Environment *environment_of(jvmtiEnv *env) { return (Environment *)env; }
static inline jvmtiEnv *environment_handle(Environment *environment) {
  return (jvmtiEnv *)environment;
}

/* Iterates from NULL to NULL over those that have not been disposed of, the oldest first. */
Environment *environment_next(const Environment *previous);

/* What GetEnv does for a version of JVMTI. */
static inline bool jvmti_owns_version(jint version) {
  return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}
jint environment_new(jint version, void **env);

/* Guards changes to the environments. Never held across a safepoint. */
extern Mutex environment_lock;

/* ---- Parts ---- */

/* What a file adds to JVMTI. A capability that no part offers is reported as absent. */
typedef struct JvmtiPart {
  JvmtiTable *table;
  Capabilities always;  /* those that an agent can add in any phase */
  Capabilities on_load; /* those that it can add later only if some agent did so in Agent_OnLoad */
  Capabilities solo;    /* those of either kind that only one environment can hold at a time */
  /* Each may be NULL, and is called with no lock held. The caller is a running thread, or NULL if
   * the VM has none yet or does not know this one. */
  void (*capabilities_changed)(Thread *thread, Environment *environment);
  void (*events_changed)(Thread *thread);
  void (*disposed)(Thread *thread, Environment *environment);
  /* These two are called with the world stopped. */
  void (*before_redefinition)(const Class *class);
  void (*after_redefinition)(Class *class);
} JvmtiPart;

/* Declares a file's part. The body follows, as a function's would, and fills in `part`:
 *
 *   JVMTI_PART(part) {
 *     part->table->GetBytecodes = GetBytecodes;
 *     part->always.named.can_get_bytecodes = true;
 *   } */
#define JVMTI_PART(part)                                                         \
  static void describe_part(JvmtiPart *);                                        \
  static void (*const part_describer)(JvmtiPart *)                               \
      __attribute__((section("tally_jvmti"), used, aligned(8))) = describe_part; \
  static void describe_part(JvmtiPart *part)

/* The place of a function that JDK 17's headers lack, by its number in the specification. */
#define LATER_JVMTI_FUNCTION(table, number) (((void **)(table))[(number)-1])

/* Iterates from NULL to NULL. */
const JvmtiPart *jvmti_next_part(const JvmtiPart *previous);

/* All that any environment has ever held. */
extern Capabilities jvmti_acquired;

/* ---- Phases ---- */

/* Sets of phases. JVMTI's own numbers are not single bits. */
typedef enum Phases {
  IN_ONLOAD = 1 << JVMTI_PHASE_ONLOAD,
  IN_PRIMORDIAL = 1 << JVMTI_PHASE_PRIMORDIAL,
  IN_START = 1 << JVMTI_PHASE_START,
  IN_LIVE = 1 << JVMTI_PHASE_LIVE,
  IN_DEAD = 1 << JVMTI_PHASE_DEAD,
  IN_ONLOAD_OR_LIVE = IN_ONLOAD | IN_LIVE,
  IN_START_OR_LIVE = IN_START | IN_LIVE,
  IN_ANY_PHASE = IN_ONLOAD | IN_PRIMORDIAL | IN_START | IN_LIVE | IN_DEAD,
} Phases;

extern _Atomic jvmtiPhase jvmti_phase;

static inline bool jvmti_is_in(Phases phases) { return phases >> jvmti_phase & 1; }

/* ---- Writing a function ---- */

/* JVMTI reports each fault by a code of its own, so its functions are mostly checks. */
#define RETURN_UNLESS(condition, error)                     \
  do {                                                      \
    if (UNLIKELY(!(condition))) return JVMTI_ERROR_##error; \
  } while (0)

#define RETURN_IF_ERROR(call)                                \
  do {                                                       \
    jvmtiError error_ = (call);                              \
    if (UNLIKELY(error_ != JVMTI_ERROR_NONE)) return error_; \
  } while (0)

#define RETURN_UNLESS_CAPABLE(env, capability) \
  RETURN_UNLESS(environment_of(env)->capabilities.named.capability, MUST_POSSESS_CAPABILITY)

/* Checks the phase and the environment. That is all for a function that touches no object. */
jvmtiError jvmti_check(jvmtiEnv *env, Phases phases);

typedef struct JvmtiEntry {
  Thread *thread; /* NULL if the VM does not know the caller */
  char *older_base;
  Object *exception; /* that was pending */
  bool was_running;  /* as in a callback of a heap walk or a collection */
} JvmtiEntry;

JvmtiEntry jvmti_entry_begin(char *base);
void jvmti_entry_end(JvmtiEntry *entry);

/* Returns if the phase or the environment is wrong. Otherwise it is as ENTER_VM, but that `name` is
 * NULL if the caller is no thread of the VM, as in Agent_OnLoad. No JVMTI function throws: whatever
 * is thrown inside is dropped, and an exception that was pending still is afterwards. */
#define ENTER_JVMTI_FROM_ANY_THREAD(name, env, phases)                \
  RETURN_IF_ERROR(jvmti_check(env, phases));                          \
  __attribute__((cleanup(jvmti_entry_end))) JvmtiEntry jvmti_entry_ = \
      jvmti_entry_begin(__builtin_dwarf_cfa());                       \
  UNUSED Thread *const name = jvmti_entry_.thread

/* The same, and also returns if the caller is no thread of the VM. */
#define ENTER_JVMTI(name, env, phases)            \
  ENTER_JVMTI_FROM_ANY_THREAD(name, env, phases); \
  RETURN_UNLESS(name, UNATTACHED_THREAD)

/* Memory for a result, which the agent gives back to Deallocate. It is zeroed, and never NULL. */
#define JVMTI_NEW(Type, count) ((Type *)checked_calloc(MAX((size_t)(count), 1U), sizeof(Type)))

/* These check an argument, and give what it names. */
jvmtiError jvmti_class(jclass handle, Class **class);
/* A NULL handle is the caller. Gives a java.lang.Thread, which may be virtual and need not be
 * alive. */
jvmtiError jvmti_thread(Thread *thread, jthread handle, Object **java_thread);
