/* What -Xcheck:jni checks in one call of a JNI function. A check that fails prints the Java frames,
 * and either warns or ends the process. All but call_begin must follow ENTER_VM, and none can
 * collect. The messages are the stock JVM's where it has one, since people search for those. */
#pragma once

#include "jdk/jni/table.h"

typedef struct JniCall {
  Thread *thread;
  const char *function;
} JniCall;

/* The unusual states of a thread in which the specification still allows a function. */
typedef enum Allowance {
  ORDINARY = 0,
  WITH_EXCEPTION = 1 << 0,  /* while one is or may be pending */
  WITHIN_CRITICAL = 1 << 1, /* between the Get and the Release of a critical section */
} Allowance;

/* Checks that `env` is the calling thread's. */
JniCall call_begin(JNIEnv *env, const char *function);
_Noreturn void call_fail(const JniCall *call, const char *message);

void check_allowed(const JniCall *call, Allowance allowance);
/* `change` is 1 as a critical section begins, and -1 as it ends. */
void check_count_critical(int change);

/* These return the object, or the class that the handle stands for. */
Object *check_nullable(const JniCall *call, jobject handle);
Object *check_object(const JniCall *call, jobject handle);
Object *check_instance(const JniCall *call, jobject handle, KnownClass class);
Object *check_string(const JniCall *call, jstring handle);
Class *check_class(const JniCall *call, jclass handle);
Class *check_reference_class(const JniCall *call, jclass handle);
void check_throwable_class(const JniCall *call, const Class *class);

/* An element type for check_array. */
#define ANY_PRIMITIVE TYPE_VOID
Object *check_any_array(const JniCall *call, jarray handle);
Object *check_array(const JniCall *call, jarray handle, Type element);

/* For the functions that delete a handle, which must be of their `kind`. */
void check_handle_kind(const JniCall *call, jobject handle, jobjectRefType kind);

/* `class` must have the member, itself or by inheritance. */
const Method *check_method(const JniCall *call, const Class *class, jmethodID id, bool is_static);
const Field *check_field(const JniCall *call, const Class *class, jfieldID id, bool is_static);
void check_field_type(const JniCall *call, const Field *field, Type type);

/* These check nothing if `method` is NULL. */
void check_argument_array(const JniCall *call, const Method *method, const jvalue *arguments);
void check_argument_list(const JniCall *call, const Method *method, va_list arguments);

void check_class_name(const JniCall *call, const char *name);
void check_that(const JniCall *call, bool condition, const char *message);
