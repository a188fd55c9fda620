import static jdk.incubator.vector.VectorOperators.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import jdk.incubator.vector.*;

/** Kernels of the Vector API, of the kinds that search engines, parsers and numeric libraries have. */
public final class Kernels {
    private static final int N = 4_096, ROUNDS = 200, SIDE = 64;
    private static final VectorSpecies<Float> F = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Double> D = DoubleVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Byte> B = ByteVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Short> S = ShortVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Integer> I = IntVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Long> L = LongVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Byte> BYTE_PER_INT =
        VectorSpecies.of(byte.class, VectorShape.forBitSize(Math.max(64, I.vectorBitSize() / 4)));
    private static final VectorShuffle<Integer> REVERSED = VectorShuffle.fromOp(I, i -> I.length() - 1 - i);
    private static final ByteVector HEX_DIGITS = ByteVector.fromArray(B, "0123456789abcdef".repeat(4).getBytes(), 0);

    private static final float[] X = new float[N], Y = new float[N], Z = new float[N];
    private static final double[] U = new double[N], V = new double[N];
    private static final byte[] TEXT = new byte[N], BYTES = new byte[N], OUT_BYTES = new byte[N];
    private static final short[] SHORTS = new short[N], OUT_SHORTS = new short[N];
    private static final int[] INTS = new int[N], PLACES = new int[N], OUT_INTS = new int[N];
    private static final long[] LONGS = new long[N], OUT_LONGS = new long[N];
    private static final MemorySegment NATIVE = Arena.global().allocate(4L * N, 64);

    static {
        Random random = new Random(1);
        for (int i = 0; i < N; i++) {
            // Small whole numbers, so that a sum is the same in any order.
            U[i] = X[i] = random.nextInt(16) - 8;
            Y[i] = random.nextInt(16) - 8;
            TEXT[i] = (byte) (random.nextInt(40) == 0 ? '\n' : ' ' + random.nextInt(90));
            LONGS[i] = random.nextLong();
            INTS[i] = random.nextInt();
            BYTES[i] = (byte) INTS[i];
            SHORTS[i] = (short) INTS[i];
            PLACES[i] = random.nextInt(N);
            NATIVE.setAtIndex(ValueLayout.JAVA_FLOAT, i, Y[i]);
        }
    }

    private Kernels() {}

    static long saxpy(float a, float[] x, float[] y, float[] z) {
        for (int i = 0; i < F.loopBound(x.length); i += F.length())
            FloatVector.fromArray(F, x, i).mul(a).add(FloatVector.fromArray(F, y, i)).intoArray(z, i);
        return (long) z[7];
    }

    static long dot(float[] x, float[] y) {
        FloatVector sum = FloatVector.zero(F);
        for (int i = 0; i < F.loopBound(x.length); i += F.length())
            sum = FloatVector.fromArray(F, x, i).fma(FloatVector.fromArray(F, y, i), sum);
        return (long) sum.reduceLanes(ADD);
    }

    static float distance(float[] x, float[] y, int start, int length) {
        FloatVector first = FloatVector.zero(F), second = first;
        for (int i = start; i < start + length; i += 2 * F.length()) {
            FloatVector a = FloatVector.fromArray(F, x, i).sub(FloatVector.fromArray(F, y, i));
            FloatVector b = FloatVector.fromArray(F, x, i + F.length()).sub(FloatVector.fromArray(F, y, i + F.length()));
            first = a.fma(a, first);
            second = b.fma(b, second);
        }
        return first.add(second).reduceLanes(ADD);
    }

    static long distances() {
        long total = 0;
        for (int start = 0; start < N; start += 128) total += (long) distance(X, Y, start, 128);
        return total;
    }

    static long segmentDot(MemorySegment x, float[] y) {
        FloatVector sum = FloatVector.zero(F);
        for (int i = 0; i < F.loopBound(y.length); i += F.length())
            sum = sum.add(FloatVector.fromMemorySegment(F, x, 4L * i, ByteOrder.nativeOrder()).mul(FloatVector.fromArray(F, y, i)));
        return (long) sum.reduceLanes(ADD);
    }

    static long segmentScale(MemorySegment x) {
        for (long at = 0; at < x.byteSize(); at += F.vectorByteSize())
            FloatVector.fromMemorySegment(F, x, at, ByteOrder.nativeOrder()).abs().intoMemorySegment(x, at, ByteOrder.nativeOrder());
        return (long) x.get(ValueLayout.JAVA_FLOAT, 28);
    }

