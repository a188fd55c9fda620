/* The natives of java.lang.StackWalker. callStackWalk delivers a first batch of frames
 * and calls back into Java, which asks for more from under that call. So the frames being walked
 * stay where they are, and the cursor can live in the C frame. Java code holds its address as the
 * `anchor`. */
#include "jdk/entry.h"
#include "runtime/exception.h"
#include "runtime/invoke/member_name.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/continuation.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/stack_trace.h"

/* A bit of ClassFrameInfo.flags, beside those of a MemberName; and the bits that the VM sets. */
enum { FRAME_IS_HIDDEN = 0x400000, FRAME_MEMBER_FLAGS = 0xffffff };

/* The bits of AbstractStackWalker.mode. */
enum {
  MODE_CLASSES_ONLY = 0x2,
  MODE_CALLER_CLASS = 0x4, /* until JDK 21 */
  MODE_SHOW_HIDDEN = 0x20,
  MODE_LIVE_FRAMES = 0x100,
};

typedef struct Walk {
  JavaFrame frame; /* the next to deliver */
  bool has_frame;
  const Object *scope; /* the walk ends with the continuation of this ContinuationScope, if any */
  /* In a walk of continuations that have yielded: the current one, and its frames. */
  const Object *continuation, *frozen;
  void *view;
} Walk;

static void begin_continuation(Walk *walk, const Object *continuation) {
  char *anchor = NULL;
  free(walk->view);
  walk->continuation = continuation;
  walk->frozen = continuation_frames(continuation);
  walk->view = walk->frozen ? execution_view_frozen(walk->frozen, &anchor) : NULL;
  walk->has_frame = frames_first_between(anchor, NULL, &walk->frame);
}

static void advance(Walk *walk) {
  walk->has_frame = frames_next(&walk->frame);
  if (walk->has_frame || !walk->continuation ||
      known_get(walk->continuation, KNOWN_Continuation_scope) == walk->scope)
    return;
  const Object *parent = known_get(walk->continuation, KNOWN_Continuation_parent);
  if (parent) begin_continuation(walk, parent);
}

static bool is_walker(const Class *class, const Class *base) {
  return known_is(class, KNOWN_StackWalker) || class == base || class->super == base;
}

/* JDK 25 has an object for each frame in every mode, and no MemberName in it. */
static bool deliver_frame_info(Thread *thread, const JavaFrame *frame, int64_t mode, Object *info) {
  const Method *method = frame->method;
  bool is_class_only = mode & MODE_CLASSES_ONLY;
  Object *member = is_class_only ? method->holder->mirror : resolved_method_new(thread, method);
  known_set(info, KNOWN_ClassFrameInfo_classOrMemberName, member);
  uint32_t *flags = &KNOWN_FIELD(uint32_t, info, KNOWN_ClassFrameInfo_flags);
  *flags = (*flags & ~(uint32_t)FRAME_MEMBER_FLAGS) | member_name_method_flags(method) |
           (method_is_hidden(method) ? FRAME_IS_HIDDEN : 0);
  if (!is_class_only) KNOWN_FIELD(uint32_t, info, KNOWN_StackFrameInfo_bci) = frame->bci;
  return member != NULL;
}

/* Counts the monitors that one of the caller's activations holds, and stores them if there is an
 * array. */
static int32_t list_monitors(const Thread *thread, const JavaFrame *frame, Object *array) {
  JavaStack stack = java_stack_of_mounted(thread);
  HeldMonitor held;
  int32_t count = 0;
  for (bool more = held_monitors_first(&stack, &held); more; more = held_monitors_next(&held)) {
    if (held.depth < 0 || held.frame.fp != frame->fp || held.frame.scope != frame->scope) continue;
    if (array) array_set(array, count, held.object);
    count++;
  }
  return count;
}

static bool deliver_monitors(Thread *thread, const JavaFrame *frame, Object *info) {
  int32_t count = frame_lock_count(frame) ? list_monitors(thread, frame, NULL) : 0;
  Object *monitors = array_new_of(thread, known_class_now(KNOWN_Object), count);
  if (monitors && count) list_monitors(thread, frame, monitors);
  known_set(info, KNOWN_LiveStackFrameInfo_monitors, monitors);
  return monitors != NULL;
}

/* The JDK's one user of live frames, behind -Djdk.tracePinnedThreads, asks only for their monitors.
 */
static bool needs_only_monitors(const Walk *walk) {
  return walk->has_frame &&
         walk->frame.method->holder->name == SYMBOL("java/lang/PinnedThreadPrinter");
}

