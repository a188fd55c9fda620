// A protection domain keeps the restricted classes that it used before the manager was installed, and
// may always use its own.
// @vm-args -Djava.security.manager=allow
import static support.Check.*;

import java.nio.charset.Charset;

@SuppressWarnings("removal")
public class LateSecurityManager {
    static final class Later {
        static Object used() {
            return sun.misc.Signal.class;
        }

        static Object unused() {
            return sun.misc.SignalHandler.class;
        }
    }

    public static void main(String[] args) {
        show("before", sun.misc.Signal.class);
        System.setSecurityManager(new SecurityManager());
        attempt("used before", Later::used);
        attempt("not used before", Later::unused);
        attempt("a module that uses its own restricted package", () -> Charset.forName("x-MacRoman"));
    }
}
