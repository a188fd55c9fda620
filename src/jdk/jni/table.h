/* The table of JNI's functions, and what the files that fill it share. Each function has the name
 * that the JNI specification gives it, and trusts its arguments; checked/ has a table that does
 * not. A jmethodID is a Method, and a jfieldID a Field: both last as long as their class, which is
 * all that JNI promises. */
#pragma once

#include "jdk/entry.h"
#include "runtime/exception.h"

typedef struct JNINativeInterface_ JniTable;

/* The functions that JNI has gained since JDK 17, whose headers may be the ones that build the VM.
 */
typedef struct LaterJniFunctions {
  jboolean (*IsVirtualThread)(JNIEnv *env, jobject object);
  jlong (*GetStringUTFLengthAsLong)(JNIEnv *env, jstring string);
} LaterJniFunctions;

/* Every JniTable is the start of one of these. */
typedef union WholeJniTable {
  JniTable table;
  struct {
    void *earlier[offsetof(JniTable, GetModule) / sizeof(void *) + 1];
    LaterJniFunctions later;
  };
} WholeJniTable;

static inline LaterJniFunctions *jni_later_functions(const JniTable *table) {
  return &((WholeJniTable *)table)->later;
}

/* Since JNI 9, a version is the number of the JDK that brought it. */
#define JNI_VERSION_OF(feature) ((feature) << 16)

static inline jint jni_newest_version(void) {
  return JNI_VERSION_OF(jdk_is(JDK_17) ? 10 : jdk_is(JDK_21) ? 21 : 24);
}

/* Makes the table that a JNIEnv points to. `vm` is what its GetJavaVM gives. */
const JniTable *jni_make_table(JavaVM *vm);

/* Each file of this folder fills in its part of the table. */
void jni_add_calls(JniTable *table);
void jni_add_classes(JniTable *table);
void jni_add_fields(JniTable *table);
void jni_add_arrays(JniTable *table);
void jni_add_strings(JniTable *table);

/* Prints a message and the Java frames, as the stock JVM does. */
void jni_report(Thread *thread, const char *severity, const char *message);

/*  name in functions, C type, Type, member of jvalue */
#define JNI_PRIMITIVES(X)               \
  X(Boolean, jboolean, TYPE_BOOLEAN, z) \
  X(Byte, jbyte, TYPE_BYTE, b)          \
  X(Char, jchar, TYPE_CHAR, c)          \
  X(Short, jshort, TYPE_SHORT, s)       \
  X(Int, jint, TYPE_INT, i)             \
  X(Long, jlong, TYPE_LONG, j)          \
  X(Float, jfloat, TYPE_FLOAT, f)       \
  X(Double, jdouble, TYPE_DOUBLE, d)
#define JNI_VALUES(X) JNI_PRIMITIVES(X) X(Object, jobject, TYPE_REFERENCE, l)
#define JNI_RESULTS(X) JNI_VALUES(X) X(Void, void, TYPE_VOID, j)

typedef struct SavedException {
  Thread *thread;
  Object *exception;
} SavedException;

static inline void restore_exception(SavedException *saved) {
  if (UNLIKELY(saved->exception) && !exception_pending(saved->thread))
    throw_object(saved->thread, saved->exception);
}

/* ENTER_VM for a function that may throw. Native code should not call one with an exception
 * pending, but it does; that exception waits, and gives way to a new one. */
#define ENTER_JNI(name, env)                         \
  ENTER_VM(name, env);                               \
  UNUSED __attribute__((cleanup(restore_exception))) \
  SavedException saved_ = {name, exception_take(name)}

/* Fills in an `isCopy` parameter, which may be NULL. */
static inline void report_copy(jboolean *out, bool is_copy) {
  if (out) *out = is_copy;
}
