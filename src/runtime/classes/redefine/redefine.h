/* Replacing the class files of loaded classes, for agents. metadata/versions.h has the records that
 * this makes. Only methods' bodies, constants and attributes may change: whatever the layout of
 * objects, the vtables or an access check depends on must stay as it is. */
#pragma once

#include "runtime/metadata/versions.h"
#include "runtime/runtime.h"

/* Why a redefinition is refused. */
typedef enum Refusal {
  REFUSAL_NONE,
  REFUSAL_OUT_OF_MEMORY,
  REFUSAL_UNLINKABLE, /* the class as it is cannot be linked */
  REFUSAL_BAD_FORMAT,
  REFUSAL_BAD_VERSION,
  REFUSAL_WRONG_NAME,
  REFUSAL_UNVERIFIABLE,
  REFUSAL_HIERARCHY_CHANGED,
  REFUSAL_MODIFIERS_CHANGED,
  REFUSAL_ATTRIBUTE_CHANGED,
  REFUSAL_FIELDS_CHANGED,
  REFUSAL_METHOD_ADDED,
  REFUSAL_METHOD_DELETED,
  REFUSAL_METHOD_MODIFIERS_CHANGED,
} Refusal;

typedef struct Redefinition {
  Class *class;
  Extent bytes;
  Extent base_bytes;     /* as in ClassHistory; empty if they are `bytes` */
  bool is_trusted;       /* the JDK has written the bytes, so they are not verified */
  ClassVersion *version; /* private */
} Redefinition;

/* -XX:+AllowRedefinitionToAddDeleteMethods: private methods that are static or final may come and
 * go. */
extern bool redefinition_may_add_methods;

static inline bool class_is_modifiable(const Class *class) {
  return class->file && !(class->flags & CLASS_HIDDEN);
}

/* These bracket the work on some classes, from before their files are read or transformed. Another
 * thread that begins on one of them waits. */
void redefinition_begin(Thread *thread, const Redefinition *items, uint32_t count);
void redefinition_end(Thread *thread, const Redefinition *items, uint32_t count);
/* Redefines all the classes at once, or none. Loads classes to verify the files, and stops the
 * world. Leaves no exception pending. */
Refusal redefine_classes(Thread *thread, Redefinition *items, uint32_t count);

/* Whether `file` may take the place of the one that the class has now. */
Refusal redefinition_check(const Class *class, const ClassFile *file);
