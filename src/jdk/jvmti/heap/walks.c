/* IterateThroughHeap and FollowReferences, on the VM's one graph of the heap (jdk/heap_graph.h). */
#include "jdk/jvmti/heap/walks.h"

#include "jdk/heap_graph.h"
#include "jdk/jvalue.h"
#include "jdk/jvmti/heap/tags.h"
#include "jdk/jvmti/members.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/origins.h"
#include "runtime/debugging.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"

typedef struct Walk {
  WalkRequest request;
  ObjectMap *tags;
  AddressTable classes; /* by mirror */
  bool is_aborted;
  /* For following references. */
  Object *start;
  Object *referrer;
  AddressTable seen;
  Scratch waiting;    /* the objects that have been seen, but whose references have not */
  Scratch held_by_vm; /* to be reported as other roots, unless they are found in a better way */
} Walk;

/* An object as callbacks are told of it. They may change its tag. */
typedef struct Subject {
  Object *object;
  jlong tag, class_tag, size;
  jint length; /* -1 unless it is an array */
} Subject;

static Subject subject_of(const Walk *walk, Object *object) {
  const Class *class = object_class(object);
  return (Subject){object, object_map_get(walk->tags, object),
                   object_map_get(walk->tags, class->mirror), (jlong)object_size_bytes(object),
                   class_is_array(class) ? array_length(object) : -1};
}

