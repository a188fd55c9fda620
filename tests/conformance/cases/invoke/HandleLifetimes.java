// What handles and linked call sites keep alive, and what they let go; and threads that race to
// link one site.
import static java.lang.invoke.MethodType.methodType;
import static support.Check.*;

import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Supplier;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import support.Gen;
import support.Loader;

public class HandleLifetimes {
    static final String RESULT = "()Ljava/lang/Object;";
    static final int RACERS = 4;
    static final CyclicBarrier ALL_LINKING = new CyclicBarrier(RACERS);

    /** Loaded anew by each Loader. */
    public static class Guest {
        public static Object entry() throws Throwable {
            Guest guest = new Guest();
            Supplier<Object> lambda = () -> guest;
            MethodHandle identity = MethodHandles.identity(Guest.class);
            return (Guest) identity.invoke(lambda.get()) == guest;
        }
    }

    static MethodHandle handle;

    public static CallSite bootstrap(MethodHandles.Lookup lookup, String name, MethodType type) throws Exception {
        ALL_LINKING.await();
        return new ConstantCallSite(MethodHandles.constant(Object.class, new Object()));
    }

    static WeakReference<Class<?>> loadGuest() throws Throwable {
        String name = "HandleLifetimes$Guest";
        Class<?> guest = new Loader().define(name, Loader.classFile(name));
        handle = MethodHandles.publicLookup().findStatic(guest, "entry", methodType(Object.class));
        return new WeakReference<>(guest);
    }

    static WeakReference<Class<?>> defineHidden() throws Throwable {
        MethodHandles.Lookup hidden = MethodHandles.lookup()
                .defineHiddenClass(Gen.type("Hidden").entry("ldc 'hidden', areturn").bytes(), true);
        handle = hidden.findStatic(hidden.lookupClass(), "entry", methodType(Object.class));
        return new WeakReference<>(hidden.lookupClass());
    }

    static void callBetweenCollections(String label, WeakReference<Class<?>> holder) throws Throwable {
        for (int i = 0; i < 3; i++) {
            System.gc();
            show(label, handle.invoke(), holder.get() != null);
        }
        handle = null;
    }

    static void race() throws Throwable {
        Handle bootstrap = new Handle(Gen.H_INVOKESTATIC, "HandleLifetimes", "bootstrap", methodType(CallSite.class,
                MethodHandles.Lookup.class, String.class, MethodType.class).toMethodDescriptorString(), false);
        Loader loader = new Loader(Gen.type("Racer").with(writer -> {
            MethodVisitor method = writer.visitMethod(Gen.ACC_PUBLIC | Gen.ACC_STATIC, "entry", RESULT, null, null);
            method.visitInvokeDynamicInsn("site", RESULT, bootstrap);
            method.visitInsn(Gen.ARETURN);
            method.visitMaxs(1, 0);
        }));
        Set<Object> results = ConcurrentHashMap.newKeySet();
        Thread[] racers = new Thread[RACERS];
        for (int i = 0; i < RACERS; i++) {
            racers[i] = spawn(() -> results.add(loader.call("Racer")));
        }
        for (Thread racer : racers) {
            racer.join();
        }
        show("winners of the race", results.size());
    }

    public static void main(String[] args) throws Throwable {
        callBetweenCollections("guest", loadGuest());
        WeakReference<Class<?>> hidden = defineHidden();
        callBetweenCollections("hidden", hidden);
        show("hidden class unloaded", collectUntil(() -> hidden.get() == null));
        race();
    }
}
