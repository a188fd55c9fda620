// A protection domain keeps the restricted classes that it used before the manager was installed, and
// may always use its own.
// @javac-args --add-exports=java.base/sun.nio.ch=ALL-UNNAMED
// @vm-args -Djava.security.manager=allow --add-exports=java.base/sun.nio.ch=ALL-UNNAMED
// @jdk 17 21
import static support.Check.*;

import java.nio.charset.Charset;

@SuppressWarnings("removal")
public class LateSecurityManager {
    static final class Later {
        static Object used() {
            return sun.misc.Signal.class;
        }

        static Object unused() {
            return sun.misc.Unsafe.class;
        }

        static Object extended() {
            return sun.nio.ch.Interruptible.class;
        }

        static Object verified() {
            return sun.misc.SignalHandler.class;
        }
    }

    /** The verifier loads the interface, to see that anything may be passed for it. */
    static sun.misc.SignalHandler neverCalled(Handler handler) {
        return handler;
    }

    interface Handler extends sun.misc.SignalHandler {}

    interface Interrupter extends sun.nio.ch.Interruptible {}

    public static void main(String[] args) {
        show("loaded", Interrupter.class);
        show("before", sun.misc.Signal.class);
        System.setSecurityManager(new SecurityManager());
        attempt("used before", Later::used);
        attempt("not used before", Later::unused);
        attempt("extended before", Later::extended);
        attempt("loaded by the verifier before", Later::verified);
        attempt("a module that uses its own restricted package", () -> Charset.forName("x-MacRoman"));
    }
}
