/* usage: host LIBJVM N   Grows its C heap by N times 256 MB, and then creates a VM. */
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  for (int i = 0; i < atoi(argv[2]); i++) sbrk(256 << 20); /* never touched */
  jint (*create)(JavaVM **, JNIEnv **, void *) =
      dlsym(dlopen(argv[1], RTLD_NOW), "JNI_CreateJavaVM");
  JavaVMInitArgs args = {JNI_VERSION_1_8, 1, &(JavaVMOption){"-Xmx64m"}};
  JavaVM *vm;
  JNIEnv *env;
  if (create(&vm, &env, &args) != JNI_OK) return 1;
  printf("length %d\n", (*env)->GetStringLength(env, (*env)->NewStringUTF(env, "hello")));
  return (*vm)->DestroyJavaVM(vm);
}
