/* The heap walks of JVMTI 1.0, which are those of walks.c with other callbacks. */
#include "jdk/jvmti/heap/walks.h"

typedef struct OldCallbacks {
  jvmtiHeapObjectCallback on_object;
  jvmtiHeapRootCallback on_root;
  jvmtiStackReferenceCallback on_local;
  jvmtiObjectReferenceCallback on_reference;
  void *user_data;
} OldCallbacks;

static jint answer_of(jvmtiIterationControl control) {
  if (control == JVMTI_ITERATION_ABORT) return JVMTI_VISIT_ABORT;
  return control == JVMTI_ITERATION_CONTINUE ? JVMTI_VISIT_OBJECTS : 0;
}

/* ---- All objects ---- */

static jint JNICALL pass_object(jlong class_tag, jlong size, jlong *tag, UNUSED jint length,
                                void *context) {
  const OldCallbacks *old = context;
  return answer_of(old->on_object(class_tag, size, tag, old->user_data));
}

static jvmtiError iterate(Thread *thread, jvmtiEnv *env, const Class *class,
                          jvmtiHeapObjectFilter which, OldCallbacks old) {
  RETURN_UNLESS_CAPABLE(env, can_tag_objects);
  RETURN_UNLESS(old.on_object, NULL_POINTER);
  RETURN_UNLESS(which >= JVMTI_HEAP_OBJECT_TAGGED && which <= JVMTI_HEAP_OBJECT_EITHER,
                ILLEGAL_ARGUMENT);
  jint filter = (which & JVMTI_HEAP_OBJECT_TAGGED ? 0 : JVMTI_HEAP_FILTER_TAGGED) |
                (which & JVMTI_HEAP_OBJECT_UNTAGGED ? 0 : JVMTI_HEAP_FILTER_UNTAGGED);
  jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = pass_object};
  walk_objects(thread, &(WalkRequest){environment_of(env), filter, class, true, &callbacks, &old});
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL IterateOverHeap(jvmtiEnv *env, jvmtiHeapObjectFilter which,
                                          jvmtiHeapObjectCallback callback, const void *user_data) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  return iterate(thread, env, NULL, which,
                 (OldCallbacks){callback, .user_data = (void *)user_data});
}

static jvmtiError JNICALL IterateOverInstancesOfClass(jvmtiEnv *env, jclass handle,
                                                      jvmtiHeapObjectFilter which,
                                                      jvmtiHeapObjectCallback callback,
                                                      const void *user_data) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  Class *class = NULL;
  RETURN_IF_ERROR(jvmti_class(handle, &class));
  return iterate(thread, env, class, which,
                 (OldCallbacks){callback, .user_data = (void *)user_data});
}

/* ---- References ---- */

/* The kinds of root are in the same order in both versions, and the two kinds of local agree in
 * their first members. */
static jint pass_root(const OldCallbacks *old, jvmtiHeapReferenceKind kind,
                      const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong size, jlong *tag) {
  jvmtiHeapRootKind root = kind - JVMTI_HEAP_REFERENCE_JNI_GLOBAL + JVMTI_HEAP_ROOT_JNI_GLOBAL;
  if (info ? !old->on_local : !old->on_root) return JVMTI_VISIT_OBJECTS;
  if (!info) return answer_of(old->on_root(root, class_tag, size, tag, old->user_data));
  const jvmtiHeapReferenceInfoJniLocal *local = &info->jni_local;
  jint slot = kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL ? info->stack_local.slot : -1;
  return answer_of(old->on_local(root, class_tag, size, tag, local->thread_tag, local->depth,
                                 local->method, slot, old->user_data));
}

/* The kinds of reference have the same numbers in both, but the first version has no superclass. */
static jint JNICALL pass_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                   jlong class_tag, UNUSED jlong referrer_class_tag, jlong size,
                                   jlong *tag, jlong *referrer_tag, UNUSED jint length,
                                   void *context) {
  const OldCallbacks *old = context;
  if (!referrer_tag) {
    jint answer = pass_root(old, kind, info, class_tag, size, tag);
    return old->on_reference ? answer : answer & ~JVMTI_VISIT_OBJECTS;
  }
  jvmtiObjectReferenceKind old_kind = kind == JVMTI_HEAP_REFERENCE_SUPERCLASS
                                          ? JVMTI_REFERENCE_CLASS
                                          : (jvmtiObjectReferenceKind)kind;
  return answer_of(old->on_reference(old_kind, class_tag, size, tag, *referrer_tag,
                                     info ? info->field.index : -1, old->user_data));
}

static jvmtiError follow(Thread *thread, jvmtiEnv *env, Object *start, OldCallbacks old) {
  RETURN_UNLESS_CAPABLE(env, can_tag_objects);
  jvmtiHeapCallbacks callbacks = {.heap_reference_callback = pass_reference};
  walk_references(thread, &(WalkRequest){environment_of(env), 0, NULL, false, &callbacks, &old},
                  start);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL IterateOverReachableObjects(jvmtiEnv *env, jvmtiHeapRootCallback on_root,
                                                      jvmtiStackReferenceCallback on_local,
                                                      jvmtiObjectReferenceCallback on_reference,
                                                      const void *user_data) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  return follow(thread, env, NULL,
                (OldCallbacks){NULL, on_root, on_local, on_reference, (void *)user_data});
}

static jvmtiError JNICALL IterateOverObjectsReachableFromObject(
    jvmtiEnv *env, jobject start, jvmtiObjectReferenceCallback callback, const void *user_data) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(callback, NULL_POINTER);
  RETURN_UNLESS(from_jni(start), INVALID_OBJECT);
  return follow(thread, env, from_jni(start),
                (OldCallbacks){.on_reference = callback, .user_data = (void *)user_data});
}

JVMTI_PART(part) {
  part->table->IterateOverHeap = IterateOverHeap;
  part->table->IterateOverInstancesOfClass = IterateOverInstancesOfClass;
  part->table->IterateOverReachableObjects = IterateOverReachableObjects;
  part->table->IterateOverObjectsReachableFromObject = IterateOverObjectsReachableFromObject;
}
