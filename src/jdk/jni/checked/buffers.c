/* Under -Xcheck:jni, gives native code copies of JNI's buffers with guard bytes at both ends. They
 * are kept in a list, so that a release can detect an overrun or a wrong pointer. */
#include "jdk/jni/checked/buffers.h"

enum { GUARD_BYTES = 64, GUARD_PATTERN = 0xab };

typedef struct Buffer {
  struct Buffer *older;
  BufferKind kind;
  void *original;
  size_t size_bytes;
  _Alignas(max_align_t) uint8_t bytes[]; /* a guard, the copy, and another guard */
} Buffer;

static Mutex lock; /* never held across a safepoint */
static Buffer *newest;

static uint8_t *copy_in(Buffer *buffer) { return buffer->bytes + GUARD_BYTES; }

void *buffer_guard(BufferKind kind, const void *original, size_t size_bytes, jboolean *is_copy) {
  if (!original) return NULL;
  Buffer *buffer = checked_realloc(NULL, sizeof *buffer + GUARD_BYTES + size_bytes + GUARD_BYTES);
  *buffer = (Buffer){.kind = kind, .original = (void *)original, .size_bytes = size_bytes};
  memset(buffer->bytes, GUARD_PATTERN, GUARD_BYTES);
  memset(mempcpy(copy_in(buffer), original, size_bytes), GUARD_PATTERN, GUARD_BYTES);
  mutex_lock(&lock);
  buffer->older = newest;
  newest = buffer;
  mutex_unlock(&lock);
  report_copy(is_copy, true);
  return copy_in(buffer);
}

static Buffer *find(const void *copy, bool removes) {
  mutex_lock(&lock);
  Buffer **link = &newest;
  while (*link && copy_in(*link) != copy) link = &(*link)->older;
  Buffer *buffer = *link;
  if (buffer && removes) *link = buffer->older;
  mutex_unlock(&lock);
  return buffer;
}

static bool is_intact(const uint8_t *guard) {
  for (size_t i = 0; i < GUARD_BYTES; i++)
    if (guard[i] != GUARD_PATTERN) return false;
  return true;
}

void *buffer_release(const JniCall *call, BufferKind kind, const void *copy, jint mode) {
  check_that(call, mode == 0 || mode == JNI_COMMIT || mode == JNI_ABORT,
             "Unrecognized array release mode");
  /* A critical section ends whatever the mode is. */
  bool is_last = mode != JNI_COMMIT || kind == BUFFER_CRITICAL_ELEMENTS;
  Buffer *buffer = find(copy, is_last);
  if (!buffer || buffer->kind != kind)
    call_fail(
        call,
        "Released a buffer that the matching Get function did not return, or released it twice");
  check_that(call, is_intact(buffer->bytes) && is_intact(copy_in(buffer) + buffer->size_bytes),
             "A released buffer failed bounds check: native code wrote outside it");
  void *original = buffer->original;
  if (mode != JNI_ABORT) memcpy(original, copy, buffer->size_bytes);
  if (is_last) free(buffer);
  return original;
}
