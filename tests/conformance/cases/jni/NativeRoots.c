#include <jni.h>
#include <stdlib.h>

static jobject global;
static jweak weak;

static void collect(JNIEnv *env, jclass cls) {
  (*env)->CallStaticVoidMethod(env, cls, (*env)->GetStaticMethodID(env, cls, "collect", "()V"));
  (*env)->ExceptionDescribe(env);
}

JNIEXPORT jint JNICALL Java_NativeRoots_manyLocals(JNIEnv *env, jclass cls, jint count) {
  jintArray *arrays = calloc(count, sizeof *arrays);
  jint intact = 0;
  if (arrays == NULL || (*env)->PushLocalFrame(env, count) != JNI_OK) {
    abort();
  }
  for (jint i = 0; i < count; i++) {
    arrays[i] = (*env)->NewIntArray(env, 1);
    (*env)->SetIntArrayRegion(env, arrays[i], 0, 1, &i);
  }
  collect(env, cls);
  for (jint i = 0; i < count; i++) {
    jint value;
    (*env)->GetIntArrayRegion(env, arrays[i], 0, 1, &value);
    intact += value == i;
  }
  jobject survivor = (*env)->PopLocalFrame(env, arrays[7]);
  free(arrays);
  collect(env, cls);
  return intact * (*env)->GetArrayLength(env, survivor);
}

JNIEXPORT void JNICALL Java_NativeRoots_hold(JNIEnv *env, jclass cls, jobject object) {
  global = (*env)->NewGlobalRef(env, object);
  weak = (*env)->NewWeakGlobalRef(env, object);
}

JNIEXPORT void JNICALL Java_NativeRoots_releaseGlobal(JNIEnv *env, jclass cls) {
  (*env)->DeleteGlobalRef(env, global);
}

JNIEXPORT jobject JNICALL Java_NativeRoots_viaWeak(JNIEnv *env, jclass cls) {
  return (*env)->NewLocalRef(env, weak);
}

JNIEXPORT jboolean JNICALL Java_NativeRoots_weakIsCleared(JNIEnv *env, jclass cls) {
  return (*env)->IsSameObject(env, weak, NULL);
}

JNIEXPORT void JNICALL Java_NativeRoots_incrementCritical(JNIEnv *env, jclass cls,
                                                          jintArray values) {
  jsize length = (*env)->GetArrayLength(env, values);
  jint *elements = (*env)->GetPrimitiveArrayCritical(env, values, NULL);
  for (jsize i = 0; i < length; i++) {
    elements[i] += i + 1;
  }
  (*env)->ReleasePrimitiveArrayCritical(env, values, elements, 0);
}

JNIEXPORT void JNICALL Java_NativeRoots_setAcrossCollection(JNIEnv *env, jclass cls,
                                                            jintArray values) {
  jint *elements = (*env)->GetIntArrayElements(env, values, NULL);
  elements[0] = 1;
  (*env)->ReleaseIntArrayElements(env, values, elements, JNI_COMMIT);
  collect(env, cls);
  elements[2] = 3;
  (*env)->ReleaseIntArrayElements(env, values, elements, 0);
}
