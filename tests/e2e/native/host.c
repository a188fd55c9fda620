/* A program that embeds the VM named by its first argument. The others are the VM's options. */
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static JavaVM *vm;
static sigjmp_buf after_fault;

static void on_fault(int number) { siglongjmp(after_fault, number); }

static void call(JNIEnv *env, const char *name) {
  static jclass guest; /* under System.exit, FindClass would ask the boot loader */
  if (!guest) guest = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "Guest"));
  (*env)->CallStaticVoidMethod(env, guest, (*env)->GetStaticMethodID(env, guest, name, "()V"));
  printf("%s threw %d\n", name, (*env)->ExceptionCheck(env));
  (*env)->ExceptionClear(env);
}

static void on_exit_hook(jint status) {
  printf("exit hook %d\n", status);
  JNIEnv *env = NULL;
  if (getenv("CALLS_AT_EXIT") && (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) == JNI_OK)
    call(env, "dereference");
}

static void *visit(void *name) {
  JNIEnv *env = NULL;
  printf("before attaching %d\n", (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8));
  (*vm)->AttachCurrentThread(vm, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_1_8, name, NULL});
  call(env, "greet");
  call(env, "recurse");
  printf("detached %d\n", (*vm)->DetachCurrentThread(vm));
  return NULL;
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  signal(SIGSEGV, on_fault);
  void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
  if (!library) return puts(dlerror()), 2;
  jint (*create)(JavaVM **, void **, void *) = dlsym(library, "JNI_CreateJavaVM");
  jint (*list)(JavaVM **, jsize, jsize *) = dlsym(library, "JNI_GetCreatedJavaVMs");

  JavaVMOption options[argc];
  options[0] = (JavaVMOption){"exit", on_exit_hook};
  for (int i = 2; i < argc; i++) options[i - 1] = (JavaVMOption){argv[i], NULL};
  JavaVMInitArgs arguments = {JNI_VERSION_10, argc - 1, options, JNI_FALSE};
  JNIEnv *env = NULL, *other_env = NULL;
  if (create(&vm, (void **)&env, &arguments) != JNI_OK) return puts("refused"), 3;
  JavaVM *other = NULL;
  jsize count = 0;
  list(&other, 1, &count);
  printf("%d VM, ours %d\n", count, other == vm);

  call(env, "greet");
  call(env, "recurse");
  call(env, "dereference");
  int *volatile nowhere = NULL;
  if (!sigsetjmp(after_fault, 1)) *nowhere = 1;
  puts("the host's own fault reached its handler");
  pthread_t thread;
  pthread_create(&thread, NULL, visit, "visitor");
  pthread_join(thread, NULL);
  call(env, "finish");
  printf("a second VM %d\n", create(&other, (void **)&other_env, &arguments));
  printf("destroyed %d\n", (*vm)->DestroyJavaVM(vm));
  return 0;
}
