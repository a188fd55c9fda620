import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.CharBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's loops over strings, arrays, numbers and ciphers, which a VM may replace, on random input. */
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

    /** So do fills. The array grows old, and is read a round after it was given new objects. */
    static final Object[] FILLED = new CharSequence[700];

    static long fill(int round) {
        long hash = Arrays.hashCode(FILLED);
        int from = RANDOM.nextInt(FILLED.length), end = from + RANDOM.nextInt(FILLED.length - from + 1);
        try {
            if (round % 9 == 0) Arrays.fill(FILLED, round % 2 == 0 ? null : "all " + round);
            Arrays.fill(FILLED, from, round > 18_000 ? end + round % 5 - 2 : end, "some " + round);
            if (round > 15_000) Arrays.fill(FILLED, from, from + round % 2, round);
        } catch (ArrayStoreException | IndexOutOfBoundsException | IllegalArgumentException e) {
            hash += e.getClass().getName().hashCode();
        }
        return hash;
    }

    static long remainder(int round) {
        double x = Double.longBitsToDouble(RANDOM.nextLong()), y = Double.longBitsToDouble(RANDOM.nextLong());
        return Arrays.hashCode(new double[] {x % y, x % (x / (1L << round % 64) * 0.7), (float) x % (float) y, x % 7.25, x % x});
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

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static long checksum(int round) {
        byte[] data = bytes(round % 500 == 0 ? 50_000 : 400);
        if (round % 1000 == 0) Arrays.fill(data, (byte) -1);
        int cut = RANDOM.nextInt(300);
        long hash = 0;
        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            sum.update(data, 1, cut);
            sum.update(data, cut, data.length - cut);
            hash = hash * 31 + sum.getValue();
        }
        return hash;
    }

    static long digest(int round) {
        byte[] data = bytes(700);
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-" + new int[] {1, 224, 256, 384, 512}[round % 5]);
            digest.update(data, round % 7, RANDOM.nextInt(690));
            return Arrays.hashCode(digest.digest()) + Arrays.hashCode(digest.digest(data));
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    /** The counter starts near the end of its low half. */
    static long encrypt(int round) {
        try {
            String mode = new String[] {"CTR/NoPadding", "CBC/PKCS5Padding", "GCM/NoPadding", "ECB/PKCS5Padding"}[round % 4];
            byte[] start = bytes(16), data = bytes(RANDOM.nextInt(400));
            Arrays.fill(start, 8, 15, (byte) -1);
            SecretKeySpec key = new SecretKeySpec(bytes(16 + 8 * (round % 3)), "AES");
            AlgorithmParameterSpec parameters = mode.startsWith("GCM") ? new GCMParameterSpec(128, start)
                    : mode.startsWith("ECB") ? null : new IvParameterSpec(start);
            Cipher cipher = Cipher.getInstance("AES/" + mode);
            cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
            byte[] secret = new byte[cipher.getOutputSize(data.length)];
            int cut = data.length / 3, done = cipher.update(data, 0, cut, secret);
            cipher.doFinal(data, cut, data.length - cut, secret, done);
            cipher.init(Cipher.DECRYPT_MODE, key, parameters);
            return Arrays.deepHashCode(new Object[] {secret, cipher.doFinal(secret)});
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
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
        run("fill", 20_000, LibraryLoops::fill);
        run("remainder", 20_000, LibraryLoops::remainder);
        run("checksum", 5000, LibraryLoops::checksum);
        run("digest", 4000, LibraryLoops::digest);
        run("encrypt", 6000, LibraryLoops::encrypt);
        run("multiply", 1000, LibraryLoops::multiply);
        double[] edges = {Double.NaN, Double.NEGATIVE_INFINITY, -2, -1, -0.0, 0, 1, 2, Double.POSITIVE_INFINITY};
        for (double x : edges) {
            System.out.println(Arrays.toString(Arrays.stream(edges).map(y -> Math.pow(x, y)).toArray()));
        }
    }
}
