# Other ways for native code to have a SIGSEGV handler: one that asks the VM first, and one that runs once.
cat >handlers.c <<'END'
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <unistd.h>

static int (*ask_vm)(int, siginfo_t *, void *, int);

static void ask_first(int number, siginfo_t *info, void *context) {
  if (!ask_vm(number, info, context, 0)) _exit(42);
}

static void note_once(int number) { write(1, "handled once\n", 13); }

JNIEXPORT void Java_Main_install(JNIEnv *env, jclass class, jboolean asks) {
  ask_vm = dlsym(RTLD_DEFAULT, "JVM_handle_linux_signal");
  struct sigaction asking = {.sa_sigaction = ask_first, .sa_flags = SA_SIGINFO | SA_RESTART};
  struct sigaction once = {.sa_handler = note_once, .sa_flags = SA_RESETHAND};
  sigaction(SIGSEGV, asks ? &asking : &once, NULL);
}

JNIEXPORT void Java_Main_fault(JNIEnv *env, jclass class, jlong address) { *(volatile char *)address; }
END
cat >Main.java <<'END'
public class Main {
  int field;

  static native void install(boolean asks);
  static native void fault(long address);
  static int read(Main main) { return main.field; }

  public static void main(String[] args) {
    System.load(args[0]);
    install(args[1].equals("asks"));
    try {
      read(null);
    } catch (NullPointerException e) {
      System.out.println("caught");
    }
    fault(8);
  }
}
END
gcc -D_GNU_SOURCE -shared -fPIC -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o libhandlers.so handlers.c || exit 2
compile Main.java

ulimit -c 0
vm Main "$PWD/libhandlers.so" asks
echo "status $?"
LD_PRELOAD=$JAVA_HOME/lib/libjsig.so vm Main "$PWD/libhandlers.so" once >output
echo "status $?"
grep -E '^(caught|handled)|VM warning' output
