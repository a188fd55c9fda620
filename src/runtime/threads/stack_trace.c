/* Recording and describing stack traces. Most stack traces are never looked at, so taking one only
 * records numbers. A Throwable's `backtrace` is an int[] of TraceFrames. If any of their classes
 * could be unloaded, it is instead an Object[] of that int[] and then those classes' mirrors, which
 * keeps the methods valid. */
#include "runtime/threads/stack_trace.h"

#include "runtime/class_loading.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/objects/handles.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/safepoint.h"

typedef struct TraceFrame {
  MetaRef method;
  uint16_t bci;
  bool is_under_hidden; /* of the first frame: a hidden one was newer */
} TraceFrame;

enum { INTS_PER_FRAME = sizeof(TraceFrame) / sizeof(int32_t), NATIVE_LINE = -2 };

uint32_t stack_trace_limit = 1024;

bool method_is_hidden(const Method *method) {
  return (method->annotations & ANNOTATION_HIDDEN) || (method->holder->flags & CLASS_HIDDEN) ||
         method->kind != METHOD_DECLARED;
}

bool method_is_call_adapter(const Method *method) {
  if ((method->annotations & ANNOTATION_LAMBDA_FORM) || method->kind != METHOD_DECLARED)
    return true;
  const Class *holder = method->holder;
  if (holder->flags & CLASS_MAGIC_ACCESSOR) {
    const Class *accessor = known_class_now(KNOWN_MethodAccessorImpl);
    return accessor && class_is_subtype(holder, accessor);
  }
  return method->name == SYMBOL("invoke") && holder == known_class_now(KNOWN_Method);
}

/* ---- Taking traces ---- */

/* Appends `frame` and the older ones, but for the hidden, until the trace has `limit`. */
static void record_frames(Scratch *trace, JavaFrame *frame, uint32_t limit) {
  bool starts_hidden = method_is_hidden(frame->method);
  for (bool more = true; more && trace->count < limit; more = frames_next(frame)) {
    if (method_is_hidden(frame->method)) continue;
    TraceFrame *slot = scratch_push(trace, sizeof *slot);
    *slot = (TraceFrame){.method = meta_ref(frame->method), .bci = (uint16_t)frame->bci};
  }
  if (trace->count) ((TraceFrame *)trace->items)->is_under_hidden = starts_hidden;
}

static bool skip_own_methods(JavaFrame *frame, const Object *throwable, const Symbol *name) {
  while (frame->method->name == name && object_is_instance(throwable, frame->method->holder))
    if (!frames_next(frame)) return false;
  return true;
}

/* Into thread->trace. The classes stay loaded, as their frames are the caller's own. */
static void record_own_frames(Thread *thread, const Object *throwable, uint32_t limit) {
  thread->trace.count = 0;
  JavaFrame frame;
  if (frames_first(thread, &frame) &&
      skip_own_methods(&frame, throwable, SYMBOL("fillInStackTrace")) &&
      skip_own_methods(&frame, throwable, SYMBOL("<init>")))
    record_frames(&thread->trace, &frame, limit);
}

static Class *frame_class(const Scratch *trace, uint32_t index) {
  const Method *method = meta_address(((const TraceFrame *)trace->items)[index].method);
  return method->holder;
}

/* Counts the mirrors that must be kept, and stores them from wrapper[1] on if there is a wrapper.
 * One mirror (java.lang.Class) keeps all the classes that are unloaded with it: its lifetime. */
static int32_t keep_classes(const Scratch *trace, Object *wrapper) {
  int32_t count = 0;
  const Lifetime *last = NULL;
  for (uint32_t i = 0; i < trace->count; i++) {
    const Class *class = frame_class(trace, i);
    if (class->lifetime == last || class->lifetime->is_immortal) continue;
    last = class->lifetime;
    count++;
    if (wrapper) array_set(wrapper, count, class->mirror);
  }
  return count;
}

