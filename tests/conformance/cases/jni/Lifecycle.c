#include <jni.h>
#include <pthread.h>

static JavaVM *vm;
static jclass lifecycle;

static jint JNICALL first_version(JNIEnv *env, jclass cls) { return 1; }
static jint JNICALL second_version(JNIEnv *env, jclass cls) { return 1000; }

static jint bind_version(JNIEnv *env, char *signature, void *function) {
  JNINativeMethod method = {"version", signature, function};
  return (*env)->RegisterNatives(env, lifecycle, &method, 1);
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loading, void *reserved) {
  JNIEnv *env;
  vm = loading;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK) {
    return JNI_ERR;
  }
  lifecycle = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "Lifecycle"));
  return bind_version(env, "()I", first_version) == JNI_OK ? JNI_VERSION_10 : JNI_ERR;
}

JNIEXPORT void JNICALL Java_Lifecycle_rebind(JNIEnv *env, jclass cls, jboolean unregister) {
  if (unregister) {
    (*env)->UnregisterNatives(env, cls);
  } else {
    bind_version(env, "()I", second_version);
  }
}

JNIEXPORT jint JNICALL Java_Lifecycle_raise(JNIEnv *env, jclass cls) {
  (*env)->ThrowNew(env, (*env)->FindClass(env, "java/io/IOException"), "from C");
  return 1;
}

JNIEXPORT jthrowable JNICALL Java_Lifecycle_provoke(JNIEnv *env, jclass cls, jint kind) {
  jint buffer[2];
  switch (kind) {
  case 0:
    (*env)->CallStaticVoidMethod(env, cls, (*env)->GetStaticMethodID(env, cls, "thrower", "()V"));
    break;
  case 1: (*env)->FindClass(env, "no/such/Type"); break;
  case 2: (*env)->GetFieldID(env, cls, "missing", "I"); break;
  case 3: (*env)->GetIntArrayRegion(env, (*env)->NewIntArray(env, 2), 1, 2, buffer); break;
  case 4: (*env)->AllocObject(env, (*env)->FindClass(env, "java/lang/Number")); break;
  default: bind_version(env, "()J", first_version); break;
  }
  jthrowable pending = (*env)->ExceptionOccurred(env);
  (*env)->ExceptionClear(env);
  return pending;
}

static void *visit(void *ok) {
  JNIEnv *env;
  JavaVMAttachArgs arguments = {JNI_VERSION_10, "from-c", NULL};
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_EDETACHED ||
      (*vm)->AttachCurrentThread(vm, (void **)&env, &arguments) != JNI_OK) {
    return NULL;
  }
  (*env)->CallStaticVoidMethod(env, lifecycle,
                               (*env)->GetStaticMethodID(env, lifecycle, "visit", "()V"));
  *(jboolean *)ok = (*vm)->DetachCurrentThread(vm) == JNI_OK;
  return NULL;
}

JNIEXPORT jboolean JNICALL Java_Lifecycle_runOnNativeThread(JNIEnv *env, jclass cls) {
  pthread_t thread;
  jboolean ok = JNI_FALSE;
  if (pthread_create(&thread, NULL, visit, &ok) == 0) {
    pthread_join(thread, NULL);
  }
  return ok;
}
