/* Breaks one rule of JNI, chosen by name. */
#include <jni.h>
#include <pthread.h>
#include <string.h>

#define CALL(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static void *use_env(void *argument) {
  JNIEnv *env = argument;
  return CALL(FindClass, "Misuse");
}

static jobject deleted(JNIEnv *env, jobject object) {
  jobject handle = CALL(NewLocalRef, object);
  CALL(DeleteLocalRef, handle);
  return handle;
}

static jobject kept;

JNIEXPORT void Java_Misuse_keep(JNIEnv *env, jclass class, jobject object) {
  kept = CALL(NewLocalRef, object);
  /* Returning at once is a proper way to deal with an exception. */
  CALL(CallStaticVoidMethod, class, CALL(GetStaticMethodID, class, "take", "(Ljava/lang/Object;)V"),
       object);
}

JNIEXPORT jboolean Java_Misuse_hasEveryFunction(JNIEnv *env, jclass class) {
  void *const *first = (void *const *)&(*env)->GetVersion, *const *end = (void *const *)(*env + 1);
  while (first < end && *first) first++;
  return first == end;
}

JNIEXPORT void Java_Misuse_commit(JNIEnv *env, jclass class, jstring name, jobject self,
                                  jintArray numbers) {
  char fault[64];
  CALL(GetStringUTFRegion, name, 0, CALL(GetStringLength, name), fault);
  jfieldID field = CALL(GetFieldID, class, "field", "I");
  jmethodID take = CALL(GetStaticMethodID, class, "take", "(Ljava/lang/Object;)V");
  jmethodID run = CALL(GetMethodID, class, "run", "()V");
  jint *elements = CALL(GetIntArrayElements, numbers, NULL);
  pthread_t other;
#define WHEN(text) if (strcmp(fault, text) == 0)
  WHEN("deleted") CALL(GetObjectClass, deleted(env, self));
  WHEN("deleted-argument") CALL(CallStaticVoidMethod, class, take, deleted(env, self));
  WHEN("stale") CALL(GetObjectClass, kept);
  WHEN("wild") CALL(GetObjectClass, (jobject)&other);
  WHEN("null") CALL(GetIntField, NULL, field);
  WHEN("local-as-global") CALL(DeleteGlobalRef, self);
  WHEN("no-class") CALL(GetMethodID, self, "run", "()V");
  WHEN("no-string") CALL(GetStringLength, self);
  WHEN("no-array") CALL(GetArrayLength, self);
  WHEN("no-throwable") CALL(Throw, self);
  WHEN("element-type") CALL(GetLongArrayElements, numbers, NULL);
  WHEN("field-type") CALL(GetLongField, self, field);
  WHEN("field-holder") CALL(GetIntField, name, field);
  WHEN("field-kind") CALL(GetStaticIntField, class, field);
  WHEN("method-holder") CALL(CallVoidMethod, name, run);
  WHEN("method-kind") CALL(CallStaticVoidMethod, class, run);
  WHEN("overrun") elements[CALL(GetArrayLength, numbers)] = 1;
  WHEN("released-twice") CALL(ReleaseIntArrayElements, numbers, elements, 0);
  WHEN("other-thread") pthread_create(&other, NULL, use_env, env), pthread_join(other, NULL);
  WHEN("pending") CALL(FindClass, "Absent"), CALL(GetVersion), CALL(ExceptionClear);
  WHEN("unchecked") CALL(CallVoidMethod, self, run), CALL(GetVersion);
  WHEN("critical") {
    void *critical = CALL(GetPrimitiveArrayCritical, numbers, NULL);
    CALL(GetVersion);
    CALL(ReleasePrimitiveArrayCritical, numbers, critical, 0);
  }
  elements[0] = 7;
  CALL(ReleaseIntArrayElements, numbers, elements, 0);
}
