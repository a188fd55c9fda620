#include <jni.h>

JNIEXPORT jobject JNICALL Java_Pinning_throughC(JNIEnv *env, jclass cls, jobject task,
                                                jobject token) {
  jobject local = (*env)->NewLocalRef(env, token);
  jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, task), "run", "()V");
  (*env)->CallVoidMethod(env, task, run);
  return local;
}

JNIEXPORT jboolean JNICALL Java_Pinning_isVirtual(JNIEnv *env, jclass cls, jobject thread) {
  return (*env)->IsVirtualThread(env, thread);
}
