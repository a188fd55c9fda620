# A security manager's refusal holds for classes and method references that an earlier run used.
# @jdk 17
write_filler
echo 'package vault; public class Door { public static String open() { return "opened"; } }' >Door.java
cat >Main.java <<'END'
import java.util.concurrent.Callable;

public class Main {
  static class Guard extends SecurityManager {
    @Override public void checkPermission(java.security.Permission permission) {}

    @Override public void checkPackageAccess(String name) {
      if (name.equals("vault")) throw new SecurityException(name);
    }
  }

  static void attempt(String what, Callable<Object> action) {
    try {
      System.out.println(what + ": " + action.call());
    } catch (Throwable e) {
      System.out.println(what + ": refused");
    }
  }

  public static void main(String[] args) {
    Filler.load();
    if (args.length > 0) System.setSecurityManager(new Guard());
    attempt("call", () -> vault.Door.open());
    attempt("by name", () -> Class.forName("vault.Door"));
    attempt("method reference", () -> ((Callable<String>) vault.Door::open).call());
  }
}
END
compile -d classes ./*.java

thrice -cp classes Main
thrice -cp classes Main guarded
