/* JVMTI's stack traces. Unlike those of exceptions, they have the hidden frames too. */
#include "jdk/jvmti/members.h"
#include "jdk/jvmti/threads/targets.h"

typedef struct Trace {
  jint start_depth; /* if it is negative, it counts from the oldest frame */
  jint max_count;
  jvmtiFrameInfo *frames;
  jint count;
} Trace;

static jint frame_count(const Target *target) {
  DebugStack stack = target_frames(target);
  return (jint)debug_frame_count(&stack);
}

static jvmtiError take_trace(const Target *target, void *context) {
  Trace *trace = context;
  jint skipped = trace->start_depth + (trace->start_depth < 0 ? frame_count(target) : 0);
  RETURN_UNLESS(skipped >= 0, ILLEGAL_ARGUMENT);
  JavaFrame frame;
  DebugStack stack = target_frames(target);
  bool more = debug_find_frame(&stack, (uint32_t)skipped, &frame);
  RETURN_UNLESS(more || skipped == 0, ILLEGAL_ARGUMENT);
  for (; more && trace->count < trace->max_count; more = frames_next(&frame))
    trace->frames[trace->count++] =
        (jvmtiFrameInfo){jvmti_method_id(frame.method), frame_location(&frame)};
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetStackTrace(jvmtiEnv *env, jthread handle, jint start_depth,
                                        jint max_count, jvmtiFrameInfo *frames, jint *count) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(max_count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(frames && count, NULL_POINTER);
  Trace trace = {start_depth, max_count, frames, 0};
  RETURN_IF_ERROR(target_inspect(thread, handle, take_trace, &trace));
  *count = trace.count;
  return JVMTI_ERROR_NONE;
}

static jvmtiError count_frames(const Target *target, void *count) {
  *(jint *)count = frame_count(target);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetFrameCount(jvmtiEnv *env, jthread handle, jint *count) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(count, NULL_POINTER);
  return target_inspect(thread, handle, count_frames, count);
}

static jvmtiError JNICALL GetFrameLocation(jvmtiEnv *env, jthread handle, jint depth,
                                           jmethodID *method, jlocation *location) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(depth >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(method && location, NULL_POINTER);
  jvmtiFrameInfo frame;
  Trace trace = {depth, 1, &frame, 0};
  jvmtiError error = target_inspect(thread, handle, take_trace, &trace);
  if (error != JVMTI_ERROR_ILLEGAL_ARGUMENT) RETURN_IF_ERROR(error);
  RETURN_UNLESS(trace.count == 1, NO_MORE_FRAMES);
  *method = frame.method;
  *location = frame.location;
  return JVMTI_ERROR_NONE;
}

/* ---- Several threads at one instant ---- */

typedef struct Survey {
  Thread *caller;
  jint thread_count, max_frame_count;
  const jthread *handles;
  jvmtiStackInfo *infos; /* the result: one block, with all the frames after the last of these */
  jvmtiStackInfo *current;
  jvmtiFrameInfo *next_frame;
} Survey;

static jvmtiError take_stack_info(const Target *target, void *context) {
  Survey *survey = context;
  Trace trace = {0, survey->max_frame_count, survey->next_frame, 0};
  take_trace(target, &trace);
  survey->current->state = target_state(target);
  survey->current->frame_count = trace.count;
  survey->next_frame += trace.count;
  return JVMTI_ERROR_NONE;
}

static void survey_stopped(void *context) {
  Survey *survey = context;
  size_t total_count = 0;
  for (jint i = 0; i < survey->thread_count; i++) {
    jint count = 0;
    target_inspect_stopped(survey->caller, from_jni(survey->handles[i]), count_frames, &count);
    total_count += (size_t)MIN(count, survey->max_frame_count);
  }
  survey->infos =
      (jvmtiStackInfo *)JVMTI_NEW(char, (size_t)survey->thread_count * sizeof(jvmtiStackInfo) +
                                            total_count * sizeof(jvmtiFrameInfo));
  survey->next_frame = (jvmtiFrameInfo *)(survey->infos + survey->thread_count);
  for (jint i = 0; i < survey->thread_count; i++) {
    Object *java_thread = from_jni(survey->handles[i]);
    survey->current = &survey->infos[i];
    *survey->current = (jvmtiStackInfo){survey->handles[i], (jint)thread_status_of(java_thread),
                                        survey->next_frame, 0};
    target_inspect_stopped(survey->caller, java_thread, take_stack_info, survey);
  }
}

static jvmtiStackInfo *survey_threads(Thread *thread, jint count, const jthread *handles,
                                      jint max_frame_count) {
  Survey survey = {thread, count, max_frame_count, .handles = handles};
  thread_stop_world(thread, survey_stopped, &survey);
  return survey.infos;
}

static jvmtiError JNICALL GetAllStackTraces(jvmtiEnv *env, jint max_frame_count,
                                            jvmtiStackInfo **infos, jint *count) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(max_frame_count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(infos && count, NULL_POINTER);
  jthread *handles = NULL;
  *count = threads_list(thread, NULL, &handles);
  *infos = survey_threads(thread, *count, handles, max_frame_count);
  free(handles);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetThreadListStackTraces(jvmtiEnv *env, jint count,
                                                   const jthread *handles, jint max_frame_count,
                                                   jvmtiStackInfo **infos) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(count >= 0 && max_frame_count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(handles && infos, NULL_POINTER);
  for (jint i = 0; i < count; i++)
    RETURN_UNLESS(known_is_instance(from_jni(handles[i]), KNOWN_Thread), INVALID_THREAD);
  *infos = survey_threads(thread, count, handles, max_frame_count);
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->GetStackTrace = GetStackTrace;
  part->table->GetFrameCount = GetFrameCount;
  part->table->GetFrameLocation = GetFrameLocation;
  part->table->GetAllStackTraces = GetAllStackTraces;
  part->table->GetThreadListStackTraces = GetThreadListStackTraces;
}
