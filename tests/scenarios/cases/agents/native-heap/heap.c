#include <stdatomic.h>

#include "agent.h"

static atomic_int freed, samples;

static void JNICALL on_free(jvmtiEnv *env, jlong tag) { freed++; }

static void JNICALL on_sample(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                              jclass type, jlong size) {
  jvmtiFrameInfo top;
  jint count;
  TI(GetStackTrace, NULL, 0, 1, &top, &count);
  if (count == 1 && strcmp(method_name(top.method), "churn") == 0 &&
      strcmp(class_signature(type), "[B") == 0 && size >= 1000 &&
      (*jni)->GetArrayLength(jni, object) == 1000)
    samples++;
}

static jint JNICALL count_object(jlong class_tag, jlong size, jlong *tag, jint length,
                                 void *count) {
  ++*(jint *)count;
  return 0;
}

static jint JNICALL follow_fields(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                  jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                  jlong *referrer_tag, jint length, void *sum) {
  return kind == JVMTI_HEAP_REFERENCE_FIELD ? JVMTI_VISIT_OBJECTS : 0;
}

static jint JNICALL add_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                              jlong class_tag, jlong *tag, jvalue value, jvmtiPrimitiveType type,
                              void *sum) {
  if (kind == JVMTI_HEAP_REFERENCE_FIELD && type == JVMTI_PRIMITIVE_TYPE_INT &&
      info->field.index == 1)
    *(jlong *)sum += value.i;
  return 0;
}

JNIEXPORT void JNICALL Java_Heap_tag(JNIEnv *jni, jclass heap, jobject object, jlong tag) {
  TI(SetTag, object, tag);
}

JNIEXPORT jlong JNICALL Java_Heap_tagOf(JNIEnv *jni, jclass heap, jobject object) {
  jlong tag;
  TI(GetTag, object, &tag);
  return tag;
}

JNIEXPORT jobject JNICALL Java_Heap_withTag(JNIEnv *jni, jclass heap, jlong tag) {
  jint count;
  jobject *objects;
  TI(GetObjectsWithTags, 1, &tag, &count, &objects, NULL);
  return count == 1 ? objects[0] : NULL;
}

JNIEXPORT jint JNICALL Java_Heap_instances(JNIEnv *jni, jclass heap, jclass type) {
  jint count = 0;
  jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = count_object};
  TI(IterateThroughHeap, 0, type, &callbacks, &count);
  return count;
}

JNIEXPORT jlong JNICALL Java_Heap_sumReachable(JNIEnv *jni, jclass heap, jobject from,
                                               jclass type) {
  jlong sum = 0;
  jvmtiHeapCallbacks callbacks = {.heap_reference_callback = follow_fields,
                                  .primitive_field_callback = add_field};
  TI(FollowReferences, JVMTI_HEAP_FILTER_UNTAGGED, type, from, &callbacks, &sum);
  return sum;
}

JNIEXPORT jint JNICALL Java_Heap_freed(JNIEnv *jni, jclass heap) { return freed; }

JNIEXPORT void JNICALL Java_Heap_sample(JNIEnv *jni, jclass heap, jint interval_bytes) {
  TI(SetHeapSamplingInterval, interval_bytes);
  TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

JNIEXPORT jint JNICALL Java_Heap_samplesInChurn(JNIEnv *jni, jclass heap) { return samples; }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities = {.can_tag_objects = 1,
                                    .can_generate_object_free_events = 1,
                                    .can_generate_sampled_object_alloc_events = 1};
  TI(AddCapabilities, &capabilities);
  jvmtiEventCallbacks callbacks = {.ObjectFree = on_free, .SampledObjectAlloc = on_sample};
  TI(SetEventCallbacks, &callbacks, sizeof callbacks);
  TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
  return JNI_OK;
}
