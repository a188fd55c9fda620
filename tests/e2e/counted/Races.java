import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** Bugs that only some orders of threads show. The arguments name one, and may say "mended". */
public class Races {
    interface Body { void run() throws Exception; }

    static boolean mended;

    static void check(boolean holds) { if (!holds) throw new AssertionError(); }

    static void together(Body... bodies) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (Body body : bodies) {
            threads.add(new Thread(() -> {
                try { body.run(); } catch (Exception e) { throw new IllegalStateException(e); }
            }));
        }
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }

    /** Holds the lock only in the mended version. */
    static void guarded(Object lock, Body body) throws Exception {
        synchronized (mended ? lock : new Object()) { body.run(); }
    }

    /** Work of a thread's own, among which the lines that matter have to be found. */
    static int noise() { return String.format("%d", churn()).length(); }

    static int churn() {
        int[] cells = new int[200];
        for (int i = 0; i < 5000; i++) cells[i % 200] += cells[(i + 7) % 200] + i;
        return cells[0];
    }

    static class Box { int value; volatile int shared; volatile boolean ready; Box next; String name; }

    // ---- Lost updates ----

    static void lostPlainUpdate() throws Exception {
        Box box = new Box();
        Body add = () -> { noise(); guarded(box, () -> box.value++); noise(); };
        together(add, add);
        check(box.value == 2);
    }

    static void lostVolatileUpdate() throws Exception {
        Box box = new Box();
        ExecutorService pool = Executors.newFixedThreadPool(3);
        Callable<Object> add = () -> { guarded(box, () -> box.shared++); return null; };
        pool.invokeAll(Collections.nCopies(6, add));
        pool.shutdown();
        check(box.shared == 6);
    }

    static void lostAtomicUpdate() throws Exception {
        AtomicLong total = new AtomicLong();
        Body add = () -> { if (mended) total.addAndGet(5); else total.set(total.get() + 5); };
        together(add, add, add);
        check(total.get() == 15);
    }

    static void lostListElement() throws Exception {
        List<Integer> list = mended ? new Vector<>() : new ArrayList<>();
        together(() -> list.add(1), () -> list.add(2));
        check(list.contains(1) && list.contains(2));
    }

    static void lostInParallelStream() {
        int[] sum = {0};
        IntStream.range(0, 32).parallel().forEach(i -> {
            synchronized (mended ? sum : new Object()) { sum[0] += i; }
        });
        check(sum[0] == 496);
    }

    // ---- Check, then act ----

    static void twoSingletons() throws Exception {
        Box holder = new Box();
        Set<Box> seen = ConcurrentHashMap.newKeySet();
        Body get = () -> guarded(holder, () -> {
            if (holder.next == null) holder.next = new Box();
            seen.add(holder.next);
        });
        together(get, get);
        check(seen.size() == 1);
    }

    static void absentTwice() throws Exception {
        Map<String, Integer> map = new ConcurrentHashMap<>();
        AtomicInteger winners = new AtomicInteger();
        Body claim = () -> {
            if (map.containsKey("seat")) return;
            if (mended && map.putIfAbsent("seat", 1) != null) return;
            map.put("seat", 1);
            winners.incrementAndGet();
        };
        together(claim, claim);
        check(winners.get() == 1);
    }

    static class Account {
        int balance = 100;
        synchronized int balance() { return balance; }
        synchronized void add(int amount) { balance += amount; }
        synchronized void pay(Account to) { balance--; to.add(1); }
    }

    static void overdraft() throws Exception {
        Account account = new Account();
        Body spend = () -> {
            for (int i = 0; i < 20; i++) {
                guarded(account, () -> { if (account.balance() >= 4) account.add(-4); });
            }
        };
        together(spend, spend);
        check(account.balance() == 0);
    }

    static void emptiedMeanwhile() throws Exception {
        Vector<Integer> vector = new Vector<>(List.of(1, 2, 3));
        Body drain = () -> guarded(vector, () -> { while (!vector.isEmpty()) vector.remove(0); });
        together(drain, drain);
    }

    // ---- Lost notifications ----

    static void notifiedTooEarly() throws Exception {
        Box box = new Box();
        together(() -> guarded(box, () -> { if (!box.ready) synchronized (box) { box.wait(); } }),
                () -> { noise(); synchronized (box) { box.ready = true; box.notifyAll(); } });
    }

    static void wrongThreadNotified() throws Exception {
        Box slot = new Box();
        Body[] bodies = new Body[4];
        for (int i = 0; i < bodies.length; i++) {
            int wanted = i % 2;
            bodies[i] = () -> {
                for (int round = 0; round < 2; round++) {
                    synchronized (slot) {
                        while (slot.value != wanted) slot.wait();
                        slot.value = 1 - wanted;
                        if (mended) slot.notifyAll(); else slot.notify();
                    }
                }
            };
        }
        together(bodies);
    }

    static void ifForWhile() throws Exception {
        Lock lock = new ReentrantLock();
        Condition filled = lock.newCondition();
        Deque<Integer> items = new ArrayDeque<>();
        Body take = () -> {
            lock.lock();
            try {
                do { if (items.isEmpty()) filled.await(); } while (mended && items.isEmpty());
                items.remove();
            } finally { lock.unlock(); }
        };
        Body put = () -> { lock.lock(); items.add(1); filled.signal(); lock.unlock(); };
        together(take, take, put, put);
    }

    static void unparkedBeforeKnown() throws Exception {
        Box box = new Box();
        AtomicReference<Thread> waiter = new AtomicReference<>();
        together(() -> {
            if (box.ready) return;
            waiter.set(Thread.currentThread());
            do { if (!mended || !box.ready) LockSupport.park(); } while (!box.ready);
        }, () -> { box.ready = true; LockSupport.unpark(waiter.get()); });
    }

    /** The waiter spins, so nothing blocks: the run just never ends. */
    static void flagOverwritten() throws Exception {
        Box box = new Box();
        together(() -> { if (!mended) box.ready = false; while (!box.ready) box.shared++; },
                () -> { noise(); box.ready = true; });
    }

    /** Two threads are always ready to pass an item back and forth, until a third gets to run. */
    static void stoppedMidway() throws Exception {
        BlockingQueue<Integer> there = new SynchronousQueue<>(), back = new SynchronousQueue<>();
        Box box = new Box();
        together(() -> {
            for (; !box.ready; back.take()) there.put(1);
            there.put(0);
        }, () -> {
            while ((mended || !box.ready) && there.take() == 1) back.put(1);
        }, () -> box.ready = true);
    }

    // ---- Lock order ----

    static void transfers() throws Exception {
        Account first = new Account(), second = new Account();
        Object bank = new Object();
        together(() -> { noise(); guarded(bank, () -> first.pay(second)); },
                () -> { noise(); guarded(bank, () -> second.pay(first)); });
    }

    static void philosophers() throws Exception {
        Lock[] forks = Stream.generate(ReentrantLock::new).limit(4).toArray(Lock[]::new);
        Body[] bodies = new Body[forks.length];
        for (int i = 0; i < forks.length; i++) {
            int left = i, right = (i + 1) % forks.length;
            Lock first = forks[mended ? Math.min(left, right) : left];
            Lock second = forks[mended ? Math.max(left, right) : right];
            bodies[i] = () -> { first.lock(); second.lock(); second.unlock(); first.unlock(); };
        }
        together(bodies);
    }

    static class Hen { static final Object EGG = Egg.lay(); static Object hatch() { return 1; } }
    static class Egg { static final Object HEN = Hen.hatch(); static Object lay() { return 2; } }

    static void initializers() throws Exception {
        if (mended) Hen.hatch();
        together(Hen::hatch, Egg::lay);
    }

    static void insideTheLibrary() throws Exception {
        Map<Integer, Integer> one = new Hashtable<>(Map.of(1, 1)), other = new Hashtable<>(one);
        Object lock = new Object();
        together(() -> guarded(lock, () -> one.equals(other)),
                () -> guarded(lock, () -> other.equals(one)));
    }

    // ---- Unsafe publication ----

    static void publishedInMap() throws Exception {
        Map<String, Box> sessions = new ConcurrentHashMap<>();
        together(() -> {
            Box box = new Box();
            if (!mended) sessions.put("id", box);
            box.name = "user";
            sessions.put("id", box);
        }, () -> {
            noise();
            Box box = sessions.get("id");
            check(box == null || box.name != null);
        });
    }

    static void publishedInQueue() throws Exception {
        BlockingQueue<List<Integer>> queue = new LinkedBlockingQueue<>();
        CompletableFuture<Integer> size = CompletableFuture.supplyAsync(() -> {
            try { return queue.poll(5, TimeUnit.SECONDS).size(); }
            catch (InterruptedException e) { return -1; }
        });
        List<Integer> batch = new ArrayList<>();
        if (!mended) queue.add(batch);
        batch.add(1);
        if (mended) queue.add(batch);
        check(size.get(5, TimeUnit.SECONDS) == 1);
    }

    static class Listener {
        final String name;
        Listener(List<Listener> all) {
            if (!mended) all.add(this);
            name = "ready";
        }
    }

    static void escapedFromConstructor() throws Exception {
        List<Listener> all = new CopyOnWriteArrayList<>();
        together(() -> all.add(new Listener(all)),
                () -> { for (Listener listener : all) check(listener.name != null); });
    }

    static void checkedTwice() throws Exception {
        AtomicReference<Box> instance = new AtomicReference<>();
        Body get = () -> {
            for (int i = new Random().nextInt(9); i > 0; i--) Thread.sleep(0);
            if (instance.get() == null) {
                synchronized (instance) {
                    Box made = new Box();
                    if (!mended) instance.compareAndSet(null, made);
                    made.value = 7;
                    instance.compareAndSet(null, made);
                }
            }
            check(instance.get().value == 7);
        };
        together(get, get);
    }

    public static void main(String[] args) throws Exception {
        mended = args.length > 1;
        Races.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
