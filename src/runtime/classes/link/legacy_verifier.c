/* The call of libverify, which is native code: the thread is safe meanwhile. */
#include "runtime/classes/link/legacy_verifier.h"

#include "runtime/classes/find/jdk_library.h"
#include "runtime/exception.h"
#include "runtime/objects/handles.h"
#include "runtime/threads/safepoint.h"

enum { VERDICT_REJECTED, VERDICT_GOOD, VERDICT_OUT_OF_MEMORY, VERDICT_BAD_FORMAT };

typedef uint8_t VerifyClass(void *env, Handle class, char *message, int32_t message_bytes,
                            int32_t major_version);

/* The thread is safe, as opening a library may block. */
static VerifyClass *find_verifier(void) {
  static VerifyClass *cache;
  VerifyClass *verifier = LOAD_ACQUIRE(&cache);
  if (!verifier)
    STORE_RELEASE(&cache, verifier = jdk_library_function("verify", "VerifyClassForMajorVersion"));
  return verifier;
}

bool legacy_verify(Thread *thread, Class *class) {
  char message[1024] = "";
  LocalHandles caller = handle_begin_call(thread);
  Handle mirror = handle_new_local(thread, class->mirror);
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  uint8_t verdict = find_verifier()(&thread->jni_functions, mirror, message, sizeof message,
                                    class->file->major_version);
  thread_end_safe(thread, &segment);
  handle_end_call(thread, caller);
  if (exception_pending(thread)) return false;
  if (verdict == VERDICT_GOOD) return true;
  KnownClass error = verdict == VERDICT_OUT_OF_MEMORY ? KNOWN_OutOfMemoryError
                     : verdict == VERDICT_BAD_FORMAT  ? KNOWN_ClassFormatError
                                                      : KNOWN_VerifyError;
  return fail_with(thread, error, "%s", message);
}
