/* A stand-in for the JDK's native libraries, for tests only. A native method that it lacks throws
 * UnsatisfiedLinkError. Text is taken to be UTF-8. */
#pragma once

#include <jni.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Defines a native method. `self` is the receiver or the class. */
#define NATIVE(result, name, ...) \
  JNIEXPORT result Java_##name(JNIEnv *env, jobject self, ##__VA_ARGS__)

/* One that has nothing to do here, such as an initIDs. */
#define EMPTY(name) \
  NATIVE(void, name) {}

typedef void Function(void);

/* One that is a function of the VM with the same parameters, or with only the first of them. */
#define BOUND(name, function)             \
  static Function *resolve_##name(void) { \
    extern void function(void);           \
    return function;                      \
  }                                       \
  JNIEXPORT void Java_##name(void) __attribute__((ifunc("resolve_" #name)))

typedef struct Text {
  char bytes[PATH_MAX];
} Text;

static inline void *pointer(jlong address) { return (void *)(intptr_t)address; }

/* Empty for null, and cut off if it is too long. */
Text text_of(JNIEnv *env, jstring string);
jbyteArray bytes_of(JNIEnv *env, const char *text);
jfieldID field_of(JNIEnv *env, jobject object, const char *name, const char *descriptor);
void throw_new(JNIEnv *env, const char *class_name, const char *message);
/* Throws IOException for a result of -1. */
jlong checked(JNIEnv *env, jlong result);
/* Of a FileDescriptor. */
int descriptor_number(JNIEnv *env, jobject descriptor);
