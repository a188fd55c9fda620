# JNI_CreateJavaVM works in a host that was built with AddressSanitizer, as tests of JNI code are.
cat >host.c <<'END'
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>

int main(int argc, char **argv) {
  jint (*create)(JavaVM **, JNIEnv **, void *) = dlsym(dlopen(argv[1], RTLD_NOW), "JNI_CreateJavaVM");
  JavaVMInitArgs args = {JNI_VERSION_1_8, 1, &(JavaVMOption){"-Xmx64m"}};
  JavaVM *vm;
  JNIEnv *env;
  if (create(&vm, &env, &args) != JNI_OK) return 1;
  printf("length %d\n", (*env)->GetStringLength(env, (*env)->NewStringUTF(env, "hello")));
  return (*vm)->DestroyJavaVM(vm);
}
END
gcc -fsanitize=address -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o host host.c -ldl || exit 2
library=$(home_under_test)/lib/server/libjvm.so

ulimit -c 0
for _ in 1 2 3; do
  ASAN_OPTIONS=handle_segv=0:detect_leaks=0 embedding ./host "$library" || exit
  settle
done
