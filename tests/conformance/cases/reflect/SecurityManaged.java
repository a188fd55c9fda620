// The stack walks behind access control: protection domains through lambdas, handles, reflection,
// doPrivileged and new threads.
// @vm-args -Djava.security.manager=allow
// @jdk 17 21
import static java.lang.invoke.MethodType.methodType;
import static support.Check.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.AllPermission;
import java.security.Permission;
import java.security.Permissions;
import java.security.Policy;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.PropertyPermission;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import javax.security.auth.Subject;
import support.Loader;

@SuppressWarnings("removal")
public class SecurityManaged {
    static final ProtectionDomain POWERLESS = new ProtectionDomain(null, new Permissions());

    /** Defined again in the powerless domain. */
    public static class Guest implements Function<Callable<?>, Object> {
        @Override
        public Object apply(Callable<?> call) {
            try {
                return call == null ? Class.forName("sun.misc.Signal") : call.call();
            } catch (Exception refused) {
                return refused.getClass();
            }
        }
    }

    static final class GuestLoader extends ClassLoader {
        Class<?> define(byte[] file) {
            return defineClass(null, file, 0, file.length, POWERLESS);
        }
    }

    static final class Manager extends SecurityManager {
        Class<?>[] callers() {
            return getClassContext();
        }
    }

    static boolean read() {
        return System.getProperty("user.home") != null;
    }

    static Object inNewThread() throws Exception {
        FutureTask<Object> task = new FutureTask<>(() -> outcome(SecurityManaged::read));
        new Thread(task).start();
        return task.get();
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Throwable {
        Function<Callable<?>, Object> guest = (Function<Callable<?>, Object>) new GuestLoader()
                .define(Loader.classFile("SecurityManaged$Guest")).getConstructor().newInstance();
        MethodHandle readHandle = MethodHandles.lookup()
                .findStatic(SecurityManaged.class, "read", methodType(boolean.class));
        PrivilegedAction<Boolean> read = SecurityManaged::read;
        AccessControlContext weak = new AccessControlContext(new ProtectionDomain[] {POWERLESS});
        Permission other = new PropertyPermission("other", "read");
        Policy.setPolicy(new Policy() {
            @Override
            public boolean implies(ProtectionDomain domain, Permission permission) {
                return domain != POWERLESS;
            }
        });
        Manager manager = new Manager();
        System.setSecurityManager(manager);

        attempt("trusted", read::run);
        attempt("under a guest", () -> guest.apply(read::run));
        hot("privileged", () -> guest.apply(() -> AccessController.doPrivileged(read)));
        hot("weak context", 3000, () -> AccessController.doPrivileged(read, weak));
        attempt("limited", () -> guest.apply(() -> AccessController.doPrivileged(read, null, other)));
        attempt("unlimited", () -> guest.apply(() -> AccessController.doPrivileged(read, null, new AllPermission())));
        attempt("by reflection", () -> guest.apply(() -> SecurityManaged.class.getDeclaredMethod("read").invoke(null)));
        attempt("by handle", () -> guest.apply(java.lang.invoke.MethodHandleProxies
                .asInterfaceInstance(Callable.class, readHandle)));
        attempt("inherited", () -> guest.apply(SecurityManaged::inNewThread));
        attempt("restricted package", () -> guest.apply(null));
        attempt("subject", () -> Subject.doAs(new Subject(),
                (PrivilegedAction<?>) () -> Subject.getSubject(AccessController.getContext()) != null));
        attempt("class context", () -> manager.callers()[1]);
    }
}
