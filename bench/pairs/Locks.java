import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Locks, atomics and volatile fields, none of them contended. */
final class Locks {
    static final class Account {
        final ReentrantLock lock = new ReentrantLock();
        final ReentrantReadWriteLock readWrite = new ReentrantReadWriteLock();
        long balance;

        void add(int amount) { balance = balance * 3 + amount; }
        synchronized void addSynchronized(int amount) { add(amount); }

        void addUnder(java.util.concurrent.locks.Lock held, int amount) {
            held.lock();
            try {
                add(amount);
            } finally {
                held.unlock();
            }
        }
    }

    static long lookUp(String[] keys, Map<String, Integer> map) {
        long sum = 0;
        for (String key : keys) sum += map.get(key);
        return sum;
    }

    static Map<String, Integer> filled(String[] keys, Map<String, Integer> map) {
        for (String key : keys) map.put(key, key.length());
        return map;
    }

    static class MethodBecomesSynchronized extends Pair {
        final int[] amounts = ints(30_000, 16);
        final Account[] accounts = java.util.stream.Stream.generate(Account::new).limit(16).toArray(Account[]::new);

        long before() {
            for (int amount : amounts) accounts[amount].add(amount);
            return amounts.length;
        }

        long after() {
            for (int amount : amounts) accounts[amount].addSynchronized(amount);
            return amounts.length;
        }
    }

    static class MonitorBecomesReentrantLock extends Pair {
        final int[] amounts = ints(30_000, 16);
        final Account[] accounts = java.util.stream.Stream.generate(Account::new).limit(16).toArray(Account[]::new);

        long before() {
            for (int amount : amounts) accounts[amount].addSynchronized(amount);
            return amounts.length;
        }

        long after() {
            for (int amount : amounts) accounts[amount].addUnder(accounts[amount].lock, amount);
            return amounts.length;
        }
    }

    static class LockBecomesReadWriteLock extends Pair {
        final int[] amounts = ints(30_000, 100);
        final Account account = new Account();

        long before() {
            for (int amount : amounts) account.addUnder(account.lock, amount);
            return amounts.length;
        }

        long after() {
            for (int amount : amounts) account.addUnder(account.readWrite.readLock(), amount);
            return amounts.length;
        }
    }

    static class LockMovesOutOfTheLoop extends Pair {
        final int[] amounts = ints(30_000, 100);
        final Account account = new Account();

        long before() {
            for (int amount : amounts) account.addSynchronized(amount);
            return amounts.length;
        }

        long after() {
            synchronized (account) {
                for (int amount : amounts) account.add(amount);
            }
            return amounts.length;
        }
    }

    static class CounterBecomesAtomic extends Pair {
        final String[] words = words(30_000, 500);
        final AtomicLong atomic = new AtomicLong();
        long plain;

        long before() {
            plain = 0;
            for (String word : words) plain += word.length();
            return plain;
        }

        long after() {
            atomic.set(0);
            for (String word : words) atomic.addAndGet(word.length());
            return atomic.get();
        }
    }

    static class AtomicBecomesAdder extends Pair {
        final int[] amounts = ints(40_000, 100);
        final AtomicLong atomic = new AtomicLong();
        final LongAdder adder = new LongAdder();

        long before() {
            for (int amount : amounts) atomic.addAndGet(amount);
            return atomic.getAndSet(0);
        }

        long after() {
            for (int amount : amounts) adder.add(amount);
            return adder.sumThenReset();
        }
    }

    static class WrittenFieldBecomesVolatile extends Pair {
        final int[] amounts = ints(50_000, 100);
        long plain;
        volatile long shared;

        long before() {
            long hash = 0;
            for (int amount : amounts) plain = hash = hash * 31 + amount;
            return plain;
        }

        long after() {
            long hash = 0;
            for (int amount : amounts) shared = hash = hash * 31 + amount;
            return shared;
        }
    }

    static class LoopPollsAVolatileFlag extends Pair {
        final String[] words = words(20_000, 500);
        final Map<String, Integer> lengths = filled(words, new HashMap<>());
        volatile boolean isCancelled;

        long before() { return lookUp(words, lengths); }

        long after() {
            long sum = 0;
            for (String word : words) {
                if (isCancelled) break;
                sum += lengths.get(word);
            }
            return sum;
        }
    }

    static class MapBecomesSynchronized extends Pair {
        final String[] words = words(20_000, 500);
        final Map<String, Integer> plain = filled(words, new HashMap<>()), locked = Collections.synchronizedMap(plain);

        long before() { return lookUp(words, plain); }
        long after() { return lookUp(words, locked); }
    }

    static class ReadMapBecomesConcurrent extends Pair {
        final String[] words = words(20_000, 500);
        final Map<String, Integer> plain = filled(words, new HashMap<>()), shared = new ConcurrentHashMap<>(plain);

        long before() { return lookUp(words, plain); }
        long after() { return lookUp(words, shared); }
    }

    static class WrittenMapBecomesConcurrent extends Pair {
        final String[] words = words(15_000, 5000);

        long before() { return filled(words, new HashMap<>()).size(); }
        long after() { return filled(words, new ConcurrentHashMap<>()).size(); }
    }

    static class ListBecomesVector extends Pair {
        final List<Integer> plain = new ArrayList<>(boxes(30_000, 100)), locked = new Vector<>(plain);

        long before() { return Containers.sum(plain); }
        long after() { return Containers.sum(locked); }
    }

    static class LocalBuilderBecomesBuffer extends Pair {
        final String[] words = words(10_000, 500);

        long before() {
            long length = 0;
            for (String word : words) length += new StringBuilder().append(word).append('=').append(word).toString().length();
            return length;
        }

        long after() {
            long length = 0;
            for (String word : words) length += new StringBuffer().append(word).append('=').append(word).toString().length();
            return length;
        }
    }

    static class RandomBecomesSplittable extends Pair {
        final Random shared = new Random(1);
        final SplittableRandom own = new SplittableRandom(1);

        long before() {
            double sum = 0;
            for (int i = 0; i < 30_000; i++) sum += shared.nextDouble();
            return Math.round(sum / 5000);
        }

        long after() {
            double sum = 0;
            for (int i = 0; i < 30_000; i++) sum += own.nextDouble();
            return Math.round(sum / 5000);
        }
    }

    static class FieldBecomesThreadLocal extends Pair {
        static final ThreadLocal<int[]> COUNTS = ThreadLocal.withInitial(() -> new int[64]);
        final int[] keys = ints(40_000, 64), counts = new int[64];

        long before() {
            for (int key : keys) counts[key]++;
            return keys.length;
        }

        long after() {
            for (int key : keys) COUNTS.get()[key]++;
            return keys.length;
        }
    }
}
