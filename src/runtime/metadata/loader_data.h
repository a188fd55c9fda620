/* The records that the files of this folder share, and that nothing outside it sees.
 *
 * They all live in metadata. Tables are read without a lock, and written under `loading_lock`. */
#pragma once

#include "runtime/classes/load/dormant_writing.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"

/* Never held across a safepoint. */
extern Mutex loading_lock;

struct Module {
  Symbol *name; /* NULL for a loader's unnamed module */
  Symbol *version;
  Symbol *location;
  Loader *loader;
  const Ref *object; /* of a named module, and of the boot loader's unnamed one */
  Origin *origin;    /* if the VM finds its classes for a Java loader */
  Map reads;         /* a set of Modules */
  bool is_open;
  bool reads_all_unnamed;
};

/* A run-time package: there is one for each name and loader. */
struct Package {
  Symbol *name;
  Module *module;
  Symbol *location; /* in the boot loader: where its first class was found */
  Origin *admitted; /* on the class path: a place whose classes it is known to accept */
  Map exported_to;  /* a set of Modules */
  bool is_exported_to_all;
  bool is_exported_to_unnamed;
  bool is_introduced; /* see origins.h */
};

struct Loader {
  Lifetime *lifetime;
  Loader *parent;
  Map classes;     /* by name: those that it has defined or initiated */
  Map packages;    /* by name */
  Map modules;     /* by name */
  Map constraints; /* by name: see constraints.c */
  Module unnamed;
  struct Question *questions;     /* that it is answering, if it is serial: see loader.c */
  _Atomic uint64_t refused_bytes; /* of the class files that it has failed to define */
  LoaderKind kind;
  bool is_serial;      /* not parallel capable: its monitor is held while it loads or defines */
  bool has_weak_links; /* its tables name something that may be unloaded before it is */
};

/* The JDK's own three, which delegate in a known way and are never unloaded. */
static inline bool loader_is_built_in(const Loader *loader) {
  return loader->kind <= LOADER_APPLICATION;
}

/* Where the next fields can go: at the end, or in the padding before it. */
typedef struct FieldSpace {
  uint32_t end;
  uint32_t holes[3]; /* the offset of a free, aligned place of 1, 2 and 4 bytes, or 0 */
} FieldSpace;

/* The part of a class that only loading and resolution use. */
typedef struct ClassLinks {
  uint32_t *pool_cache; /* an entry for each constant, made on first use */
  Map call_sites;
  MetaRef field_table, method_table; /* see members.c */
  MetaRef nest_host;                 /* once it is known */
  MetaRef next_class;                /* of its lifetime */
  const Ref *initialization_error;
  Origin *origin;
  const struct Transcript *transcript; /* see verification.h */
  const struct Dormant *dormant;       /* if it is or was dormant */
  FieldSpace space;
  uint16_t depth; /* the longest chain of its supertypes */
  DefinitionKind kind;
  bool is_dormant;
  bool is_preloaded;             /* it was awake in the snapshot */
  bool is_trusted;               /* it is not verified */
  bool was_defined_unsupervised; /* before there was a security manager */
  bool was_verified_unsupervised;
  bool is_sealed;
  bool declares_defaults; /* an interface with an instance method that is not abstract */
  bool awaits_defaults;   /* it or a superinterface declares some, and may be uninitialized */
  bool is_announced;      /* see hierarchy_announce */
  bool has_package_slots; /* it or a superclass has a package-private virtual method */
  bool is_listed;         /* among its superclass's subclasses */
} ClassLinks;

/* For recursion over supertypes, whose depth the program chooses. A little of the stack that is set
 * aside for the VM may be used, so that ordinary classes load even while an overflow unwinds. */
static inline bool ensure_stack(Thread *thread) {
  if (LIKELY((uintptr_t)__builtin_frame_address(0) + 16 * KB > thread->overflow_limit)) return true;
  throw_stack_overflow(thread);
  return false;
}

/* Throws what the parser or the verifier has reported. */
void throw_classfile_error(Thread *thread, const ClassFileError *error);

/* Throws, and is false. Without a thread it is only false, and the message is not even made. */
#define refuse(thread, ...) ((thread) ? throw_format(thread, __VA_ARGS__) : (void)0, refused())
static inline bool refused(void) { return false; }
