import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Scanner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/** Reading and writing text and bytes. */
final class Encodings {
    abstract static class OnBytes extends Pair {
        final byte[] bytes = new byte[20_000];

        OnBytes() {
            random.nextBytes(bytes);
        }
    }

    static class StreamIsReadInBlocks extends OnBytes {
        long before() throws IOException {
            InputStream in = new ByteArrayInputStream(bytes);
            long sum = 0;
            for (int b; (b = in.read()) >= 0; ) sum = 31 * sum + b;
            return sum;
        }

        long after() throws IOException {
            InputStream in = new ByteArrayInputStream(bytes);
            byte[] block = new byte[1024];
            long sum = 0;
            for (int count; (count = in.read(block)) >= 0; ) for (int i = 0; i < count; i++) sum = 31 * sum + (block[i] & 0xff);
            return sum;
        }
    }

    static class ChecksumIsFedByBytes extends OnBytes {
        long before() {
            CRC32 crc = new CRC32();
            crc.update(bytes);
            return crc.getValue();
        }

        long after() {
            CRC32 crc = new CRC32();
            for (byte b : bytes) crc.update(b);
            return crc.getValue();
        }
    }

    static class HexTableBecomesHexFormat extends OnBytes {
        static final char[] DIGITS = "0123456789abcdef".toCharArray();

        long before() {
            char[] text = new char[2 * bytes.length];
            for (int i = 0; i < bytes.length; i++) {
                text[2 * i] = DIGITS[bytes[i] >> 4 & 15];
                text[2 * i + 1] = DIGITS[bytes[i] & 15];
            }
            return new String(text).charAt(999);
        }

        long after() { return HexFormat.of().formatHex(bytes).charAt(999); }
    }

    static class OutputGrowsByFixedSteps extends OnBytes {
        long gather(boolean doubles) {
            byte[] out = new byte[64];
            int size = 0;
            for (int from = 0; from < bytes.length; from += 20, size += 20) {
                if (size + 20 > out.length) out = Arrays.copyOf(out, doubles ? 2 * out.length : out.length + 64);
                System.arraycopy(bytes, from, out, size, 20);
            }
            return out[size - 1];
        }

        long before() { return gather(true); }
        long after() { return gather(false); }
    }

    static class DataStreamBecomesBuffer extends Pair {
        final int[] values = ints(5000, 1 << 30);

        long before() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream(4 * values.length);
            DataOutputStream out = new DataOutputStream(bytes);
            for (int value : values) out.writeInt(value);
            return bytes.toByteArray()[77];
        }

