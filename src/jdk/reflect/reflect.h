/* Making the objects of java.lang.reflect from the VM's fields and methods, and finding those
 * again. Also the conversions and checks that reflection, JNI and Unsafe have in common. Making
 * such an object loads the classes that its descriptor names. */
#pragma once

#include "runtime/exception.h"

/* A fresh java.lang.reflect.Field. */
Object *reflect_new_field(Thread *thread, const Field *field);
/* A fresh Method or, for <init>, Constructor. */
Object *reflect_new_executable(Thread *thread, const Method *method);
Field *reflect_field_of(const Object *field);
Method *reflect_method_of(const Object *executable);

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"

/* An attribute's body as a byte[]; null, with nothing pending, if there is no such attribute. */
Object *reflect_attribute_bytes(Thread *thread, const Class *class, Attributes attributes,
                                const char *name);
/* Likewise for the text of the Signature attribute. */
Object *reflect_generic_signature(Thread *thread, const Class *class, Attributes attributes);

/* Throws IllegalArgumentException unless the entry exists, and its tag's bit is in `tag_bits`. */
bool reflect_check_pool_entry(Thread *thread, const ClassFile *file, int32_t index,
                              uint32_t tag_bits);

/* Stores the result of a call that may have thrown; false if it did. */
static inline bool reflect_fill(Thread *thread, Object *object, KnownField field,
                                const Object *value) {
  known_set(object, field, value);
  return !exception_pending(thread);
}

/* Makes an array whose component is a known class. */
Object *reflect_new_array(Thread *thread, KnownClass component, int32_t length);
/* As `new`, but with reflection's checked exceptions. */
Object *reflect_instantiate(Thread *thread, Class *class);
/* A widening primitive conversion (JLS 5.1.2), or none. Throws IllegalArgumentException. */
bool reflect_widen(Thread *thread, Value *value, Type from, Type to);
/* Unboxes and widens. Throws IllegalArgumentException. */
bool reflect_unbox(Thread *thread, const Object *box, Type to, Value *out);

static inline bool require_non_null(Thread *thread, const void *object) {
  if (UNLIKELY(!object)) throw_new(thread, KNOWN_NullPointerException);
  return object != NULL;
}
