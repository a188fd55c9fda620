/* The native methods of LaterFunctions.java. */
#include <jni.h>

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) { return JNI_VERSION_24; }

JNIEXPORT jint JNICALL Java_LaterFunctions_version(JNIEnv *env, jclass class) {
  return (*env)->GetVersion(env);
}

JNIEXPORT jboolean JNICALL Java_LaterFunctions_isVirtual(JNIEnv *env, jclass class,
                                                         jobject thread) {
  return (*env)->IsVirtualThread(env, thread);
}

JNIEXPORT jlong JNICALL Java_LaterFunctions_utfLength(JNIEnv *env, jclass class, jstring text) {
  return (*env)->GetStringUTFLengthAsLong(env, text);
}
