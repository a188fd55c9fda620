import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class Contention {
    static final Object TURNS = new Object();
    static int turn;
    long total;

    record Parcel(int weight, double price, String label) {}

    interface Body {
        void run(int id) throws InterruptedException;
    }

    synchronized void add(long amount, boolean pauses) {
        long before = total;
        if (pauses) {
            Thread.yield();
        }
        total = before + amount;
    }

    /** Has values of every kind in hand when it blocks. */
    long deposit(int id) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            Parcel parcel = new Parcel(i ^ id, i * 0.5, "p" + (i & 7));
            synchronized (this) {
                add(parcel.weight(), i % 50 == 0);
            }
            add(1, i % 70 == 0);
            sum += parcel.weight() + (long) parcel.price() + parcel.label().charAt(1);
        }
        return sum;
    }

    static void takeTurns(int id, int count) {
        for (int round = 0; round < 100; round++) {
            synchronized (TURNS) {
                while (turn % count != id) {
                    try {
                        TURNS.wait(id % 2);
                    } catch (InterruptedException e) {
                        // The observer interrupts at random, which only ends this wait early.
                    }
                }
                turn++;
                TURNS.notifyAll();
            }
        }
    }

    static void runAll(int count, Body body) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int id = i;
            threads.add((i % 4 == 3 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> {
                try {
                    body.run(id);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
        }
        for (int i = 0; threads.stream().anyMatch(Thread::isAlive); i++) {
            threads.get(i % count).getStackTrace();
            threads.get(i * 7 % count).interrupt();
            Thread.sleep(1);
        }
    }

    static void dumpParkedHolder() throws Exception {
        Thread holder = Thread.ofVirtual().name("holder").start(() -> {
            synchronized (new StringBuilder()) {
                while (!Thread.interrupted()) {
                    LockSupport.park();
                }
            }
        });
        while (holder.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        Path file = Path.of("dump" + ProcessHandle.current().pid()).toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        Files.readAllLines(file).stream().dropWhile(line -> !line.contains("\"holder\""))
                .takeWhile(line -> !line.isEmpty())
                .forEach(line -> System.out.println(line.replaceAll("#\\d+|@\\w+|\\d{4}-.*", "")));
        holder.interrupt();
    }

    public static void main(String[] args) throws Exception {
        Contention account = new Contention();
        long[] sums = new long[12];
        runAll(sums.length, id -> sums[id] = account.deposit(id));
        System.out.println(account.total + " " + java.util.Arrays.toString(sums));
        runAll(8, id -> takeTurns(id, 8));
        System.out.println(turn + " turns");
        dumpParkedHolder();
    }
}
