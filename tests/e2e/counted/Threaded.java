import java.io.*;
import java.lang.ref.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** Programs whose output and work depend on how their threads meet. The argument names one. A
 * second gives an amount of work to do first. */
public class Threaded {
    interface Body { void run() throws Exception; }

    static int plain;
    static boolean plainFlag;
    static volatile boolean flag;
    static volatile int turn;
    static long trail;

    /** Folds the order of events into one number. */
    static synchronized void mark(long event) { trail = trail * 31 + event; }

    static int work(int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) sum += i * i ^ sum >> 3;
        return sum;
    }

    static Thread thread(Body body) {
        return new Thread(() -> {
            try { body.run(); } catch (Exception e) { throw new IllegalStateException(e); }
        });
    }

    static void together(Body... bodies) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (Body body : bodies) threads.add(thread(body));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }

    static void dataRace() throws Exception {
        int[] cells = new int[3000];
        Body body = () -> {
            for (int round = 0; round < 1500; round++) {
                int seen = plain;
                for (int i = 0; i < cells.length; i++) cells[i] += seen;
                for (int i = 0; i < 100; i++) plain += cells[i] & 3;
                plain = seen * 7 + plain;
            }
        };
        together(body, body, body);
        mark(plain + Arrays.hashCode(cells));
    }

    static void monitors() throws Exception {
        Object lock = new Object();
        Body body = () -> {
            for (int i = 0; i < 20_000; i++) {
                synchronized (lock) { mark(Thread.currentThread().getName().hashCode() + work(50)); }
            }
        };
        together(body, body, body);
    }

    static void executor() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        Map<Integer, Integer> cache = new ConcurrentHashMap<>();
        List<Future<?>> futures = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            int key = i / 5;
            futures.add(pool.submit(() -> {
                if (!cache.containsKey(key)) cache.put(key, work(200_000));
                mark(key);
            }));
        }
        for (Future<?> future : futures) future.get(1, TimeUnit.MINUTES);
        pool.shutdown();
        mark(pool.awaitTermination(1, TimeUnit.MINUTES) ? 1 : 0);
    }

    @SuppressWarnings("serial")
    static class Sum extends RecursiveTask<Integer> {
        final int depth;
        Sum(int depth) { this.depth = depth; }
        protected Integer compute() {
            if (depth == 0) {
                mark(Thread.currentThread().getName().hashCode());
                return work(10_000);
            }
            Sum left = new Sum(depth - 1);
            left.fork();
            return new Sum(depth - 1).compute() + left.join();
        }
    }

    static void forkJoin() { mark(new ForkJoinPool(4).invoke(new Sum(9))); }

    static void parallelStream() {
        IntStream.range(0, 2000).parallel().map(i -> i + work(3000)).forEach(Threaded::mark);
        mark(Stream.iterate(1, i -> i + 1).limit(50_000).parallel()
                .collect(Collectors.groupingByConcurrent(i -> i % 7)).hashCode());
    }

    static void futures() throws Exception {
        List<CompletableFuture<Integer>> all = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            int id = i;
            all.add(CompletableFuture.supplyAsync(() -> id + work(900_000 - id * 70_000))
                    .thenApplyAsync(sum -> { mark(id); return sum; }));
        }
        mark(CompletableFuture.anyOf(all.toArray(new CompletableFuture<?>[0])).get().hashCode());
        mark(new CompletableFuture<Integer>().completeOnTimeout(7, 5, TimeUnit.MILLISECONDS).get());
        for (CompletableFuture<Integer> future : all) future.join();
    }

    static void queues() throws Exception {
        BlockingQueue<Integer> first = new ArrayBlockingQueue<>(4), second = new SynchronousQueue<>();
        Body producer = () -> { for (int i = 0; i < 500; i++) first.put(i + work(3000)); };
        together(producer, producer,
                () -> { for (int i = 0; i < 1000; i++) second.put(first.take()); },
                () -> { for (int i = 0; i < 1000; i++) mark(second.take()); });
    }

    static void waitAndNotify() throws Exception {
        Deque<Integer> box = new ArrayDeque<>();
        Body taker = () -> {
            for (int i = 0; i < 200; i++) {
                synchronized (box) {
                    while (box.isEmpty()) box.wait(2);
                    mark(box.poll() + Thread.currentThread().getName().hashCode());
                }
            }
        };
        together(taker, taker, () -> {
            for (int i = 0; i < 400; i++) {
                int item = i + work(20_000);
                synchronized (box) { box.add(item); box.notifyAll(); }
            }
        });
    }

    static void timedWaits() throws Exception {
        BlockingQueue<Integer> queue = new LinkedBlockingQueue<>();
        together(() -> { for (int i = 0; i < 5; i++) queue.put(work(3_000_000)); }, () -> {
            for (int taken = 0; taken < 5; ) {
                long start = System.nanoTime();
                boolean found = queue.poll(2, TimeUnit.MILLISECONDS) != null;
                if (!found && System.nanoTime() - start < 2_000_000) throw new Error("too early");
                if (found) taken++;
                mark(taken);
            }
        });
    }

    static void scheduledTasks() throws Exception {
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
        CountDownLatch ticks = new CountDownLatch(8);
        timer.scheduleAtFixedRate(ticks::countDown, 1, 2, TimeUnit.MILLISECONDS);
        timer.scheduleWithFixedDelay(() -> mark(plain), 0, 3, TimeUnit.MILLISECONDS);
        while (ticks.getCount() > 0) plain += work(1000);
        timer.shutdownNow();
    }

    static void synchronizers() throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(3);
        Phaser phaser = new Phaser(3);
        Semaphore permits = new Semaphore(2);
        StampedLock stamped = new StampedLock();
        LongAdder adder = new LongAdder();
        Body body = () -> {
            for (int i = 0; i < 30; i++) {
                mark(barrier.await() * Thread.currentThread().getName().hashCode());
                permits.acquire();
                long stamp = stamped.writeLock();
                adder.add(work(70_000));
                stamped.unlockWrite(stamp);
                permits.release();
                phaser.arriveAndAwaitAdvance();
            }
        };
        together(body, body, body);
    }

    static void spinLoops() throws Exception {
        together(() -> { long spins = 0; while (!flag) spins++; mark(spins); plainFlag = true; },
                () -> { long spins = 0; while (!plainFlag) spins++; mark(spins); },
                () -> { work(2_000_000); flag = true; });
        together(() -> { for (int i = 0; i < 500; i++, turn = 1) while (turn != 0) Thread.onSpinWait(); },
                () -> { for (int i = 0; i < 500; i++, turn = 0) while (turn != 1) Thread.yield(); });
    }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    /** The daemon is still busy when the VM ends. */
    static void busyDaemon() throws Exception {
        Thread daemon = thread(() -> { for (;;) plain += fibonacci(25); });
        daemon.setDaemon(true);
        daemon.start();
        Thread.sleep(10);
        mark(plain);
    }

    static class Slow { static final int VALUE = work(3_000_000); }

    static void initializers() throws Exception {
        Body body = () -> mark(Slow.VALUE + Thread.currentThread().getName().hashCode());
        together(body, body, () -> mark(work(1_000_000)));
    }

    static void interrupts() throws Exception {
        Thread sleeper = thread(() -> {
            try { Thread.sleep(60_000); } catch (InterruptedException e) { mark(plain); }
            while (!Thread.interrupted()) plain++;
            mark(plain);
        });
        sleeper.start();
        for (int i = 0; i < 2; i++) {
            plain += work(1_200_000);
            sleeper.interrupt();
        }
        sleeper.join();
        Runtime.getRuntime().addShutdownHook(thread(() -> work(700_000)));
    }

    static void cleaners() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> weak = new WeakReference<>(new Object(), queue);
        together(() -> mark(queue.remove() == weak ? plain : 0), () -> {
            for (int i = 0; i < 2_000_000; i++) {
                plain += new int[i & 31].length;
                if (i == 800_000) System.gc();
            }
        });
    }

    static void sockets() throws Exception { echo(50); }

    /** Blocks too often for its order to be kept. */
    static void server() throws Exception { echo(2000); }

    static void echo(int rounds) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            together(() -> {
                try (Socket peer = server.accept()) {
                    for (int got; (got = peer.getInputStream().read()) >= 0; )
                        peer.getOutputStream().write(got + 1);
                }
            }, () -> {
                try (Socket peer = new Socket(server.getInetAddress(), server.getLocalPort())) {
                    for (int i = 0; i < rounds; i++) {
                        peer.getOutputStream().write(i);
                        mark(peer.getInputStream().read());
                    }
                }
            });
        }
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        together(() -> {
            ByteBuffer buffer = ByteBuffer.allocate(1);
            while (pipe.source().read(buffer.clear()) >= 0) mark(plain);
        }, () -> {
            for (int i = 0; i < 40; i++) {
                plain += work(150_000);
                pipe.sink().write(ByteBuffer.allocate(1));
            }
            pipe.sink().close();
        });
    }

    static int even(int n) { return n == 0 ? 1 : odd(n - 1) + odd(n - 1); }
    static int odd(int n) { return flag ? 0 : even(n - 1) + even(n - 1); }

    /** Runs for ever unless the sleeper wakes, with no loop, and no method that calls itself. */
    static void overrun() throws Exception {
        together(() -> { Thread.sleep(10); flag = true; }, () -> even(100));
    }

    /** For JDK 21 and later. */
    static void virtualThreads() throws Exception {
        ExecutorService pool = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Lock lock = new ReentrantLock();
        for (int i = 0; i < 200; i++) {
            int id = i;
            pool.submit(() -> {
                Thread.sleep(id % 5);
                lock.lock();
                Thread.yield();
                lock.unlock();
                synchronized (pool) { work(20_000); Thread.yield(); }
                mark(id);
                return null;
            });
        }
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
    }

    public static void main(String[] args) throws Exception {
        work(args.length > 1 ? Integer.parseInt(args[1]) : 0);
        Threaded.class.getDeclaredMethod(args[0]).invoke(null);
        System.out.println(trail);
    }
}
