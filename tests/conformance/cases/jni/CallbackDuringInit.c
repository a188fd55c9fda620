#include <jni.h>
#include <pthread.h>

static JavaVM *vm;
static jclass class;
static jmethodID callback;

static void *call_back(void *unused) {
  JNIEnv *env;
  (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
  (*env)->CallStaticVoidMethod(env, class, callback);
  (*vm)->DetachCurrentThread(vm);
  return unused;
}

JNIEXPORT void Java_CallbackDuringInit_callBackFromThread(JNIEnv *env, jclass own) {
  (*env)->GetJavaVM(env, &vm);
  class = (*env)->NewGlobalRef(env, own);
  callback = (*env)->GetStaticMethodID(env, own, "callback", "()V");
  pthread_t thread;
  pthread_create(&thread, NULL, call_back, NULL);
  pthread_join(thread, NULL);
}