static bool deliver(Thread *thread, const JavaFrame *frame, int64_t mode, Object *batch,
                    int32_t index) {
  if (jdk_is(JDK_25)) return deliver_frame_info(thread, frame, mode, array_get(batch, index));
  if (mode & MODE_CLASSES_ONLY) {
    array_set(batch, index, frame->method->holder->mirror);
    return true;
  }
  Object *info = array_get(batch, index);
  KNOWN_FIELD(uint32_t, info, KNOWN_StackFrameInfo_bci) = frame->bci;
  if ((mode & MODE_LIVE_FRAMES) && !deliver_monitors(thread, frame, info)) return false;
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

static Object *walk_stack(Thread *thread, Object *walker, int64_t mode, int32_t skip, Object *scope,
                          Object *continuation, int32_t count, int32_t start, Object *batch) {
  Walk walk = {.scope = scope};
  const char *entry = (const char *)continuation_of_scope(thread, scope);
  walk.has_frame = frames_first_between(thread->anchor, entry, &walk.frame);
  const Class *base = walk.frame.method->holder; /* of this native method: AbstractStackWalker */
  if (continuation) begin_continuation(&walk, continuation);
  while (walk.has_frame && is_walker(walk.frame.method->holder, base)) advance(&walk);
  if ((mode & MODE_LIVE_FRAMES) && !needs_only_monitors(&walk)) {
    free(walk.view);
    throw_format(thread, KNOWN_UnsupportedOperationException,
                 "Tally does not support LiveStackFrame");
    return NULL;
  }
  for (int32_t i = 0; walk.has_frame && i < skip; i++) advance(&walk);
  int32_t end = fill_batch(thread, &walk, mode, batch, start, count);
  Method *consume =
      class_declared_method(base, SYMBOL("doStackWalk"), SYMBOL("(JIIII)Ljava/lang/Object;"));
  Value arguments[] = {object_value(walker), long_value((int64_t)(uintptr_t)&walk),
                       int_value(skip),      int_value(jdk_is(JDK_25) ? end - start : count),
                       int_value(start),     int_value(end)};
  Object *result =
      exception_pending(thread) ? NULL : execution_call(thread, consume, arguments).object;
  free(walk.view);
  return result;
}

/* ---- The natives. Each JDK has its own parameters for the same two symbols, so they are bound
 * directly, by their descriptors. JDK 25 gives the batch's size where the others give a count. ----
 */

static Object *call_walk_17(Thread *thread, Object *walker, int64_t mode, int32_t skip,
                            int32_t count, int32_t start, Object *batch) {
  return walk_stack(thread, walker, mode, skip, NULL, NULL, count, start, batch);
}

static Object *call_walk_25(Thread *thread, Object *walker, int32_t mode, int32_t skip,
                            Object *scope, Object *continuation, int32_t size, int32_t start,
                            Object *batch) {
  return walk_stack(thread, walker, mode, skip, scope, continuation, size - start, start, batch);
}

/* Java code has checked that the walk is still open, and is this thread's. */
static int32_t fetch_17(Thread *thread, UNUSED Object *walker, int64_t mode, int64_t anchor,
                        int32_t count, int32_t start, Object *batch) {
  return fill_batch(thread, (Walk *)(uintptr_t)anchor, mode, batch, start, count);
}

static int32_t fetch_25(Thread *thread, Object *walker, int32_t mode, int64_t anchor,
                        UNUSED int32_t last_count, int32_t size, int32_t start, Object *batch) {
  return fetch_17(thread, walker, mode, anchor, size - start, start, batch) - start;
}

REPLACED_BY_DIRECT_NATIVE(JVM_CallStackWalk)
REPLACED_BY_DIRECT_NATIVE(JVM_MoreStackWalk)
REPLACED_BY_DIRECT_NATIVE(JVM_SetStackWalkContinuation)

#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"
#define CONTINUATION "Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;"
#define BATCH "II[Ljava/lang/Object;)"

DIRECT_NATIVES({WALKER, "callStackWalk", "(JI" BATCH "Ljava/lang/Object;", call_walk_17},
               {WALKER, "callStackWalk", "(JI" CONTINUATION BATCH "Ljava/lang/Object;", walk_stack},
               {WALKER, "callStackWalk", "(II" CONTINUATION BATCH "Ljava/lang/Object;",
                call_walk_25},
               /* The walk goes on to the parent continuation by itself. */
               {WALKER, "setContinuation", NULL, native_do_nothing},
               {WALKER, "fetchStackFrames", "(JJ" BATCH "I", fetch_17},
               {WALKER, "fetchStackFrames", "(IJI" BATCH "I", fetch_25});

/* ---- StackFrameInfo ---- */

static Method *frame_info_method(const Object *info) {
  if (jdk_is(JDK_25))
    return resolved_method(known_get(info, KNOWN_ClassFrameInfo_classOrMemberName));
  return member_name_method(known_get(info, KNOWN_StackFrameInfo_memberName));
}

EXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info) {
  ENTER_VM(thread, env);
  const Object *info = from_jni(frame_info);
  stack_describe_frame(thread, from_jni(element), frame_info_method(info),
                       KNOWN_FIELD(uint32_t, info, KNOWN_StackFrameInfo_bci));
}

/* Java code makes the type from its descriptor, and may have done so already. */
EXPORT void JVM_ExpandStackFrameInfo(JNIEnv *env, jobject frame_info) {
  ENTER_VM(thread, env);
  Object *info = from_jni(frame_info);
  const Method *method = frame_info_method(info);
  Object *name = string_from_symbol(thread, method->name);
  Object *descriptor = name ? string_from_symbol(thread, method->descriptor) : NULL;
  if (!descriptor) return;
  known_set(info, KNOWN_StackFrameInfo_name, name);
  if (!known_get(info, KNOWN_StackFrameInfo_type))
    known_set(info, KNOWN_StackFrameInfo_type, descriptor);
}
