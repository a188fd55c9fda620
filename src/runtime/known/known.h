/* The JDK's classes, fields and methods that the VM knows by name: KNOWN_String,
 * KNOWN_String_value. The lists beside this file hold all that depends on the JDK's version. Each
 * entry is looked up when it is first used, and a JDK that lacks it is fatal. Nothing here loads a
 * class: objects/known_calls.h does that. */
#pragma once

#include "base/jdk_version.h"
#include "runtime/known/classes.h"
#include "runtime/known/fields.h"
#include "runtime/known/methods.h"

typedef enum KnownClass {
#define X(class, package) KNOWN_##class,
  KNOWN_CLASSES(X)
#undef X
      KNOWN_CLASS_COUNT
} KnownClass;

typedef enum KnownField {
#define X(class, field, ...) KNOWN_##class##_##field,
  KNOWN_FIELDS(X) INJECTED_FIELDS(X)
#undef X
      KNOWN_FIELD_COUNT
} KnownField;

typedef enum KnownMethod {
#define X(class, id, ...) KNOWN_##class##_##id,
  KNOWN_METHODS(X)
#undef X
      KNOWN_METHOD_COUNT
} KnownMethod;

Symbol *known_name(KnownClass class);
/* Whether `class` is the known one. It may still be under construction. */
bool known_is(const Class *class, KnownClass known);

/* Returns NULL if nothing has loaded the class yet. Object, String and Class always are loaded. */
Class *known_class_now(KnownClass class);

extern uint32_t known_offsets[KNOWN_FIELD_COUNT];
uint32_t known_find_offset(KnownField field);

/* A field that the VM adds to a class of the JDK, for its own use. */
typedef struct InjectedField {
  KnownField field;
  Type type;
} InjectedField;

enum { MAX_INJECTED_FIELDS = 8 };

/* Lists the fields to add to a class, and returns their number. Layout stores their offsets. */
uint32_t known_injected_fields(const Class *class, InjectedField out[MAX_INJECTED_FIELDS]);

/* The field's class must be loaded. A static field's offset is in the mirror. */
static inline uint32_t known_offset(KnownField field) {
  uint32_t offset = LOAD_RELAXED(&known_offsets[field]);
  return LIKELY(offset) ? offset : known_find_offset(field);
}

static inline Object *known_get(const Object *object, KnownField field) {
  return object_get(object, known_offset(field));
}

static inline void known_set(Object *object, KnownField field, const Object *value) {
  object_set(object, known_offset(field), value);
}

/* A primitive field, as an lvalue: KNOWN_FIELD(int32_t, java_thread, KNOWN_Thread_priority) = 5. */
#define KNOWN_FIELD(Type, object, field) FIELD_AT(Type, object, known_offset(field))

KnownClass known_method_class(KnownMethod method);
/* The method's class must be loaded. */
Method *known_method(KnownMethod method);

/* Looks up every field and method of the known classes that are loaded, so that a JDK that lacks
 * one is refused as it starts. */
void known_check_loaded(void);

/* The class that a java.lang.Class stands for. */
static inline Class *mirror_class(const Object *mirror) {
  return meta_address(FIELD_AT(const MetaRef, mirror, known_offsets[KNOWN_Class_vm_class]));
}

/* False for null. It loads nothing, as a class that is not loaded has no instances. */
static inline bool known_is_instance(const Object *object, KnownClass known) {
  const Class *class = known_class_now(known);
  return class && object_is_instance(object, class);
}
