/* The part of a class's metadata that only loading, linking and resolution use. It is apart from
 * Class, which compiled code reads, so that a Class stays small. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* All that the definition of a class depends on, besides its bytes, its supertypes and the VM's
 * options. A snapshot's ready-made class can stand only for a definition of the same kind. */
typedef struct DefinitionKind {
  uint8_t loader : 3;       /* a LoaderKind */
  uint8_t is_in_module : 1; /* a named module */
  uint8_t is_hidden : 1;
  uint8_t is_privileged : 1; /* these two are as in HiddenOptions */
  uint8_t is_trusted : 1;
  uint8_t is_from_image : 1; /* the VM found it in the JDK's image */
  uint8_t is_users : 1;      /* in a counting run: see classes/find/user_code.h */
} DefinitionKind;

/* Where the next fields can go: at the end, or in the padding before it. */
typedef struct FieldSpace {
  uint32_t end;
  uint32_t holes[3]; /* the offset of a free, aligned place of 1, 2 and 4 bytes, or 0 */
} FieldSpace;

/* The steps in a class's life at which the VM loads other classes for it, before resolution. */
typedef enum LoadingStep { STEP_NONE, STEP_SUPERTYPES, STEP_VERIFICATION } LoadingStep;

typedef struct ClassLinks {
  uint32_t *pool_cache;              /* see classes/link/pool_cache.c */
  Map call_sites;                    /* the same for invokedynamic instructions */
  MetaRef field_table, method_table; /* hash tables by name: see members.c */
  MetaRef nest_host;                 /* once it is known */
  MetaRef next_class;                /* among the classes that are unloaded with it */
  MetaRef history;                   /* see versions.h; made when an agent changes the class */
  const Ref *initialization_error;   /* the cause for later attempts, once it is erroneous */
  Origin *origin; /* NULL unless the VM found the class, or its host, for a Java loader */
  const struct Transcript *transcript; /* see classes/link/verification.h */
  const struct Dormant *dormant; /* if a snapshot held it ready-made: see classes/load/dormant.h */
  const struct StringValue *string_values; /* see classes/load/mirror.c */
  FieldSpace space;
  uint16_t depth; /* the longest chain of its supertypes */
  DefinitionKind kind;
  bool is_dormant;   /* it is such a class, and no loader has defined it yet */
  bool is_preloaded; /* it was already loaded in the snapshot */
  bool was_watched;  /* an agent could see it being loaded, so no snapshot may preload it */
  bool is_trusted;   /* it is not verified */
  uint8_t last_unchecked_step; /* a LoadingStep: the last that no security manager has seen */
  bool is_sealed;
  bool declares_defaults;      /* an interface with an instance method that is not abstract */
  bool awaits_defaults;        /* it or a superinterface declares some, and may be uninitialized */
  bool compilers_are_notified; /* see classes/layout/hierarchy.h */
  bool has_package_slots;      /* it or a superclass has a package-private virtual method */
  bool leads_to_library;       /* of the user's interface: see jit/deopt/assumptions.h */
  bool is_listed;              /* among its superclass's subclasses */
  bool is_asked_for, is_in_listing; /* see classes/load/listing.h */
} ClassLinks;

static inline DefinitionKind class_definition_kind(const Class *class) {
  return class->links->kind;
}
