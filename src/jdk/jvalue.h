/* Conversions between JNI's jvalue, which has a member for each type, and the VM's Value, in which
 * the small integers are widened. References pass through handles, so these follow ENTER_VM. */
#pragma once

#include "jdk/entry.h"

static inline Value value_from_jni(Type type, jvalue value) {
  switch (type) {
  /* As C does, JNI takes any value but zero for true. */
  case TYPE_BOOLEAN: return int_value(value.z != 0);
  case TYPE_BYTE: return int_value(value.b);
  case TYPE_CHAR: return int_value(value.c);
  case TYPE_SHORT: return int_value(value.s);
  case TYPE_INT: return int_value(value.i);
  case TYPE_FLOAT: return (Value){.f = value.f};
  case TYPE_REFERENCE: return object_value(from_jni(value.l));
  default: return long_value(value.j);
  }
}

static inline jvalue value_to_jni(Thread *thread, Type type, Value value) {
  jvalue out = {.j = 0};
  switch (type) {
  case TYPE_BOOLEAN: out.z = (jboolean)value.i; break;
  case TYPE_BYTE: out.b = (jbyte)value.i; break;
  case TYPE_CHAR: out.c = (jchar)value.i; break;
  case TYPE_SHORT: out.s = (jshort)value.i; break;
  case TYPE_INT: out.i = value.i; break;
  case TYPE_FLOAT: out.f = value.f; break;
  case TYPE_REFERENCE: out.l = to_jni(thread, value.object); break;
  case TYPE_VOID: break;
  default: out.j = value.j;
  }
  return out;
}

/* C has promoted the small integers to int, and float to double. */
static inline jvalue jvalue_from_list(va_list *list, Type type) {
  switch (type) {
  case TYPE_BOOLEAN: return (jvalue){.z = va_arg(*list, jint) != 0};
  case TYPE_BYTE: return (jvalue){.b = (jbyte)va_arg(*list, jint)};
  case TYPE_CHAR: return (jvalue){.c = (jchar)va_arg(*list, jint)};
  case TYPE_SHORT: return (jvalue){.s = (jshort)va_arg(*list, jint)};
  case TYPE_INT: return (jvalue){.i = va_arg(*list, jint)};
  case TYPE_LONG: return (jvalue){.j = va_arg(*list, jlong)};
  case TYPE_FLOAT: return (jvalue){.f = (jfloat)va_arg(*list, jdouble)};
  case TYPE_DOUBLE: return (jvalue){.d = va_arg(*list, jdouble)};
  default: return (jvalue){.l = va_arg(*list, jobject)};
  }
}