    static long byteDot(byte[] x, byte[] y) {
        IntVector sum = IntVector.zero(I);
        for (int i = 0; i < BYTE_PER_INT.loopBound(x.length); i += I.length()) {
            if (i + BYTE_PER_INT.length() > x.length) break;
            Vector<Integer> a = ByteVector.fromArray(BYTE_PER_INT, x, i).convertShape(B2I, I, 0);
            sum = sum.add(a.mul(ByteVector.fromArray(BYTE_PER_INT, y, i).convertShape(B2I, I, 0)));
        }
        return sum.reduceLanes(ADD);
    }

    static long matrix(float[] a, float[] b, float[] c) {
        for (int row = 0; row < 8; row++) {
            for (int column = 0; column < SIDE; column += F.length()) {
                FloatVector sum = FloatVector.zero(F);
                for (int k = 0; k < SIDE; k++)
                    sum = FloatVector.broadcast(F, a[row * SIDE + k]).fma(FloatVector.fromArray(F, b, k * SIDE + column), sum);
                sum.intoArray(c, row * SIDE + column);
            }
        }
        return (long) c[7];
    }

    static long polynomial(double[] x, double[] y) {
        for (int i = 0; i < D.loopBound(x.length); i += D.length()) {
            DoubleVector v = DoubleVector.fromArray(D, x, i);
            v.mul(0.25).add(1.5).mul(v).sub(2).mul(v).add(7).abs().sqrt().intoArray(y, i);
        }
        return (long) (y[7] * 1000);
    }

    static long mandelbrot() {
        long total = 0;
        for (int i = 0; i < 128; i += D.length()) {
            DoubleVector real = DoubleVector.broadcast(D, i).addIndex(1).div(64).sub(1.5), x = real, y = DoubleVector.zero(D);
            for (int step = 0; step < 50; step++) {
                DoubleVector xx = x.mul(x), yy = y.mul(y);
                VectorMask<Double> inside = xx.add(yy).lt(4);
                if (!inside.anyTrue()) break;
                total += inside.trueCount();
                y = y.blend(x.mul(y).mul(2).add(0.3), inside);
                x = x.blend(xx.sub(yy).add(real), inside);
            }
        }
        return total;
    }

    static long maskedTail(float[] x, float[] z) {
        for (int length = 100; length < 130; length++) {
            for (int i = 0; i < length; i += F.length()) {
                VectorMask<Float> inRange = F.indexInRange(i, length);
                FloatVector.fromArray(F, x, i, inRange).neg().intoArray(z, i, inRange);
            }
        }
        return (long) z[7];
    }

    static long clamp(int[] x, int[] y) {
        for (int i = 0; i < I.loopBound(x.length); i += I.length()) {
            IntVector v = IntVector.fromArray(I, x, i);
            v.add(1000, v.lt(0)).max(-1 << 20).min(1 << 20).intoArray(y, i);
        }
        return y[7];
    }

    static long maximum(float[] x) {
        FloatVector most = FloatVector.broadcast(F, Float.NEGATIVE_INFINITY);
        for (int i = 0; i < F.loopBound(x.length); i += F.length()) most = most.max(FloatVector.fromArray(F, x, i));
        return (long) most.reduceLanes(MAX);
    }

    static long countLines(byte[] text) {
        long count = 0;
        for (int i = 0; i < B.loopBound(text.length); i += B.length())
            count += ByteVector.fromArray(B, text, i).eq((byte) '\n').trueCount();
        return count;
    }

    static long splitLines(byte[] text) {
        long total = 0;
        for (int i = 0; i + B.length() <= text.length; ) {
            int first = ByteVector.fromArray(B, text, i).eq((byte) '\n').firstTrue();
            if (first < B.length()) total += i + first;
            i += Math.min(first + 1, B.length());
        }
        return total;
    }

    static long upperCase(byte[] text, byte[] out) {
        for (int i = 0; i < B.loopBound(text.length); i += B.length()) {
            ByteVector v = ByteVector.fromArray(B, text, i);
            v.sub((byte) 32, v.compare(GE, (byte) 'a').and(v.compare(LE, (byte) 'z'))).intoArray(out, i);
        }
        return out[7];
    }

    static long hexDigits(byte[] bytes, byte[] out) {
        for (int i = 0; i < B.loopBound(bytes.length); i += B.length())
            ByteVector.fromArray(B, bytes, i).lanewise(LSHR, 4).selectFrom(HEX_DIGITS).intoArray(out, i);
        return out[7];
    }

    static long mixAudio(short[] x, short[] out) {
        for (int i = 0; i < S.loopBound(x.length); i += S.length()) {
            ShortVector v = ShortVector.fromArray(S, x, i);
            v.lanewise(ASHR, 2).mul((short) 3).add(v.abs().lanewise(LSHR, 4)).intoArray(out, i);
        }
        return out[7];
    }

