/* Walks a thread's Java frames, for stack traces, the collector and unwinding. The thread's anchor
 * is the fp of the stub that last left Java. Each frame is read through its code's FrameModel. */
#include "counters/thread/activation.h"
#include "counters/thread/events.h"
#include "jit/baseline/baseline.h"
#include "jit/debug/debug.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/optimized.h"
#include "jit/deopt/records.h"
#include "jit/emit/native_stub.h"
#include "jit/frame_layouts.h"
#include "jit/frozen_frames.h"
#include "runtime/agent_events.h"
#include "runtime/threads/continuation.h"

#include <frameclear.h>

static const FrameModel direct_native_model = {0};

static const FrameModel *const models[] = {
    [CODE_DIRECT_NATIVE] = &direct_native_model,
    [CODE_JNI_NATIVE] = &jni_frame_model,
    [CODE_BASELINE] = &baseline_frame_model,
    [CODE_OPTIMIZED] = &optimized_frame_model,
};

static const FrameModel *model_of(const JavaFrame *frame) { return models[frame->code->kind]; }

/* Sets `frame` to the caller of the frame at `callee_fp`. That caller must be Java code. */
FRAMECLEAR_EXEMPT static void load_caller(JavaFrame *frame, char *callee_fp) {
  const FrameLinks *links = real_links(callee_fp);
  if (UNLIKELY(is_return_barrier(callee_fp))) thaw_next_slice(links->fp);
  const Code *code = code_at(links->pc);
  ASSERT(code && code->kind != CODE_STUB, "%p is in no method", links->pc);
  *frame =
      (JavaFrame){.method = code->method, .fp = links->fp, .callee_fp = callee_fp, .code = code};
}

/* The anchor of the Java frames beyond the C that has called the frame at `fp`, or NULL. */
static char *older_anchor(const char *fp) {
  return *(char **)(((const FrameLinks *)fp)->fp + ENTRY_ANCHOR_OFFSET);
}

/* As load_caller, passing over any C frames between. */
static bool find_caller(JavaFrame *frame, char *callee_fp) {
  while (callee_fp && is_called_from_c(callee_fp)) callee_fp = older_anchor(callee_fp);
  if (callee_fp) load_caller(frame, callee_fp);
  return callee_fp != NULL;
}

/* The same, passing over a continuation's frames that are still in the heap too. */
static bool find_caller_on_stack(JavaFrame *frame, char *callee_fp) {
  while (callee_fp && !has_caller_on_stack(callee_fp)) {
    callee_fp =
        is_return_barrier(callee_fp) ? ((FrameLinks *)callee_fp)->fp : older_anchor(callee_fp);
  }
  return find_caller(frame, callee_fp);
}

static bool describe_caller(JavaFrame *frame, char *callee_fp, const char *end) {
  if (!find_caller(frame, callee_fp) || (end && frame->fp > end)) return false;
  frame->end = end;
  if (model_of(frame)->describe) model_of(frame)->describe(frame);
  return true;
}

bool frames_first(const Thread *thread, JavaFrame *frame) {
  return describe_caller(frame, thread->anchor, NULL);
}

bool frames_first_between(char *anchor, const char *end, JavaFrame *frame) {
  return describe_caller(frame, anchor, end);
}

FRAMECLEAR_EXEMPT bool frames_next(JavaFrame *frame) {
  const FrameModel *model = model_of(frame); /* a scope is an activation inlined in the frame */
  return (model->leave_scope && model->leave_scope(frame)) ||
         describe_caller(frame, frame->fp, frame->end);
}

bool frames_find_site_counts(JavaFrame *frame, char *callee_fp, const SiteCounts **site_counts) {
  if (!find_caller(frame, callee_fp)) return false;
  *site_counts = frame->code->kind == CODE_OPTIMIZED ? record_of_site(frame).site_counts : NULL;
  if (!*site_counts && model_of(frame)->describe) model_of(frame)->describe(frame);
  return true;
}

static char *newest_fp(const Thread *thread) { return ((const FrameLinks *)thread->anchor)->fp; }

CallKey frames_newest_call(const Thread *thread) {
  const void *pc = ((const FrameLinks *)newest_fp(thread))->pc;
  return (CallKey)code_freed_count() << 32 | (uint32_t)(uintptr_t)pc;
}

/* All of a frame's calls return to one place once it is marked for deoptimization. */
bool frames_made_newest_call(const Thread *thread, const JavaFrame *frame) {
  return frame->callee_fp == newest_fp(thread) &&
         !(frame->code->kind == CODE_OPTIMIZED && frame_is_marked(frame));
}

