import java.lang.invoke.*;
import java.nio.ByteOrder;
import java.util.*;
import sun.misc.Unsafe;

/** Runs the programs of random_programs.py with the seeds from args[0] up to args[1]. */
public class Programs {
    static Box escaped;
    static int shared;
    static volatile int published;

    static long mix(long hash, Throwable e) {
        return hash * 37 + e.getClass().getName().hashCode();
    }

    static long runRounds(Program program) {
        escaped = new Box(0);
        shared = published = 0;
        long hash = 0;
        for (int round = 0; round < 400; round++) {
            try {
                hash = hash * 31 + program.run(round);
            } catch (RuntimeException e) {
                hash = mix(hash, e);
            }
            hash += shared + published + escaped.n + escaped.stamp + Digest.ofHeld(escaped) + (Thread.holdsLock(escaped) ? 1 : 0);
        }
        return hash;
    }

    /** What a loop stored before it threw matters too. */
    static long runSweeps(Program program) {
        long hash = 0;
        for (int round = 0; round < 48; round++) {
            try {
                hash = hash * 31 + program.sweep(round);
            } catch (RuntimeException e) {
                hash = mix(hash, e);
            }
            hash += Fresh.hashAndForget();
        }
        return hash;
    }

    static long runGuards(Program program) {
        Zoo.reset();
        long hash = 0;
        for (int round = 0; round < 320; round++) {
            try {
                hash = hash * 31 + program.guard(round);
            } catch (RuntimeException | LinkageError e) {
                hash = mix(hash, e);
            }
            hash += shared;
        }
        return hash + Zoo.hash();
    }

    static long runAccesses(Program program) {
        long hash = 0;
        for (int round = 0; round < 200; round++) hash = hash * 31 + program.access(round);
        return hash + Views.hashAndClear();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int seed = Integer.parseInt(args[0]); seed < Integer.parseInt(args[1]); seed++) {
            Program program = (Program) Class.forName("P" + seed).getDeclaredConstructor().newInstance();
            System.out.println("seed " + seed + " " + runRounds(program) + " " + runSweeps(program)
                + " " + runGuards(program) + " " + runAccesses(program));
        }
    }
}

interface Program {
    long run(int round);
    long sweep(int round);
    long guard(int round);
    long access(int round);
}

interface Scale {
    int weigh(int x);
    default long twice(long x) { return x + weigh((int) x); }
}

class Box implements Scale {
    int n; long wide; byte small; char letter; float share; Box link, spare;
    volatile int stamp; Object held;
    Box(int n) { this.n = n; }
    Box(int n, Box link) { this.n = n + link.n; this.link = link; }
    public int weigh(int x) { return n + x; }
    synchronized int bump(int x) { return n += x; }
    synchronized int check(int x) { if ((x & 63) == 63) throw new Failure(); return n ^= x; }
    int fall(int steps) { return steps <= 0 ? n : weigh(fall(steps - 1)); }
}

class Crate extends Box {
    Crate(int n) { super(n); }
    public int weigh(int x) { return n * x - small; }
}

final class Barrel extends Crate {
    Barrel(int n) { super(n); }
    public int weigh(int x) { return 1000 / (x ^ n); }
}

/** Receivers of so many classes that a call is megamorphic. */
enum Fixed implements Scale {
    SAME { public int weigh(int x) { return x; } },
    HALF { public int weigh(int x) { return x >> 1; } },
    FLIP { public int weigh(int x) { return ~x; } },
    NONE { public int weigh(int x) { return 0; } };

    static final Scale[] ALL = values();
}

record Pair(int left, long right) {
    static final Pair NONE = new Pair(0, 0);
    static Pair unlessOdd(Pair p) { return (p.left & 1) == 0 ? new Pair(p.left, 1) : NONE; }
    Pair plus(Pair other) { return new Pair(left + other.left, right ^ other.right); }
}

class Failure extends RuntimeException {
    Failure() { super(null, null, false, false); }
}

/** Arrays for sweeps, whose lengths leave every remainder after whole vectors. */
class Fresh {
    private static final int SIZE = 200;
    private static final byte[] BYTES = new byte[SIZE];
    private static final short[] SHORTS = new short[SIZE];
    private static final char[] CHARS = new char[SIZE];
    private static final int[] INTS = new int[SIZE];
    private static final long[] LONGS = new long[SIZE];
    private static final float[] FLOATS = new float[SIZE];
    private static final double[] DOUBLES = new double[SIZE];
    private static final List<Object> made = new ArrayList<>();

