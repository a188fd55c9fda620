/* The JVM_ functions of java.lang.StackWalker. JVM_CallStackWalk delivers a first batch of frames
 * and calls back into Java, which asks for more from under that call. So the frames being walked
 * stay where they are, and the cursor can live in the C frame. Java code holds its address as the
 * `anchor`. */
#include "jdk/entry.h"
#include "runtime/exception.h"
#include "runtime/invoke/member_name.h"
#include "runtime/threads/stack_trace.h"

/* The bits of AbstractStackWalker.mode. */
enum {
  MODE_CLASSES_ONLY = 0x2,
  MODE_CALLER_CLASS = 0x4,
  MODE_SHOW_HIDDEN = 0x20,
  MODE_LIVE_FRAMES = 0x100,
};

typedef struct Walk {
  JavaFrame frame; /* the next to deliver */
  bool has_frame;
} Walk;

static void advance(Walk *walk) { walk->has_frame = frames_next(&walk->frame); }

static bool is_walker(const Class *class, const Class *base) {
  return known_is(class, KNOWN_StackWalker) || class == base || class->super == base;
}

static bool deliver(Thread *thread, const JavaFrame *frame, int64_t mode, Object *batch,
                    int32_t index) {
  if (mode & MODE_CLASSES_ONLY) {
    array_set(batch, index, frame->method->holder->mirror);
    return true;
  }
  Object *info = array_get(batch, index);
  KNOWN_FIELD(uint32_t, info, KNOWN_StackFrameInfo_bci) = frame->bci;
  return member_name_set_method(thread, known_get(info, KNOWN_StackFrameInfo_memberName),
                                frame->method);
}

/* Returns the index after the last frame delivered. */
static int32_t fill_batch(Thread *thread, Walk *walk, int64_t mode, Object *batch, int32_t start,
                          int32_t count) {
  if (start < 0 || count > array_length(batch) - start) {
    throw_format(thread, KNOWN_IllegalArgumentException, "not enough space in buffers");
    return start;
  }
  bool shows_hidden = (mode & MODE_SHOW_HIDDEN) && !(mode & MODE_CALLER_CLASS);
  int32_t end = start;
  for (; walk->has_frame && end - start < count; advance(walk)) {
    const Method *method = walk->frame.method;
    if (!shows_hidden && method_is_hidden(method)) continue;
    if ((mode & MODE_CALLER_CLASS) && end == start &&
        (method->annotations & ANNOTATION_CALLER_SENSITIVE)) {
      throw_format(thread, KNOWN_UnsupportedOperationException,
                   "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
                   method_java_name(method).text);
      break;
    }
    if (!deliver(thread, &walk->frame, mode, batch, end++)) break;
  }
  return end;
}

EXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject walker, jlong mode, jint skip, jint count,
                                 jint start, jobjectArray batch) {
  ENTER_VM(thread, env);
  if (mode & MODE_LIVE_FRAMES) {
    throw_format(thread, KNOWN_UnsupportedOperationException,
                 "Tally does not support LiveStackFrame");
    return NULL;
  }
  Walk walk = {0};
  walk.has_frame = frames_first(thread, &walk.frame);
  const Class *base = walk.frame.method->holder; /* of this native method: AbstractStackWalker */
  while (walk.has_frame && is_walker(walk.frame.method->holder, base)) advance(&walk);
  for (int32_t i = 0; walk.has_frame && i < skip; i++) advance(&walk);
  int32_t end = fill_batch(thread, &walk, mode, from_jni(batch), start, count);
  if (exception_pending(thread)) return NULL;
  Method *consume =
      class_declared_method(base, SYMBOL("doStackWalk"), SYMBOL("(JIIII)Ljava/lang/Object;"));
  Value arguments[] = {object_value(from_jni(walker)),
                       long_value((int64_t)(uintptr_t)&walk),
                       int_value(skip),
                       int_value(count),
                       int_value(start),
                       int_value(end)};
  return to_jni(thread, execution_call(thread, consume, arguments).object);
}

/* Java code has checked that the walk is still open, and is this thread's. */
EXPORT jint JVM_MoreStackWalk(JNIEnv *env, UNUSED jobject walker, jlong mode, jlong anchor,
                              jint count, jint start, jobjectArray batch) {
  ENTER_VM(thread, env);
  return fill_batch(thread, (Walk *)(uintptr_t)anchor, mode, from_jni(batch), start, count);
}

EXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info) {
  ENTER_VM(thread, env);
  const Object *info = from_jni(frame_info);
  Method *method = member_name_method(known_get(info, KNOWN_StackFrameInfo_memberName));
  stack_describe_frame(thread, from_jni(element), method,
                       KNOWN_FIELD(uint32_t, info, KNOWN_StackFrameInfo_bci));
}