uint64_t **frames_find_bank(const JavaFrame *frame, const FlushPlan **flushes) {
  if (frame->code->kind == CODE_BASELINE)
    return (uint64_t **)(frame->fp + baseline_bank_offset(frame->method));
  if (frame->code->kind != CODE_OPTIMIZED) return NULL;
  const RecordTable *table = record_table(frame->code);
  *flushes = table->kept_flushes;
  return *flushes ? (uint64_t **)(frame->fp + table->saved_pc_offset + WORD_BYTES) : NULL;
}

Object *frame_local_object(const JavaFrame *frame, uint32_t local) {
  return model_of(frame)->local_object(frame, local);
}

bool frames_find_caller(JavaFrame *frame, char *callee_fp) {
  if (is_called_from_c(callee_fp)) return false;
  load_caller(frame, callee_fp);
  return true;
}

void frames_visit_references(const JavaFrame *frame, SlotVisitor *visit, void *context) {
  if (model_of(frame)->visit_references) model_of(frame)->visit_references(frame, visit, context);
}

typedef struct FrameTrace {
  Collection *collection;
  TracedFrames frames;
} FrameTrace;

static void trace_slot(Object **slot, void *context) {
  FrameTrace *trace = context;
  collection_trace(trace->collection, slot);
  if (trace->frames.are_settled)
    trace->frames.are_settled = collection_settle(trace->collection, *slot);
}

void execution_forget_frames(Thread *thread) { frame_layouts_forget(thread); }

/* A walk can start from a part as from a frame, and so leave its watermark standing. */
static char *first_links(const Thread *thread, StackPart *part) {
  return part == &thread->newest_frames ? thread->anchor : (char *)part;
}

/* A continuation's frames may leave the stack, so they get no watermarks. */
void execution_divide_frames(Thread *thread, StackPart *part, size_t part_bytes) {
  const char *start = part->watermark ?: thread->anchor;
  const char *end = part->older ? part->older->watermark : thread->stack_high;
  if (!start || thread->continuation || (size_t)(end - start) < 2 * part_bytes) return;
  JavaFrame frame;
  for (char *fp = first_links(thread, part);
       find_caller_on_stack(&frame, fp) && (size_t)(end - frame.fp) >= part_bytes;) {
    fp = frame.fp;
    if ((size_t)(fp - start) < part_bytes || !has_caller_on_stack(fp)) continue;
    start = fp;
    part = watermark_set(part, fp);
    fp = first_links(thread, part);
  }
}

TracedFrames execution_trace_frames(Thread *thread, StackPart *part, Collection *collection,
                                    bool settles) {
  FrameTrace trace = {collection, {.are_settled = settles}};
  JavaFrame frame;
  for (char *fp = first_links(thread, part);
       fp && !is_watermark(fp) && find_caller_on_stack(&frame, fp); fp = frame.fp) {
    if (collection_is_full(collection)) { /* a running method keeps its class from being unloaded */
      Object *keeper = class_keeper(method_pool(frame.method));
      collection_trace(collection, &keeper);
    }
    frames_visit_references(&frame, trace_slot, &trace);
    if (frame.code->kind == CODE_OPTIMIZED) optimized_trace(frame.code, collection);
    trace.frames.count++;
  }
  return trace.frames;
}

void frames_unwind(Thread *thread, Resume *resume) {
  char *callee_fp = thread->anchor;
  if (continuation_is_leaving(thread)) {
    /* A real return keeps the processor's prediction of the later ones in step. */
    char *oldest_fp = frames_oldest_fp(callee_fp);
    *resume = (Resume){oldest_fp, oldest_fp, stubs.return_zero};
    return;
  }
  if (!is_called_from_c(callee_fp) && !debug_is_ending_frame(thread)) {
    if (agents_want(AGENT_EVENT_EXCEPTION)) debug_report_throw(thread);
    events_unwind(thread);
  }
  while (!is_called_from_c(callee_fp)) {
    JavaFrame frame;
    load_caller(&frame, callee_fp);
    if (UNLIKELY(thread->hooks)) {
      if (debug_unwind(thread, &frame, resume)) return;
      load_caller(&frame, callee_fp);
    }
    switch (model_of(&frame)->unwind(thread, &frame, resume)) { /* AGAIN: once it is the newest */
    case UNWIND_CAUGHT: return;
    case UNWIND_AGAIN: *resume = (Resume){callee_fp, callee_fp, stubs.unwind}; return;
    case UNWIND_PASSED: callee_fp = frame.fp; break;
    }
  }
  events_end_unwinding(thread);
  char *entry_fp = ((FrameLinks *)callee_fp)->fp;
  *resume = (Resume){entry_fp, entry_fp - convention_frame_bytes(-ENTRY_IMAGE_OFFSET, 0),
                     stubs.call_java_return};
}
