import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Library methods that a VM may replace with code of its own. */
final class Intrinsics {
    private static final int[] INTS = Numeric.INTS;
    private static final String LATIN = "a man, a plan, a canal ".repeat(200) + "a needle";
    private static final String WIDE = "\u03b1 man, \u03b1 plan, a canal ".repeat(200) + "\u03b1 needle";
    private static final String WIDE_TWIN = WIDE.substring(0, WIDE.length() - 1) + "!";
    private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(1 << 14);

    private Intrinsics() {}

    static void addTo(Map<String, Idioms.Idiom> all) {
        all.put("search-latin", Lanes.repeat(() -> LATIN.indexOf("a needle")));
        all.put("search-wide", Lanes.repeat(() -> WIDE.indexOf("\u03b1 needle")));
        all.put("search-mixed", Lanes.repeat(() -> WIDE.indexOf(" needle")));
        all.put("search-char", Lanes.repeat(() -> WIDE.indexOf('d') + LATIN.indexOf('d')));
        all.put("search-last", Lanes.repeat(() -> LATIN.lastIndexOf('z')));
        all.put("compare-wide", Lanes.repeat(() -> WIDE.compareTo(WIDE_TWIN)));
        all.put("compare-mixed", Lanes.repeat(() -> LATIN.compareTo(LATIN.substring(0, 4_000) + "\u03b1")));
        all.put("ignore-case", Lanes.repeat(() -> LATIN.equalsIgnoreCase(LATIN.toUpperCase()) ? 1 : 0));
        all.put("wide-from-chars", Lanes.repeat(() -> new String(WIDE.toCharArray()).length()));
        all.put("crc-32-direct", checksum(new CRC32()));
        all.put("crc-32c-direct", checksum(new CRC32C()));
        all.put("adler-32-direct", checksum(new Adler32()));
        all.put("sha-3", () -> MessageDigest.getInstance("SHA3-256").digest(new byte[1 << 17])[0]);
        all.put("remainder", () -> doubles(x -> x * 1e40 % 7.25));
        all.put("small-remainder", () -> doubles(x -> x % 360.0));
        all.put("log10", () -> doubles(x -> Math.log10(Math.abs(x) + 1)));
        all.put("tanh", () -> doubles(x -> Math.tanh(x * 1e-9) * 100));
        all.put("cbrt", () -> doubles(x -> Math.cbrt(x)));
        all.put("signum", () -> doubles(x -> Math.signum(x) + Math.copySign(2, x)));
        all.put("finite", () -> doubles(x -> Double.isFinite(x * 1e300) ? 1 : Double.compare(x, 3)));
        all.put("reverse-bits", () -> longs(x -> Long.reverse(x)));
        all.put("unsigned", () -> longs(x -> Long.divideUnsigned(x, x >>> 40 | 1) + Integer.remainderUnsigned((int) x, 1_001)));
        all.put("floor-division", () -> longs(x -> Math.floorMod(x, 1_000) + Math.floorDiv((int) x, 7)));
        all.put("character-classes", () -> longs(x -> Character.isDigit((char) (x & 127)) || Character.isWhitespace((char) (x & 63)) ? 1 : 0));
        all.put("identity-hash", () -> longs(x -> new Object().hashCode() == 0 ? 2 : 1));
        all.put("weak-references", () -> longs(x -> new WeakReference<>(LATIN).get().length()));
        all.put("weak-map", Intrinsics::weakMap);
        all.put("notify", Intrinsics::notifyNobody);
        all.put("native-call", () -> longs(x -> Runtime.getRuntime().maxMemory() > 0 ? 1 : 0));
        all.put("sort-doubles", () -> (long) Arrays.stream(INTS, 0, 20_000).asDoubleStream().sorted().skip(9).findFirst().orElse(0));
    }

    static Idioms.Idiom checksum(Checksum checksum) {
        return Lanes.repeat(() -> {
            checksum.reset();
            checksum.update(DIRECT.clear());
            return checksum.getValue();
        });
    }

    static long doubles(DoubleUnaryOperator function) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += (long) function.applyAsDouble(INTS[i]);
        return sum;
    }

    static long longs(LongUnaryOperator function) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += function.applyAsLong(INTS[i] * 0x9E3779B97F4A7C15L);
        return sum;
    }

    static long weakMap() {
        Map<Object, Integer> map = new WeakHashMap<>();
        Object[] keys = new Object[10_000];
        for (int i = 0; i < keys.length; i++) map.put(keys[i] = new Object(), i);
        long sum = 0;
        for (Object key : keys) sum += map.get(key);
        return sum;
    }

    static long notifyNobody() {
        for (int i = 0; i < 20_000; i++) {
            synchronized (DIRECT) {
                DIRECT.notifyAll();
            }
        }
        return 0;
    }
}