    static long hashInts(int[] x, int[] out) {
        for (int i = 0; i < I.loopBound(x.length); i += I.length()) {
            IntVector h = IntVector.fromArray(I, x, i).mul(0xcc9e2d51).lanewise(ROL, 15).mul(0x1b873593);
            h.lanewise(XOR, h.lanewise(LSHR, 16)).intoArray(out, i);
        }
        return out[7];
    }

    static long hashLongs(long[] x, long[] out) {
        for (int i = 0; i < L.loopBound(x.length); i += L.length()) {
            LongVector h = LongVector.fromArray(L, x, i);
            h.lanewise(XOR, h.lanewise(LSHR, 33)).mul(0xff51afd7ed558ccdL).intoArray(out, i);
        }
        return out[7];
    }

    static long countBits(long[] x) {
        LongVector sum = LongVector.zero(L);
        for (int i = 0; i < L.loopBound(x.length); i += L.length()) sum = sum.add(LongVector.fromArray(L, x, i).lanewise(BIT_COUNT));
        return sum.reduceLanes(ADD);
    }

    static long reverse(int[] x, int[] out) {
        for (int i = 0; i < I.loopBound(x.length); i += I.length())
            IntVector.fromArray(I, x, i).rearrange(REVERSED).intoArray(out, x.length - I.length() - i);
        return out[7];
    }

    static long filter(int[] x, int[] out) {
        int count = 0;
        for (int i = 0; i < I.loopBound(x.length); i += I.length()) {
            IntVector v = IntVector.fromArray(I, x, i);
            VectorMask<Integer> kept = v.compare(GT, 0);
            v.compress(kept).intoArray(out, count);
            count += kept.trueCount();
        }
        return count + out[7];
    }

    static long gather(float[] x, int[] places, float[] out) {
        for (int i = 0; i < F.loopBound(places.length); i += F.length())
            FloatVector.fromArray(F, x, 0, places, i).intoArray(out, i);
        return (long) out[7];
    }

    static long quantize(float[] x, int[] out) {
        for (int i = 0; i < F.loopBound(x.length); i += F.length())
            ((IntVector) FloatVector.fromArray(F, x, i).mul(12.7f).convert(F2I, 0)).intoArray(out, i);
        return out[7];
    }

    static long exponential(float[] x, float[] out) {
        for (int i = 0; i < N / 8; i += F.length()) FloatVector.fromArray(F, x, i).lanewise(EXP).intoArray(out, i);
        return (long) out[7];
    }

    public static void main(String[] names) throws Throwable {
        Map<String, Idioms.Idiom> all = new LinkedHashMap<>();
        all.put("saxpy", () -> saxpy(3, X, Y, Z));
        all.put("dot", () -> dot(X, Y));
        all.put("distances", Kernels::distances);
        all.put("segment-dot", () -> segmentDot(NATIVE, X));
        all.put("segment-scale", () -> segmentScale(NATIVE));
        all.put("byte-dot", () -> byteDot(BYTES, TEXT));
        all.put("matrix", () -> matrix(X, Y, Z));
        all.put("polynomial", () -> polynomial(U, V));
        all.put("mandelbrot", Kernels::mandelbrot);
        all.put("masked-tail", () -> maskedTail(X, Z));
        all.put("clamp", () -> clamp(INTS, OUT_INTS));
        all.put("maximum", () -> maximum(X));
        all.put("count-lines", () -> countLines(TEXT));
        all.put("split-lines", () -> splitLines(TEXT));
        all.put("upper-case", () -> upperCase(TEXT, OUT_BYTES));
        all.put("hex-digits", () -> hexDigits(BYTES, OUT_BYTES));
        all.put("mix-audio", () -> mixAudio(SHORTS, OUT_SHORTS));
        all.put("hash-ints", () -> hashInts(INTS, OUT_INTS));
        all.put("hash-longs", () -> hashLongs(LONGS, OUT_LONGS));
        all.put("count-bits", () -> countBits(LONGS));
        all.put("reverse", () -> reverse(INTS, OUT_INTS));
        all.put("filter", () -> filter(INTS, OUT_INTS));
        all.put("gather", () -> gather(X, PLACES, Z));
        all.put("quantize", () -> quantize(X, OUT_INTS));
        all.put("exponential", () -> exponential(X, Z));
        all.replaceAll((name, once) -> () -> {
            long sum = 0;
            for (int round = 0; round < ROUNDS; round++) sum += once.run();
            return sum;
        });
        Idioms.time(all, names);
    }
}
