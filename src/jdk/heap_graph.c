/* Lists the heap's roots and references. It asks each module for its roots just as a collection
 * does (runtime/roots/roots.c), but with a Collection that only observes them. */
#include "jdk/heap_graph.h"

#include "jit/entry_points.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/known/known.h"
#include "runtime/objects/handles.h"
#include "runtime/roots/references.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread_list.h"
#include "runtime/threads/virtual_thread.h"

/* ---- Roots ---- */

typedef struct RootWalk {
  Collection *observer;
  Root root; /* what the next object will be reported as */
  RootVisitor *visit;
  void *context;
} RootWalk;

static void report(Object *object, void *context) {
  RootWalk *walk = context;
  walk->root.object = object;
  if (object) walk->visit(&walk->root, walk->context);
}

static void report_slot(Object **slot, void *walk) { report(*slot, walk); }

static void report_frames(RootWalk *walk, Thread *thread) {
  JavaFrame frame;
  const char *last_fp = NULL;
  uint32_t depth = 0;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame), depth++) {
    walk->root = (Root){ROOT_FRAME, .thread = thread, .frame = &frame, .depth = depth};
    if (frame.fp != last_fp) frames_visit_references(&frame, report_slot, walk);
    last_fp = frame.fp;
    /* A running method keeps its class from being unloaded. */
    walk->root = (Root){ROOT_OTHER, .thread = thread};
    if (!frame.method->holder->lifetime->is_immortal) report(frame.method->holder->mirror, walk);
  }
}

static void report_thread(RootWalk *walk, Thread *thread) {
  walk->root = (Root){ROOT_THREAD, .thread = thread};
  report(thread->java_thread, walk);
  if (thread->mounted_thread != thread->java_thread) report(thread->mounted_thread, walk);
  report_frames(walk, thread);
  walk->root = (Root){ROOT_JNI_LOCAL, .thread = thread};
  handle_trace_locals(thread, walk->observer);
  walk->root.kind = ROOT_MONITOR;
  for (const uintptr_t *entry = thread->lock_base; entry < thread->lock_top; entry++)
    if (!(*entry & LOCK_ENTRY_RECURSIVE)) report(lock_entry_object(*entry), walk);
  walk->root.kind = ROOT_OTHER;
  report(thread->exception, walk);
  report(thread->async_exception, walk);
}

static void report_class(Class *class, void *walk) {
  if (class->lifetime->is_immortal && !class->links->is_dormant) report(class->mirror, walk);
}

static void report_all(Collection *observer, void *context) {
  RootWalk *walk = context;
  walk->observer = observer;
  for (Thread *thread = NULL; (thread = thread_next(thread));) report_thread(walk, thread);
  walk->root = (Root){.kind = ROOT_CLASS};
  loader_visit_classes(report_class, walk);
  walk->root.kind = ROOT_JNI_GLOBAL;
  handle_trace_globals(observer);
  walk->root.kind = ROOT_OTHER;
  virtual_thread_trace_roots(observer);
  references_trace_roots(observer);
  loader_trace_roots(observer);
  host_pin_roots(observer);
}

void heap_graph_visit_roots(RootVisitor *visit, void *context) {
  heap_observe_roots(report_all, report, &(RootWalk){.visit = visit, .context = context});
}

/* ---- References ---- */

typedef struct EdgeWalk {
  Object *object;
  EdgeVisitor *visit;
  void *context;
} EdgeWalk;

static const Field *declared_field_at(const Class *class, uint32_t offset, bool is_static) {
  for (const Field *field = class->fields; field < class->fields + class->field_count; field++)
    if (field->offset == offset && field_is_static(field) == is_static) return field;
  return NULL;
}

const Field *heap_graph_field_at(const Class *class, uint32_t offset) {
  const Field *field = NULL;
  for (; class && !field; class = class->super) field = declared_field_at(class, offset, false);
  return field;
}

static Edge edge_at(Object *object, const Ref *slot, Object *target) {
  const Class *class = object_class(object);
  if (class_is_array(class))
    return (Edge){EDGE_ELEMENT, target, .index = (int32_t)(slot - ELEMENTS(Ref, object))};
  uint32_t offset = (uint32_t)((const char *)slot - (char *)object);
  bool is_static = offset >= class->shape.instance_bytes;
  const Field *field = is_static ? declared_field_at(mirror_class(object), offset, true)
                                 : heap_graph_field_at(class, offset);
  return (Edge){!field      ? EDGE_HIDDEN
                : is_static ? EDGE_STATIC
                            : EDGE_FIELD,
                target, .field = field};
}

static void report_edges(Ref *first, size_t count, void *context) {
  const EdgeWalk *walk = context;
  for (Ref *slot = first; slot < first + count; slot++) {
    Object *target = ref_load(slot);
    if (!target) continue;
    Edge edge = edge_at(walk->object, slot, target);
    walk->visit(&edge, walk->context);
  }
}

void heap_graph_visit_edges(Object *object, EdgeVisitor *visit, void *context) {
  heap_visit_slots(object, report_edges, &(EdgeWalk){object, visit, context});
}