/* NULL, with no exception, if the heap is full. */
static Object *new_backtrace(Thread *thread, uint32_t frame_count, int32_t mirror_count) {
  Object *frames = heap_new_array(&thread->allocator, &class_primitive_array(TYPE_INT)->shape,
                                  (int32_t)frame_count * INTS_PER_FRAME);
  if (!frames || mirror_count == 0) return frames;
  const Class *object_array = known_class_now(KNOWN_Object)->array_class;
  Object *wrapper = heap_new_array(&thread->allocator, &object_array->shape, 1 + mirror_count);
  if (wrapper) array_set(wrapper, 0, frames);
  return wrapper;
}

static bool is_wrapper(const Object *backtrace) {
  return object_shape(backtrace)->kind == SHAPE_REFERENCE_ARRAY;
}

static TraceFrame *backtrace_frames(const Object *backtrace) {
  return ELEMENTS(TraceFrame, is_wrapper(backtrace) ? array_get(backtrace, 0) : backtrace);
}

static void store_trace(const Scratch *trace, Object *backtrace, Object *throwable) {
  if (trace->count)
    memcpy(backtrace_frames(backtrace), trace->items, trace->count * sizeof(TraceFrame));
  if (is_wrapper(backtrace)) keep_classes(trace, backtrace);
  known_set(throwable, KNOWN_Throwable_backtrace, backtrace);
  KNOWN_FIELD(int32_t, throwable, KNOWN_Throwable_depth) = (int32_t)trace->count;
  known_set(throwable, KNOWN_Throwable_stackTrace, NULL);
}

void stack_fill_in_trace(Thread *thread, Object *throwable) {
  record_own_frames(thread, throwable, stack_trace_limit);
  const Scratch *trace = &thread->trace;
  Object *backtrace = new_backtrace(thread, trace->count, keep_classes(trace, NULL));
  if (backtrace) store_trace(trace, backtrace, throwable);
}

bool stack_reserve_trace(Thread *thread, Object *throwable, uint32_t frame_count) {
  /* From here on Object[] exists, so that new_backtrace need not make a class. */
  if (!class_array_of(thread, known_class_now(KNOWN_Object))) return false;
  Object *backtrace = new_backtrace(thread, frame_count, (int32_t)frame_count);
  known_set(throwable, KNOWN_Throwable_backtrace, backtrace);
  return backtrace != NULL;
}

void stack_fill_in_reserved_trace(Thread *thread, Object *throwable) {
  Object *backtrace = known_get(throwable, KNOWN_Throwable_backtrace);
  if (!backtrace) return;
  uint32_t max_frames = (uint32_t)array_length(backtrace) - 1;
  record_own_frames(thread, throwable, MIN(max_frames, stack_trace_limit));
  store_trace(&thread->trace, backtrace, throwable);
}

bool stack_trace_frame(const Object *throwable, uint32_t index, Method **method, uint32_t *bci) {
  const Object *backtrace = known_get(throwable, KNOWN_Throwable_backtrace);
  if (!backtrace || index >= KNOWN_FIELD(uint32_t, throwable, KNOWN_Throwable_depth)) return false;
  /* Another thread may be filling it in again, so the depth need not belong to this backtrace. */
  const Object *frames = is_wrapper(backtrace) ? array_get(backtrace, 0) : backtrace;
  if (index >= (uint32_t)array_length(frames) / INTS_PER_FRAME) return false;
  *method = meta_address(ELEMENTS(TraceFrame, frames)[index].method);
  *bci = ELEMENTS(TraceFrame, frames)[index].bci;
  return true;
}

bool stack_trace_origin(const Object *throwable, Method **method, uint32_t *bci) {
  return stack_trace_frame(throwable, 0, method, bci) &&
         !backtrace_frames(known_get(throwable, KNOWN_Throwable_backtrace))->is_under_hidden;
}

/* ---- Describing frames ---- */

int32_t stack_frame_line(const Method *method, uint32_t bci) {
  Bytecode code;
  if (method->access & ACC_NATIVE) return NATIVE_LINE;
  return method_bytecode(method, &code) ? bytecode_line(&code, bci) : -1;
}

static Symbol *source_file(const Class *class) {
  Attribute attribute = class_attribute(class, "SourceFile");
  return attribute.bytes ? pool_utf8(class->file, read_u16(attribute.bytes)) : NULL;
}