    static {
        Random random = new Random(1);
        double[] odd = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Float.MIN_VALUE};
        for (int i = 0; i < SIZE; i++) {
            LONGS[i] = random.nextLong() >> random.nextInt(2) * 60;
            BYTES[i] = (byte) (SHORTS[i] = (short) (CHARS[i] = (char) (INTS[i] = (int) LONGS[i])));
            FLOATS[i] = (float) (DOUBLES[i] = i % 11 == 0 ? odd[i % odd.length] : INTS[i] / 7.0);
        }
    }

    private static int from() { return 13 * made.size(); }
    private static int to(int round) { return from() + 70 + round; }
    private static <T> T keep(T array) { made.add(array); return array; }

    static byte[] bytes(int round) { return keep(Arrays.copyOfRange(BYTES, from(), to(round))); }
    static short[] shorts(int round) { return keep(Arrays.copyOfRange(SHORTS, from(), to(round))); }
    static char[] chars(int round) { return keep(Arrays.copyOfRange(CHARS, from(), to(round))); }
    static int[] ints(int round) { return keep(Arrays.copyOfRange(INTS, from(), to(round))); }
    static long[] longs(int round) { return keep(Arrays.copyOfRange(LONGS, from(), to(round))); }
    static float[] floats(int round) { return keep(Arrays.copyOfRange(FLOATS, from(), to(round))); }
    static double[] doubles(int round) { return keep(Arrays.copyOfRange(DOUBLES, from(), to(round))); }

    static int hashAndForget() {
        int hash = Arrays.deepHashCode(made.toArray());
        made.clear();
        return hash;
    }
}

/** Wherever a Box has a reference or an array has its length, this has bits that lead nowhere. */
class Stone {
    int a = 0x7ffffff0, b = a, c = a, d = a, e = a, f = a, g = a, h = a, i = a, j = a;
}

/** What the loops of random_guards.py test and use. */
class Zoo {
    static final Class<?>[] BOXES = {Box.class, Crate.class};
    static final Class<?>[] KINDS = {Object.class, Scale.class, String.class, Box.class};
    static final Class<?>[] INT_ARRAYS = {int[].class, int[].class};
    static final int[] WILD = {Integer.MAX_VALUE - 3, -100_000_000, Integer.MIN_VALUE, 8};
    static final int[] TABLE = new int[8];
    static final Box[] ROW = new Box[8];
    static final Box FIRST = new Box(0);
    static final Object[] ANY = {FIRST, new Stone(), TABLE, null, ROW, new Crate(5), Box.class,
        Fixed.HALF, new long[] {-1, -1, -1}, Scale.class, new Stone()};

    static void reset() {
        for (int i = 0; i < ROW.length; i++) {
            reset(ROW[i] = i == 0 ? FIRST : i % 3 == 0 ? new Crate(i) : new Box(i), i);
            TABLE[i] = i * i;
        }
        reset((Box) ANY[5], 9);
    }

    private static void reset(Box box, int n) {
        box.n = n;
        box.link = FIRST;
    }

    static long hash() {
        long hash = Arrays.hashCode(TABLE);
        for (Box box : ROW) hash = hash * 31 + box.n;
        return hash;
    }
}

/** The ways of random_accesses.py into an array's bytes. */
class Views {
    static final VarHandle BIG_SHORTS = view(short[].class, true), LITTLE_SHORTS = view(short[].class, false);
    static final VarHandle BIG_CHARS = view(char[].class, true), LITTLE_CHARS = view(char[].class, false);
    static final VarHandle BIG_INTS = view(int[].class, true), LITTLE_INTS = view(int[].class, false);
    static final VarHandle BIG_LONGS = view(long[].class, true), LITTLE_LONGS = view(long[].class, false);
    static final byte[] OLD = new byte[16], OTHER = new byte[16];
    static final long BASE = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    static final Unsafe UNSAFE;
    static final long WIDE;
    private static byte[] keptBytes;

    static {
        try {
            var field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
            WIDE = UNSAFE.objectFieldOffset(Box.class.getDeclaredField("wide"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static VarHandle view(Class<?> type, boolean isBig) {
        return MethodHandles.byteArrayViewVarHandle(type, isBig ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    static long keep(byte[] bytes, int[] ints, long[] longs, Box box) {
        keptBytes = bytes;
        Programs.escaped = box;
        return Arrays.hashCode(bytes) + Arrays.hashCode(ints) + Arrays.hashCode(longs) + box.wide;
    }

    static long hashAndClear() {
        long hash = 31L * Arrays.hashCode(OLD) + Arrays.hashCode(OTHER);
        Arrays.fill(OLD, (byte) 0);
        Arrays.fill(OTHER, (byte) 0);
        return hash;
    }
}

/** The end of every generated method, apart so that javac reads it once. */
class Digest {
    static long of(int[] a, byte[] bytes) {
        long hash = 0;
        for (int k = 0; k < a.length; k++) hash = hash * 3 + a[k] + bytes[k];
        return hash;
    }

    static long of(Box x) { return x.n + x.wide + x.small + x.letter + Float.hashCode(x.share) + ofHeld(x); }

    static long ofHeld(Box x) {
        if (x.held instanceof int[] ints) return Arrays.hashCode(ints);
        return x.held instanceof Box box ? box.n : x.held instanceof Pair pair ? pair.left() : Objects.hashCode(x.held);
    }
}
