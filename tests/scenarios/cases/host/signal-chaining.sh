# With libjsig preloaded, a SIGSEGV handler that a library installs later gets its own faults and no others.
cat >probe.c <<'END'
#include <jni.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static sigjmp_buf back;
static volatile sig_atomic_t is_probing;

static void on_fault(int number) {
  if (is_probing) siglongjmp(back, 1);
  _exit(42);
}

JNIEXPORT void Java_Main_install(JNIEnv *env, jclass class) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL);
}

JNIEXPORT jboolean Java_Main_isReadable(JNIEnv *env, jclass class, jlong address) {
  is_probing = 1;
  if (sigsetjmp(back, 1)) return is_probing = 0;
  *(volatile char *)address;
  is_probing = 0;
  return 1;
}
END
cat >Main.java <<'END'
public class Main {
  int field;

  static native void install();
  static native boolean isReadable(long address);
  static int read(Main main) { return main.field; }

  public static void main(String[] args) {
    System.load(args[0]);
    install();
    System.out.println("readable: " + isReadable(8));
    int caught = 0;
    for (int i = 1; i <= 1_000_000; i++) {
      try {
        read(i % 100_000 == 0 ? null : new Main());
      } catch (NullPointerException e) {
        caught++;
      }
    }
    System.out.println("caught: " + caught);
  }
}
END
gcc -shared -fPIC -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o libprobe.so probe.c || exit 2
compile Main.java
LD_PRELOAD=$JAVA_HOME/lib/libjsig.so vm Main "$PWD/libprobe.so"