        long after() {
            ByteBuffer out = ByteBuffer.allocate(4 * values.length);
            for (int value : values) out.putInt(value);
            return out.array()[77];
        }
    }

    static class IntsGetVariableLengths extends Pair {
        final int[] values = Arrays.stream(ints(40_000, 1 << 28)).map(v -> v >> v % 28).toArray();
        final byte[] out = new byte[5 * values.length];

        long before() {
            int at = 0;
            for (int value : values) for (int shift = 0; shift < 32; shift += 8) out[at++] = (byte) (value >> shift);
            return out[0] & 0x7f;
        }

        long after() {
            int at = 0;
            for (int value : values) {
                for (; value > 0x7f; value >>>= 7) out[at++] = (byte) (value | 0x80);
                out[at++] = (byte) value;
            }
            return out[0] & 0x7f;
        }
    }

    abstract static class OnNumbers extends Pair {
        final String text = Arrays.stream(ints(2000, 1_000_000)).mapToObj(Integer::toString).collect(Collectors.joining("\n"));

        final long byLines() throws IOException {
            BufferedReader in = new BufferedReader(new StringReader(text));
            long sum = 0;
            for (String line; (line = in.readLine()) != null; ) sum += Integer.parseInt(line);
            return sum;
        }
    }

    static class ReaderBecomesScanner extends OnNumbers {
        long before() throws IOException { return byLines(); }

        long after() {
            long sum = 0;
            for (Scanner in = new Scanner(text); in.hasNextInt(); ) sum += in.nextInt();
            return sum;
        }
    }

    static class DigitsAreParsedInPlace extends OnNumbers {
        long before() throws IOException { return byLines(); }

        long after() {
            long sum = 0;
            int value = 0;
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                if (c == '\n') {
                    sum += value;
                    value = 0;
                } else {
                    value = 10 * value + c - '0';
                }
            }
            return sum + value;
        }
    }

    static class DatesAreParsedByTheLibrary extends Pair {
        final String[] dates = Arrays.stream(ints(1000, 20_000)).mapToObj(day -> LocalDate.ofEpochDay(day).toString()).toArray(String[]::new);

        long before() {
            long sum = 0;
            for (String date : dates) {
                sum += LocalDate.of(Integer.parseInt(date, 0, 4, 10), Integer.parseInt(date, 5, 7, 10), Integer.parseInt(date, 8, 10, 10)).getDayOfYear();
            }
            return sum;
        }

        long after() {
            long sum = 0;
            for (String date : dates) sum += LocalDate.parse(date).getDayOfYear();
            return sum;
        }
    }

    static class EscapingSkipsPlainText extends Pair {
        final String[] cells = lines(1500, 4, " ");

        static String escape(String text) {
            StringBuilder out = new StringBuilder();
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                if (c == '<') out.append("&lt;");
                else if (c == '&') out.append("&amp;");
                else out.append(c);
            }
            return out.toString();
        }

        long before() {
            long sum = 0;
            for (String cell : cells) sum += escape(cell).length();
            return sum;
        }

        long after() {
            long sum = 0;
            for (String cell : cells) sum += (cell.indexOf('<') < 0 && cell.indexOf('&') < 0 ? cell : escape(cell)).length();
            return sum;
        }
    }

    static class BuilderBecomesWriter extends Pair {
        final String[] words = words(6000, 400);

        long before() {
            StringBuilder out = new StringBuilder();
            for (String word : words) out.append(word).append(',');
            return out.toString().length();
        }

        long after() {
            StringWriter out = new StringWriter();
            for (String word : words) out.append(word).append(',');
            return out.toString().length();
        }
    }

    static class NamesAreCheckedByPattern extends Pair {
        static final Pattern NAME = Pattern.compile("[a-w][a-z0-9_]*");
        final String[] names = words(4000, 1000);

        static boolean isName(String name) {
            if (name.isEmpty() || name.charAt(0) < 'a' || name.charAt(0) > 'w') return false;
            for (int i = 1; i < name.length(); i++) {
                char c = name.charAt(i);
                if (!(c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '_')) return false;
            }
            return true;
        }

        long before() {
            long count = 0;
            for (String name : names) if (isName(name)) count++;
            return count;
        }

        long after() {
            long count = 0;
            for (String name : names) if (NAME.matcher(name).matches()) count++;
            return count;
        }
    }

    static class Latin1BecomesUtf8 extends Pair {
        final byte[][] messages = Arrays.stream(lines(1500, 12, " ")).map(line -> line.getBytes(StandardCharsets.US_ASCII)).toArray(byte[][]::new);

        long before() {
            long sum = 0;
            for (byte[] message : messages) sum += new String(message, StandardCharsets.ISO_8859_1).hashCode();
            return sum;
        }

        long after() {
            long sum = 0;
            for (byte[] message : messages) sum += new String(message, StandardCharsets.UTF_8).hashCode();
            return sum;
        }
    }

    static class FieldsAreTrimmedByStrip extends Pair {
        final String[] lines = lines(800, 6, " ; ");

        long before() {
            long sum = 0;
            for (String line : lines) for (String field : line.split(";")) sum += field.trim().length();
            return sum;
        }

        long after() {
            long sum = 0;
            for (String line : lines) for (String field : line.split(";")) sum += field.strip().length();
            return sum;
        }
    }
}