Name stack_frame_name(const Method *method, uint32_t bci) {
  int32_t line = stack_frame_line(method, bci);
  const Symbol *file = source_file(method->holder);
  const char *place = line == NATIVE_LINE ? "Native Method" : file ? file->text : "Unknown Source";
  char line_text[16] = "";
  if (file && line >= 0) snprintf(line_text, sizeof line_text, ":%d", line);
  return name_format("%.250s.%.120s(%.120s%s)", class_java_name(method->holder).text,
                     method->name->text, place, line_text);
}

/* `text` may be NULL. */
static bool set_text(Thread *thread, Object *element, KnownField field, const Symbol *text) {
  Object *string = text ? string_from_symbol(thread, text) : NULL;
  known_set(element, field, string);
  return string || !text;
}

bool stack_describe_frame(Thread *thread, Object *element, Method *method, uint32_t bci) {
  Class *class = method->holder;
  known_set(element, KNOWN_StackTraceElement_declaringClassObject, class->mirror);
  KNOWN_FIELD(int32_t, element, KNOWN_StackTraceElement_lineNumber) = stack_frame_line(method, bci);
  const Object *loader = loader_object(class->loader);
  if (loader)
    known_set(element, KNOWN_StackTraceElement_classLoaderName,
              known_get(loader, KNOWN_ClassLoader_name));
  Object *name = known_get(class->mirror, KNOWN_Class_name);
  if (!name) name = known_call(thread, KNOWN_Class_getName, class->mirror).object;
  known_set(element, KNOWN_StackTraceElement_declaringClass, name);
  const Module *module = class_module(class);
  return name && set_text(thread, element, KNOWN_StackTraceElement_methodName, method->name) &&
         set_text(thread, element, KNOWN_StackTraceElement_fileName, source_file(class)) &&
         set_text(thread, element, KNOWN_StackTraceElement_moduleName, module->name) &&
         set_text(thread, element, KNOWN_StackTraceElement_moduleVersion, module->version);
}

/* ---- Other threads' traces ---- */

void stack_take_sample(Thread *thread, const Thread *target, int32_t max_depth, Scratch *sample) {
  JavaFrame frame;
  if (frames_first(target, &frame))
    record_frames(sample, &frame, max_depth < 0 ? UINT32_MAX : (uint32_t)max_depth);
  /* The frames may return at once, and their classes must outlast the description. */
  for (uint32_t i = 0; i < sample->count; i++)
    handle_new_local(thread, frame_class(sample, i)->mirror);
}

static Object *describe_trace(Thread *thread, const Scratch *trace) {
  Class *element_class = known_class(thread, KNOWN_StackTraceElement);
  Object *array = element_class ? array_new_of(thread, element_class, (int32_t)trace->count) : NULL;
  for (uint32_t i = 0; array && i < trace->count; i++) {
    TraceFrame frame = ((const TraceFrame *)trace->items)[i];
    Object *element = object_instantiate(thread, element_class);
    if (!element || !stack_describe_frame(thread, element, meta_address(frame.method), frame.bci))
      return NULL;
    array_set(array, (int32_t)i, element);
  }
  return array;
}

Object *stack_describe_sample(Thread *thread, Scratch *sample) {
  Object *array = describe_trace(thread, sample);
  free(sample->items);
  *sample = (Scratch){0};
  return array;
}

typedef struct TraceRequest {
  Thread *taker;
  int32_t max_depth;
  Scratch sample;
} TraceRequest;

static void serve_request(Thread *target, void *context) {
  TraceRequest *request = context;
  stack_take_sample(request->taker, target, request->max_depth, &request->sample);
}

Object *stack_trace_of(Thread *thread, Thread *target, int32_t max_depth) {
  TraceRequest request = {.taker = thread, .max_depth = max_depth};
  handle_push_frame(thread);
  Object *array = thread_handshake(thread, target, serve_request, &request)
                      ? stack_describe_sample(thread, &request.sample)
                      : NULL;
  handle_pop_frame(thread);
  return array;
}
