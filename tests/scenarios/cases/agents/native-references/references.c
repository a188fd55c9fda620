#include <unistd.h>

#include "agent.h"

static jrawMonitorID news;
static int starts, finishes, reflected_arrays;

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data) {
  if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && *tag == 1)
    SAY("1 is in a frame at depth %d, slot %d", info->stack_local.depth, info->stack_local.slot);
  if (kind == JVMTI_HEAP_REFERENCE_OTHER && *tag <= 5) SAY("%ld is held by the VM", *tag);
  if (referrer_tag && *referrer_tag && kind != JVMTI_HEAP_REFERENCE_CONSTANT_POOL)
    SAY("new: %ld to %ld, kind %d, index %d, length %d", *referrer_tag, *tag, kind,
        info ? info->field.index : -1, length);
  return JVMTI_VISIT_OBJECTS;
}

static jint JNICALL on_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                             jlong class_tag, jlong *tag, jvalue value, jvmtiPrimitiveType type,
                             void *data) {
  if (*tag != 3) /* a string's fields depend on the JDK */
    SAY("field %d of %ld, kind %d: %c %d", info->field.index, *tag, kind, type, value.s);
  return 0;
}

static jint JNICALL on_array(jlong class_tag, jlong size, jlong *tag, jint length,
                             jvmtiPrimitiveType type, const void *elements, void *data) {
  SAY("array %ld: %d of %c, ending in %d", *tag, length, type,
      ((const jint *)elements)[length - 1]);
  return 0;
}

static jint JNICALL on_string(jlong class_tag, jlong size, jlong *tag, const jchar *chars,
                              jint length, void *data) {
  SAY("string %ld: %d characters, ending in %c", *tag, length, chars[length - 1]);
  return 0;
}

static jvmtiIterationControl JNICALL on_old_reference(jvmtiObjectReferenceKind kind,
                                                      jlong class_tag, jlong size, jlong *tag,
                                                      jlong referrer_tag, jint index, void *data) {
  if (*tag && referrer_tag && kind != JVMTI_REFERENCE_CONSTANT_POOL)
    SAY("old: %ld to %ld, kind %d, index %d", referrer_tag, *tag, kind, index);
  return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl JNICALL on_old_object(jlong class_tag, jlong size, jlong *tag,
                                                   void *data) {
  SAY("instance %ld of class %ld", *tag, class_tag);
  *tag += 100;
  return JVMTI_ITERATION_CONTINUE;
}

JNIEXPORT void JNICALL Java_References_tag(JNIEnv *jni, jclass type, jobject object, jlong tag) {
  TI(SetTag, object, tag);
}

JNIEXPORT void JNICALL Java_References_walk(JNIEnv *jni, jclass type, jclass base) {
  jvmtiHeapCallbacks references = {.heap_reference_callback = on_reference};
  jvmtiHeapCallbacks values = {.primitive_field_callback = on_field,
                               .array_primitive_value_callback = on_array,
                               .string_primitive_value_callback = on_string};
  TI(FollowReferences, JVMTI_HEAP_FILTER_UNTAGGED, NULL, NULL, &references, NULL);
  TI(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, NULL, &values, NULL);
  TI(IterateOverReachableObjects, NULL, NULL, on_old_reference, NULL);
  TI(IterateOverInstancesOfClass, base, JVMTI_HEAP_OBJECT_EITHER, on_old_object, NULL);
  jint count;
  TI(GetObjectsWithTags, 3, (jlong[]){1, 101, 105}, &count, NULL, NULL);
  SAY("retagged %d", count);
}

static void JNICALL on_start(jvmtiEnv *env) { starts++; }

/* A callback may not use JNI in a collection, so agents pass the news to a thread that waits. */
static void JNICALL on_finish(jvmtiEnv *env) {
  TI(RawMonitorEnter, news);
  finishes++;
  TI(RawMonitorNotify, news);
  TI(RawMonitorExit, news);
}

JNIEXPORT void JNICALL Java_References_awaitCollections(JNIEnv *jni, jclass type, jint count) {
  TI(RawMonitorEnter, news);
  while (finishes < count) {
    usleep(1000); /* lets a collection begin while the monitor is held */
    TI(RawMonitorWait, news, 1);
  }
  TI(RawMonitorExit, news);
}

static void JNICALL on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                                  jclass type, jlong size) {
  reflected_arrays += strcmp(class_signature(type), "[[LReferences$Derived;") == 0;
}

static void JNICALL on_exhaustion(jvmtiEnv *env, JNIEnv *jni, jint flags, const void *reserved,
                                  const char *description) {
  SAY("exhausted %d: %s", flags, description);
}

JNIEXPORT void JNICALL Java_References_showEvents(JNIEnv *jni, jclass type) {
  SAY("each collection that started has finished: %s", truth(starts > 0 && starts == finishes));
  SAY("arrays made by reflection: %d", reflected_arrays);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities = {.can_tag_objects = 1,
                                    .can_generate_garbage_collection_events = 1,
                                    .can_generate_vm_object_alloc_events = 1,
                                    .can_generate_resource_exhaustion_heap_events = 1};
  TI(AddCapabilities, &capabilities);
  TI(CreateRawMonitor, "news", &news);
  jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = on_start,
                                   .GarbageCollectionFinish = on_finish,
                                   .VMObjectAlloc = on_allocation,
                                   .ResourceExhausted = on_exhaustion};
  TI(SetEventCallbacks, &callbacks, sizeof callbacks);
  jvmtiEvent events[] = {JVMTI_EVENT_GARBAGE_COLLECTION_START,
                         JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, JVMTI_EVENT_VM_OBJECT_ALLOC,
                         JVMTI_EVENT_RESOURCE_EXHAUSTED};
  for (int i = 0; i < 4; i++) TI(SetEventNotificationMode, JVMTI_ENABLE, events[i], NULL);
  return JNI_OK;
}
