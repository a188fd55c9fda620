import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Text, buffers, digests and large numbers. */
final class Library {
    static final List<String> WORDS =
        new Random(3).ints(10_000, 0, 1 << 30).mapToObj(i -> Integer.toString(i >> i % 24, 36)).toList();
    static final String TEXT = WORDS.stream().map(word -> word + (word.contains("a") ? "\n" : " "))
        .collect(Collectors.joining());
    private static final byte[] BYTES = TEXT.repeat(10).getBytes(UTF_8);

    private Library() {}

    static void addTo(Map<String, Idioms.Idiom> all) {
        all.put("string-builder", Library::stringBuilder);
        all.put("string-buffer", Library::stringBuffer);
        all.put("concatenation", Library::concatenation);
        all.put("char-at", Library::charAt);
        all.put("split", () -> TEXT.repeat(4).toUpperCase(Locale.ROOT).replace("AB", "x").split(" ").length);
        all.put("regex", () -> Pattern.compile("\\b([a-f]+\\d|\\d\\d)\\w*z").matcher(TEXT).results().count());
        all.put("format", Library::format);
        all.put("parse-numbers", Library::parseNumbers);
        all.put("intern", () -> WORDS.stream().mapToInt(word -> word.concat("s").intern().length()).sum());
        all.put("read-lines", Library::readLines);
        all.put("utf-8", () -> new String((TEXT + "\u20ac").repeat(8).getBytes(UTF_8), UTF_8).length());
        all.put("data-streams", Library::dataStreams);
        all.put("heap-buffer", () -> buffer(ByteBuffer.allocate(1 << 16)));
        all.put("direct-buffer", () -> buffer(ByteBuffer.allocateDirect(1 << 16)));
        all.put("base64", () -> Base64.getDecoder().decode(Base64.getEncoder().encode(BYTES)).length);
        all.put("md5", () -> digest("MD5"));
        all.put("sha-1", () -> digest("SHA-1"));
        all.put("sha-256", () -> digest("SHA-256"));
        all.put("sha-512", () -> digest("SHA-512"));
        all.put("crc-32", () -> checksum(new CRC32()));
        all.put("crc-32c", () -> checksum(new CRC32C()));
        all.put("big-decimal", Library::bigDecimal);
        all.put("big-integer", () -> BigInteger.valueOf(7).pow(20_000).toString().hashCode());
        all.put("dates", Library::dates);
        all.put("random", () -> new Random(4).doubles(200_000).filter(x -> x < 0.5).count());
        all.put("clock", Library::clock);
    }

    static long stringBuilder() {
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            sum += new StringBuilder().append("key").append(i).append('=').append(WORDS.get(i % 999)).toString().length();
        }
        return sum;
    }

    static long stringBuffer() {
        StringBuffer text = new StringBuffer();
        for (int i = 0; i < TEXT.length(); i++) text.append(TEXT.charAt(i)).append(", ");
        return text.length();
    }

    static long concatenation() {
        long sum = 0;
        for (int i = 0; i < 50_000; i++) sum += ("key" + i + '=' + WORDS.get(i % 999)).hashCode();
        return sum;
    }

    static long charAt() {
        int[] counts = new int[128];
        for (int round = 0; round < 30; round++) {
            for (int i = 0; i < TEXT.length(); i++) counts[TEXT.charAt(i)]++;
        }
        return Arrays.hashCode(counts);
    }

    static long format() {
        long sum = 0;
        for (int i = 0; i < 1500; i++) sum += String.format("%5d %s %.2f", i, "items", i / 7.0).length();
        return sum;
    }

    static long parseNumbers() {
        long sum = 0;
        for (int i = 0; i < 6000; i++) {
            sum += Long.parseLong(Long.toString(i * 99_991L)) + (long) Double.parseDouble(Double.toString(i / 7.0));
        }
        return sum;
    }

    static long readLines() throws IOException {
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(new ByteArrayInputStream(BYTES), UTF_8))) {
            return reader.lines().mapToInt(line -> line.trim().indexOf('a')).sum();
        }
    }

    static long dataStreams() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (String word : WORDS) {
            out.writeUTF(word);
            out.writeInt(word.length());
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        long sum = 0;
        while (in.available() > 0) sum += in.readUTF().length() + in.readInt();
        return sum;
    }

    static long buffer(ByteBuffer buffer) {
        long sum = 0;
        for (int round = 0; round < 40; round++) {
            buffer.clear();
            while (buffer.remaining() >= 13) buffer.putInt(round).putLong(sum).put((byte) 1);
            buffer.flip();
            while (buffer.hasRemaining()) sum += buffer.getInt() + buffer.getLong() % 7 + buffer.get();
            for (int i = 0; i < 16_000; i++) sum += buffer.getInt(4 * i);
        }
        return sum;
    }

    static long digest(String algorithm) throws NoSuchAlgorithmException {
        return Arrays.hashCode(MessageDigest.getInstance(algorithm).digest(BYTES));
    }

    static long checksum(Checksum checksum) {
        for (int round = 0; round < 20; round++) checksum.update(BYTES);
        return checksum.getValue();
    }

    static long bigDecimal() {
        BigDecimal total = BigDecimal.ZERO, rate = new BigDecimal("1.0375");
        for (int i = 1; i < 8000; i++) {
            total = total.add(BigDecimal.valueOf(i, 2).multiply(rate).divide(BigDecimal.valueOf(7), MathContext.DECIMAL64));
        }
        return total.longValue();
    }

    static long dates() {
        long sum = 0;
        for (int i = 0; i < 4000; i++) sum += LocalDate.parse(LocalDate.ofEpochDay(i * 3L).toString()).getDayOfYear();
        return sum;
    }

    static long clock() {
        long later = 0;
        for (int i = 0; i < 50_000; i++) later += System.nanoTime() <= System.nanoTime() ? 1 : 0;
        return later;
    }
}
