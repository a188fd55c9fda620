// Threads that load, link and initialize the same classes at once.

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import org.objectweb.asm.Opcodes;
import support.Check;
import support.Gen;

public class ParallelLoading implements Opcodes {
    static final int THREADS = 4;
    static final int CLASSES = 60;
    static final AtomicInteger INITIALIZED = new AtomicInteger();

    public static void noteInitialization() {
        Thread.yield();
        INITIALIZED.incrementAndGet();
    }

    /** Makes Cn extend Cn/2, or in a circle Cn+1. It takes no lock, so definitions race in the VM. */
    static class Racing extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final boolean circular;

        Racing(boolean circular) {
            this.circular = circular;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("C")) {
                return super.loadClass(name, resolve);
            }
            int number = Integer.parseInt(name.substring(1));
            String parent = circular ? "C" + (number + 1) % 3 : number == 0 ? "java/lang/Object" : "C" + number / 2;
            byte[] file = Gen.subtype(name, parent).constructor()
                    .method(ACC_STATIC, "<clinit>()V", "invokestatic ParallelLoading.noteInitialization()V, return")
                    .bytes();
            try {
                return defineClass(name, file, 0, file.length);
            } catch (LinkageError error) {
                Class<?> winner = findLoadedClass(name);
                if (winner == null) {
                    throw error;
                }
                return winner;
            }
        }
    }

    static Set<Object> race(Check.Action[] actions) throws InterruptedException {
        Set<Object> results = ConcurrentHashMap.newKeySet();
        CyclicBarrier barrier = new CyclicBarrier(THREADS);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            threads.add(Check.spawn(() -> {
                for (int n = actions.length - 1; n >= 0; n--) {
                    barrier.await();
                    results.add(actions[n].run());
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return results;
    }

    /** Lets go of its monitor while it loads, and counts on the VM to wake it. */
    static final class Yielding extends ClassLoader {
        int questions;

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                if (++questions == 1) {
                    wait();
                }
            } catch (InterruptedException e) {
                throw new ClassNotFoundException(name, e);
            }
            byte[] file = Gen.type(name).bytes();
            return defineClass(name, file, 0, file.length);
        }
    }

    /** Has two classes that extend each other, and lets neither be defined until both are locked. */
    static final class Crossing extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final CountDownLatch leftWantsRight = new CountDownLatch(1);
        final CountDownLatch rightIsLocked = new CountDownLatch(1);

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            try {
                if (name.equals("Right") && leftWantsRight.getCount() > 0) {
                    leftWantsRight.countDown();
                    rightIsLocked.await();
                }
            } catch (InterruptedException e) {
                throw new ClassNotFoundException(name, e);
            }
            return super.loadClass(name, resolve);
        }

        @Override
        protected Class<?> findClass(String name) {
            if (name.equals("Right")) {
                rightIsLocked.countDown();
            }
            byte[] file = Gen.subtype(name, name.equals("Left") ? "Right" : "Left").bytes();
            return defineClass(name, file, 0, file.length);
        }
    }

    static void crossingThreads() throws Exception {
        Crossing loader = new Crossing();
        String[] left = new String[1];
        Thread first = Check.spawn(() -> left[0] = Check.outcome(() -> Class.forName("Left", false, loader)));
        loader.leftWantsRight.await();
        String right = Check.outcome(() -> Class.forName("Right", false, loader));
        first.join();
        Check.show("a circle entered from both sides", left[0], right);
    }

    static void yieldingLoader() throws Exception {
        Yielding loader = new Yielding();
        Thread first = Check.spawn(() -> Class.forName("Wanted", false, loader));
        Check.awaitState(first, Thread.State.WAITING);
        Class<?> loaded = Class.forName("Wanted", false, loader);
        first.join();
        Check.show("a serial loader that waits", loaded, loader.questions);
    }

    public static void main(String[] args) throws Exception {
        Racing tree = new Racing(false);
        Racing circle = new Racing(true);
        Check.Action[] create = new Check.Action[CLASSES];
        Check.Action[] circular = new Check.Action[CLASSES];
        for (int i = 0; i < CLASSES; i++) {
            String name = "C" + i;
            create[i] = () -> Class.forName(name, true, tree).getConstructor().newInstance().getClass();
            circular[i] = () -> Check.outcome(() -> Class.forName(name, true, circle));
        }
        Check.show("classes", race(create).size(), "initializers", INITIALIZED);
        Check.show("circle", race(circular));
        ClassLoader asksBack = new ClassLoader() {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                return Class.forName(name.equals("Ping") ? "Pong" : "Ping", false, this);
            }
        };
        Check.show("a serial loader asks back", Check.outcome(() -> Class.forName("Ping", false, asksBack)));
        // Later versions of the stock JVM do not wake the loader, and hang.
        if (Runtime.version().feature() == 17) {
            yieldingLoader();
        }
        crossingThreads();

        String[] jdk = {"java.util.concurrent.Phaser", "java.text.ChoiceFormat", "java.time.YearMonth",
            "java.math.MathContext", "java.sql.Timestamp", "[[Ljava.util.BitSet;"};
        Check.Action[] load = new Check.Action[jdk.length];
        for (int i = 0; i < jdk.length; i++) {
            String name = jdk[i];
            load[i] = () -> Class.forName(name);
        }
        Check.show("the JDK's", race(load).size());
    }
}
