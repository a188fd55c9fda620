#include <fenv.h>
#include <jni.h>
#include <pthread.h>

static JavaVM *vm;
static jclass main_class;

/* Rounds upward and, where the processor can, flushes subnormal numbers to zero. */
static void set_odd_mode(void) {
  fesetround(FE_UPWARD);
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24);
#endif
}

static jboolean rounds_upward(void) {
  volatile double one = 1, tiny = 0x1p-60;
  return one + tiny > 1;
}

static void call(JNIEnv *env, const char *name) {
  (*env)->CallStaticVoidMethod(env, main_class,
                               (*env)->GetStaticMethodID(env, main_class, name, "()V"));
}

static void *attach_and_call(void *unused) {
  JNIEnv *env;
  (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
  call(env, "compute");
  (*vm)->DetachCurrentThread(vm);
  return unused;
}

JNIEXPORT jboolean Java_FloatMode_callBack(JNIEnv *env, jclass class) {
  (*env)->GetJavaVM(env, &vm);
  main_class = (*env)->NewGlobalRef(env, class);
  fenv_t usual;
  fegetenv(&usual);
  set_odd_mode();
  call(env, "compute");
  pthread_t thread;
  pthread_create(&thread, NULL, attach_and_call, NULL);
  pthread_join(thread, NULL);
  jboolean is_kept = rounds_upward();
  fesetenv(&usual);
  return is_kept;
}

JNIEXPORT void Java_FloatMode_leaveOddMode(JNIEnv *env, jclass class) { set_odd_mode(); }
