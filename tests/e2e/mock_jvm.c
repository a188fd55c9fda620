/* A stand-in for libjvm.so that prints what the launcher gave it and ends the process. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>

jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *arguments) {
  const JavaVMInitArgs *init = arguments;
  Dl_info launcher;
  dladdr(dlsym(RTLD_DEFAULT, "JLI_Launch"), &launcher);
  printf("mock VM launched by %s\n", realpath(launcher.dli_fname, NULL));
  for (int i = 0; i < init->nOptions; i++) puts(init->options[i].optionString);
  exit(0);
}

jint JNI_GetDefaultJavaVMInitArgs(void *arguments) { return JNI_OK; }

jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) { return JNI_ERR; }
