import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToLongFunction;

/** The JDK's loops over strings, arrays and big numbers, which a VM may replace, on random input. */
public class LibraryLoops {
    static final Random RANDOM = new Random(1);
    static final String[] ALPHABETS = {"ab", "aaaaaaaaab\u00e9", "aaaaaaaaaaaaaaaaaaab\u0161\u6100"};

    static String text(int most) {
        String alphabet = ALPHABETS[RANDOM.nextInt(ALPHABETS.length)];
        char[] chars = new char[RANDOM.nextInt(most)];
        for (int i = 0; i < chars.length; i++) chars[i] = alphabet.charAt(RANDOM.nextInt(alphabet.length()));
        return new String(chars);
    }

    static long search(int round) {
        String start = text(70), a = start + text(3), b = start + text(3), word = text(5);
        int from = RANDOM.nextInt(80) - 5;
        return Arrays.hashCode(new int[] {a.equals(b) ? 1 : 0, a.compareTo(b), a.hashCode(), a.indexOf(word),
            a.indexOf(word, from), a.indexOf('b', from), a.indexOf('\u00e9'), a.indexOf('\u6100', from),
            new StringBuilder(a).indexOf(word, from), Arrays.mismatch(a.toCharArray(), b.toCharArray()),
            Arrays.compare(a.getBytes(UTF_8), b.getBytes(UTF_8))});
    }

    static long transcode(int round) {
        String text = text(90);
        char[] chars = new char[100];
        text.getChars(text.length() / 3, text.length(), chars, round % 7);
        StringBuilder builder = new StringBuilder(text).append('\u0161');
        builder.setLength(text.length());
        return Arrays.deepHashCode(new Object[] {chars, builder.toString(), text.getBytes(ISO_8859_1),
            new String(text.getBytes(UTF_8), UTF_8), US_ASCII.encode(CharBuffer.wrap(text.toCharArray())),
            ISO_8859_1.encode(CharBuffer.wrap(text.toCharArray()))});
    }

    /** Copies fail only in the late rounds, once the code is hot. */
    static long copy(int round) {
        Object[] objects = {"a", "b", null, "c", round > 15_000 ? 1 : "d", "e"};
        String[] strings = new String[6];
        long[] longs = {1, 2, 3, 4, 5, round};
        try {
            System.arraycopy(longs, round % 3, longs, 1, round > 18_000 ? round % 8 - 1 : 3);
            System.arraycopy(objects, 0, strings, 0, round % 7);
            System.arraycopy(strings, 0, objects, 2, 3);
        } catch (ArrayStoreException | IndexOutOfBoundsException e) {
            longs[0] = e.getMessage().hashCode();
        }
        return Arrays.deepHashCode(new Object[] {objects, strings, longs});
    }

    /** Half are all ones, for the longest carries. */
    static BigInteger number(int mostBits) {
        int bits = 1 + RANDOM.nextInt(mostBits);
        return RANDOM.nextBoolean() ? new BigInteger(bits, RANDOM) : BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
    }

    static long multiply(int round) {
        BigInteger a = number(round % 50 == 0 ? 40_000 : 3000), b = number(3000);
        BigInteger modulus = number(round % 50 == 1 ? 6000 : 700).setBit(0);
        return Arrays.asList(a.multiply(b), b.multiply(b), b.modPow(number(40), modulus)).hashCode();
    }

    static void run(String name, int rounds, IntToLongFunction test) {
        long hash = 0;
        for (int round = 0; round < rounds; round++) hash = hash * 31 + test.applyAsLong(round);
        System.out.println(name + ": " + hash);
    }

    public static void main(String[] args) {
        run("search", 20_000, LibraryLoops::search);
        run("transcode", 20_000, LibraryLoops::transcode);
        run("copy", 20_000, LibraryLoops::copy);
        run("multiply", 1000, LibraryLoops::multiply);
        double[] edges = {Double.NaN, Double.NEGATIVE_INFINITY, -2, -1, -0.0, 0, 1, 2, Double.POSITIVE_INFINITY};
        for (double x : edges) {
            System.out.println(Arrays.toString(Arrays.stream(edges).map(y -> Math.pow(x, y)).toArray()));
        }
    }
}