static bool is_reported(const Walk *walk, const Subject *subject) {
  const Class *wanted = walk->request.class, *class = object_class(subject->object);
  if (wanted && class != wanted &&
      !(walk->request.includes_subclasses && class_is_subtype(class, wanted)))
    return false;
  return !(
      walk->request.filter &
      ((subject->tag ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
       (subject->class_tag ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED)));
}

/* Takes in what a callback has answered. */
static jint after_callback(Walk *walk, const Subject *subject, jint answer) {
  object_map_put(walk->tags, subject->object, subject->tag);
  walk->is_aborted |= (answer & JVMTI_VISIT_ABORT) != 0;
  return answer;
}

static void note_class(Class *class, void *walk) {
  if (class->file)
    *address_table_place(&((Walk *)walk)->classes, (uintptr_t) class->mirror) = (uintptr_t) class;
}

static void begin_walk(Walk *walk) {
  walk->tags = tags_of(walk->request.environment);
  loader_visit_classes(note_class, walk);
}

/* NULL unless the object is the mirror of a class that has a class file. A dead mirror may have
 * outlived its class, so it is not asked. */
static const Class *mirrored_class(const Walk *walk, const Object *object) {
  if (object_shape(object)->kind != SHAPE_EXTENDED) return NULL;
  return (const Class *)address_table_get(&walk->classes, (uintptr_t)object);
}

/* ---- Fields' indices ----
 *
 * JVMTI numbers the fields of a class from those of all its interfaces, through those of Object and
 * its other superclasses, to its own. */

static jint field_index(const Class *class, const Field *field) {
  jint index = (jint)(field - field->holder->fields);
  const MetaRef *supertypes = meta_address(class->supertype_set);
  for (uint32_t i = 0; i <= class->supertype_mask; i++) {
    const Class *super = meta_address(supertypes[i]);
    if (super && super != class && class_is_interface(super)) index += super->field_count;
  }
  for (const Class *super = field->holder->super; super; super = super->super)
    index += super->field_count;
  return index;
}

/* ---- Primitive values ---- */

static jvmtiPrimitiveType primitive_type(Type type) {
  return (jvmtiPrimitiveType)type_letter(type);
}

static void report_fields_of(Walk *walk, Subject *subject, const Class *class, const Class *holder,
                             bool are_static) {
  for (const Field *field = holder->fields;
       field < holder->fields + holder->field_count && !walk->is_aborted; field++) {
    if (field->type == TYPE_REFERENCE || field_is_static(field) != are_static) continue;
    jvmtiHeapReferenceInfo info = {.field.index = field_index(class, field)};
    Value value = value_load((char *)subject->object + field->offset, field->type);
    after_callback(walk, subject,
                   walk->request.callbacks->primitive_field_callback(
                       are_static ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
                       &info, subject->class_tag, &subject->tag,
                       value_to_jni(NULL, field->type, value), primitive_type(field->type),
                       walk->request.user_data));
  }
}

/* A mirror stands for its class, and so has the static fields in place of its own. */
static void report_fields(Walk *walk, Subject *subject) {
  const Class *class = object_class(subject->object),
              *mirrored = mirrored_class(walk, subject->object);
  if (mirrored) report_fields_of(walk, subject, mirrored, mirrored, true);
  if (class->shape.kind == SHAPE_EXTENDED) return;
  for (const Class *holder = class; holder; holder = holder->super)
    report_fields_of(walk, subject, class, holder, false);
}

static void report_string(Walk *walk, Subject *subject) {
  if (!known_get(subject->object, KNOWN_String_value)) return; /* it has yet to be constructed */
  int32_t length = string_length(subject->object);
  jchar *chars = JVMTI_NEW(jchar, length);
  string_get_chars(subject->object, 0, length, chars);
  after_callback(walk, subject,
                 walk->request.callbacks->string_primitive_value_callback(
                     subject->class_tag, subject->size, &subject->tag, chars, length,
                     walk->request.user_data));
  free(chars);
}

static void report_primitives(Walk *walk, Subject *subject) {
  const jvmtiHeapCallbacks *callbacks = walk->request.callbacks;
  const Class *class = object_class(subject->object);
  if (callbacks->primitive_field_callback) report_fields(walk, subject);
  if (walk->is_aborted) return;
  if (callbacks->string_primitive_value_callback && class == known_class_now(KNOWN_String))
    report_string(walk, subject);
  if (callbacks->array_primitive_value_callback && class->shape.kind == SHAPE_PRIMITIVE_ARRAY) {
    after_callback(walk, subject,
                   callbacks->array_primitive_value_callback(
                       subject->class_tag, subject->size, &subject->tag, subject->length,
                       primitive_type(class->component->type), ELEMENTS(char, subject->object),
                       walk->request.user_data));
  }
}

/* ---- All objects ---- */

/* A snapshot holds the mirrors of classes that this run has not defined. */
static bool is_dormant_mirror(const Walk *walk, const Object *object) {
  const Class *class = mirrored_class(walk, object);
  return class && class->links->is_dormant;
}

static void visit_object(Object *object, void *context) {
  Walk *walk = context;
  if (walk->is_aborted || is_dormant_mirror(walk, object)) return;
  Subject subject = subject_of(walk, object);
  if (!is_reported(walk, &subject)) return;
  jvmtiHeapIterationCallback callback = walk->request.callbacks->heap_iteration_callback;
  if (callback) {
    after_callback(walk, &subject,
                   callback(subject.class_tag, subject.size, &subject.tag, subject.length,
                            walk->request.user_data));
  }
  report_primitives(walk, &subject);
}

static void visit_objects(void *context) {
  Walk *walk = context;
  begin_walk(walk);
  heap_walk(visit_object, walk);
  address_table_free(&walk->classes);
}

void walk_objects(Thread *thread, const WalkRequest *request) {
  thread_stop_world(thread, visit_objects, &(Walk){.request = *request});
}

/* ---- References ---- */

static void enqueue(Walk *walk, Object *object) {
  if ((*address_table_place(&walk->seen, (uintptr_t)object))++) return;
  *(Object **)scratch_push(&walk->waiting, sizeof(Object *)) = object;
}

/* `referrer` is NULL for a root. An object that is not reported is followed all the same. */
static void report_reference(Walk *walk, Object *referrer, jvmtiHeapReferenceKind kind,
                             const jvmtiHeapReferenceInfo *info, Object *object) {
  if (!object || walk->is_aborted || is_dormant_mirror(walk, object)) return;
  jvmtiHeapReferenceCallback callback = walk->request.callbacks->heap_reference_callback;
  Subject subject = subject_of(walk, object);
  jint answer = JVMTI_VISIT_OBJECTS;
  if (callback && is_reported(walk, &subject)) {
    Subject from = referrer ? subject_of(walk, referrer) : (Subject){0};
    jlong *referrer_tag = !referrer ? NULL : referrer == object ? &subject.tag : &from.tag;
    answer = callback(kind, info, subject.class_tag, from.class_tag, subject.size, &subject.tag,
                      referrer_tag, subject.length, walk->request.user_data);
    if (referrer) object_map_put(walk->tags, referrer, from.tag);
    after_callback(walk, &subject, answer);
  }
  if (answer & JVMTI_VISIT_OBJECTS) enqueue(walk, object);
}

static jvmtiHeapReferenceInfo describe_local(const Walk *walk, const Root *root) {
  const Object *java_thread = root->thread->java_thread;
  jlong tag = java_thread ? object_map_get(walk->tags, java_thread) : 0;
  jlong id = java_thread ? java_thread_id(java_thread) : 0;
  if (root->kind == ROOT_JNI_LOCAL) {
    JavaFrame frame;
    jmethodID method = frames_first(root->thread, &frame) ? jvmti_method_id(frame.method) : NULL;
    return (jvmtiHeapReferenceInfo){.jni_local = {tag, id, 0, method}};
  }
  return (jvmtiHeapReferenceInfo){
      .stack_local = {tag, id, (jint)root->depth, jvmti_method_id(root->frame->method),
                      root->frame->bci, debug_slot_of(root->frame, root->object)}};
}

static void note_held_by_vm(Walk *walk, Object *object) {
  if (!address_table_get(&walk->seen, (uintptr_t)object))
    *(Object **)scratch_push(&walk->held_by_vm, sizeof(Object *)) = object;
}

static void visit_root(const Root *root, void *context) {
  static const jvmtiHeapReferenceKind kinds[] = {
      [ROOT_THREAD] = JVMTI_HEAP_REFERENCE_THREAD,
      [ROOT_FRAME] = JVMTI_HEAP_REFERENCE_STACK_LOCAL,
      [ROOT_JNI_LOCAL] = JVMTI_HEAP_REFERENCE_JNI_LOCAL,
      [ROOT_JNI_GLOBAL] = JVMTI_HEAP_REFERENCE_JNI_GLOBAL,
      [ROOT_MONITOR] = JVMTI_HEAP_REFERENCE_MONITOR,
      [ROOT_CLASS] = JVMTI_HEAP_REFERENCE_SYSTEM_CLASS,
  };
  if (root->kind == ROOT_OTHER) {
    note_held_by_vm(context, root->object);
    return;
  }
  bool is_local = root->kind == ROOT_FRAME || root->kind == ROOT_JNI_LOCAL;
  jvmtiHeapReferenceInfo info =
      is_local ? describe_local(context, root) : (jvmtiHeapReferenceInfo){0};
  report_reference(context, NULL, kinds[root->kind], is_local ? &info : NULL, root->object);
}

/* JVMTI has no kind for what only the VM holds through an object, or for the fields of a Class.
 * Those count as roots, so that a walk of the whole heap still finds all that is alive. */
static void visit_edge(const Edge *edge, void *context) {
  Walk *walk = context;
  Object *referrer = walk->referrer;
  bool is_mirror = object_shape(referrer)->kind == SHAPE_EXTENDED;
  if (edge->kind == EDGE_ELEMENT) {
    report_reference(walk, referrer, JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT,
                     &(jvmtiHeapReferenceInfo){.array.index = edge->index}, edge->target);
  } else if (edge->kind == EDGE_STATIC || (edge->kind == EDGE_FIELD && !is_mirror)) {
    const Class *class = is_mirror ? mirror_class(referrer) : object_class(referrer);
    report_reference(
        walk, referrer, is_mirror ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
        &(jvmtiHeapReferenceInfo){.field.index = field_index(class, edge->field)}, edge->target);
  } else if (!walk->start) {
    note_held_by_vm(walk, edge->target);
  }
}

static void report_class_links(Walk *walk, Object *mirror, const Class *class) {
  if (class->super && class->super->super)
    report_reference(walk, mirror, JVMTI_HEAP_REFERENCE_SUPERCLASS, NULL, class->super->mirror);
  for (uint32_t i = 0; i < class->interface_count; i++)
    report_reference(walk, mirror, JVMTI_HEAP_REFERENCE_INTERFACE, NULL,
                     class->interfaces[i]->mirror);
  report_reference(walk, mirror, JVMTI_HEAP_REFERENCE_CLASS_LOADER, NULL,
                   known_get(mirror, KNOWN_Class_classLoader));
  report_reference(walk, mirror, JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, NULL,
                   class_domain_now(class));
  if (jdk_is(UNTIL_21))
    report_reference(walk, mirror, JVMTI_HEAP_REFERENCE_SIGNERS, NULL,
                     known_get(mirror, KNOWN_Class_signers));
}

static void expand(Walk *walk, Object *object) {
  const Class *mirrored = mirrored_class(walk, object);
  if (mirrored) report_class_links(walk, object, mirrored);
  if (object_shape(object)->kind != SHAPE_EXTENDED)
    report_reference(walk, object, JVMTI_HEAP_REFERENCE_CLASS, NULL, object_class(object)->mirror);
  walk->referrer = object;
  heap_graph_visit_edges(object, visit_edge, walk);
  Subject subject = subject_of(walk, object);
  if (is_reported(walk, &subject)) report_primitives(walk, &subject);
}

static Object *take_last(Scratch *objects) { return ((Object **)objects->items)[--objects->count]; }

static void follow(void *context) {
  Walk *walk = context;
  begin_walk(walk);
  if (walk->start) {
    enqueue(walk, walk->start);
  } else {
    heap_graph_visit_roots(visit_root, walk);
  }
  while (!walk->is_aborted && walk->waiting.count + walk->held_by_vm.count > 0) {
    if (walk->waiting.count > 0) {
      expand(walk, take_last(&walk->waiting));
      continue;
    }
    Object *object = take_last(&walk->held_by_vm);
    if (!address_table_get(&walk->seen, (uintptr_t)object))
      report_reference(walk, NULL, JVMTI_HEAP_REFERENCE_OTHER, NULL, object);
  }
  free(walk->waiting.items);
  free(walk->held_by_vm.items);
  address_table_free(&walk->classes);
  address_table_free(&walk->seen);
}

void walk_references(Thread *thread, const WalkRequest *request, Object *start) {
  thread_stop_world(thread, follow, &(Walk){.request = *request, .start = start});
}

/* ---- Functions ---- */

static jvmtiError make_request(jvmtiEnv *env, jint filter, jclass class_handle,
                               const jvmtiHeapCallbacks *callbacks, const void *user_data,
                               WalkRequest *request) {
  RETURN_UNLESS_CAPABLE(env, can_tag_objects);
  RETURN_UNLESS(callbacks, NULL_POINTER);
  Class *class = NULL;
  if (class_handle) RETURN_IF_ERROR(jvmti_class(class_handle, &class));
  *request = (WalkRequest){environment_of(env), filter, class, false, callbacks, (void *)user_data};
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL IterateThroughHeap(jvmtiEnv *env, jint filter, jclass class,
                                             const jvmtiHeapCallbacks *callbacks,
                                             const void *user_data) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  WalkRequest request;
  RETURN_IF_ERROR(make_request(env, filter, class, callbacks, user_data, &request));
  walk_objects(thread, &request);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL FollowReferences(jvmtiEnv *env, jint filter, jclass class, jobject start,
                                           const jvmtiHeapCallbacks *callbacks,
                                           const void *user_data) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  WalkRequest request;
  RETURN_IF_ERROR(make_request(env, filter, class, callbacks, user_data, &request));
  RETURN_UNLESS(!start || from_jni(start), INVALID_OBJECT);
  walk_references(thread, &request, from_jni(start));
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->IterateThroughHeap = IterateThroughHeap;
  part->table->FollowReferences = FollowReferences;
}
