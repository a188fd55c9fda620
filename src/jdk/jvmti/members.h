/* How agents name methods and fields. A method's ID is its declared Method, and stays the same when
 * its class is redefined; old code that is still running gets an ID of its own. */
#pragma once

#include "jdk/jvmti/environment.h"
#include "runtime/metadata/versions.h"

/* An ID outlives its class, and profilers ask about methods long after they have sampled them. So
 * these take any pointer. An ID whose memory a later class has reused may name a member of that. */
bool jvmti_is_method(jmethodID id);
bool jvmti_is_field(jfieldID id);

/* The ID for the method of a frame. */
static inline jmethodID jvmti_method_id(const Method *method) {
  if (!method->is_obsolete) return (jmethodID)method_declared(method);
  const MethodHistory *history = method_history(method);
  method_pin(method);
  return (jmethodID)(method == history->declared ? history->obsolete_copy : method);
}

/* Gives the Method whose code an ID stands for: the one that frames have. method_newest of that has
 * its attributes. */
static inline jvmtiError jvmti_method(jmethodID id, Method **out) {
  Method *method = (Method *)id;
  RETURN_UNLESS(jvmti_is_method(id), INVALID_METHODID);
  const MethodHistory *history = method_history(method);
  *out = !history                           ? method
         : method == history->declared      ? history->running
         : method == history->obsolete_copy ? history->declared
                                            : method;
  return JVMTI_ERROR_NONE;
}

/* Checks that the class, or one of its supertypes, has the field. */
static inline jvmtiError jvmti_field(jclass handle, jfieldID id, Field **field) {
  Class *class = NULL;
  RETURN_IF_ERROR(jvmti_class(handle, &class));
  RETURN_UNLESS(!class_is_primitive(class), INVALID_CLASS);
  *field = (Field *)id;
  RETURN_UNLESS(jvmti_is_field(id) && class_is_subtype(class, (*field)->holder), INVALID_FIELDID);
  return JVMTI_ERROR_NONE;
}

/* A copy of a Utf8 constant, for a result. */
static inline char *jvmti_copy_utf8(const ClassFile *file, uint32_t index) {
  uint32_t length = 0;
  const char *bytes = pool_utf8_bytes(file, index, &length);
  return memcpy(JVMTI_NEW(char, length + 1), bytes, length);
}

/* A copy of the text that an attribute such as Signature names, or NULL if there is none. */
static inline char *jvmti_copy_attribute_text(const ClassFile *file, Attributes attributes,
                                              const char *name) {
  Attribute attribute = classfile_attribute(file, attributes, name);
  bool has_text =
      attribute.length >= 2 && pool_tag(file, read_u16(attribute.bytes)) == CONSTANT_Utf8;
  return has_text ? jvmti_copy_utf8(file, read_u16(attribute.bytes)) : NULL;
}
