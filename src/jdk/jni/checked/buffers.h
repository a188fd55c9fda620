/* Under -Xcheck:jni, native code gets a guarded copy of each buffer that JNI hands out. So its
 * release finds a write beyond either end, a second release, and a pointer that belongs to another
 * function. */
#pragma once

#include "jdk/jni/checked/checks.h"

typedef enum BufferKind {
  BUFFER_ELEMENTS,
  BUFFER_CRITICAL_ELEMENTS,
  BUFFER_CHARS,
  BUFFER_CRITICAL_CHARS,
  BUFFER_UTF
} BufferKind;

/* Returns NULL if `original` is. */
void *buffer_guard(BufferKind kind, const void *original, size_t size_bytes, jboolean *is_copy);
/* Returns the original. `mode` says, as in JNI, whether to copy back and whether to free. */
void *buffer_release(const JniCall *call, BufferKind kind, const void *copy, jint mode);
