import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Building, searching and splitting text. */
final class Strings {
    static class BuilderBecomesPlusEquals extends Pair {
        final String[] words = words(600, 100);

        long before() {
            StringBuilder text = new StringBuilder();
            for (String word : words) text.append(word).append(' ');
            return text.toString().length();
        }

        long after() {
            String text = "";
            for (String word : words) text += word + ' ';
            return text.length();
        }
    }

    static class ConcatenationBecomesFormat extends Pair {
        final String[] words = words(2000, 100);

        long before() {
            long length = 0;
            for (int i = 0; i < words.length; i++) length += (words[i] + ": " + i).length();
            return length;
        }

        long after() {
            long length = 0;
            for (int i = 0; i < words.length; i++) length += String.format("%s: %d", words[i], i).length();
            return length;
        }
    }

    static class BuilderBecomesConcatenation extends Pair {
        final String[] words = words(10_000, 100), labels = new String[10_000];

        long before() {
            for (int i = 0; i < words.length; i++) {
                labels[i] = new StringBuilder().append("name=").append(words[i]).append(", id=").append(i).toString();
            }
            return labels[99].hashCode();
        }

        long after() {
            for (int i = 0; i < words.length; i++) labels[i] = "name=" + words[i] + ", id=" + i;
            return labels[99].hashCode();
        }
    }

    static class PatternIsCompiledEachTime extends Pair {
        static final Pattern NAME = Pattern.compile("[a-m]+[n-z]\\w*");
        final String[] words = words(3000, 1000);

        long before() {
            long matches = 0;
            for (String word : words) if (NAME.matcher(word).matches()) matches++;
            return matches;
        }

        long after() {
            long matches = 0;
            for (String word : words) if (word.matches("[a-m]+[n-z]\\w*")) matches++;
            return matches;
        }
    }

    static class ReplaceBecomesReplaceAll extends Pair {
        final String[] lines = lines(1500, 6, " ");

        long before() {
            long length = 0;
            for (String line : lines) length += line.replace(" ", "%20").length();
            return length;
        }

        long after() {
            long length = 0;
            for (String line : lines) length += line.replaceAll(" ", "%20").length();
            return length;
        }
    }

    static class SplitBecomesIndexOf extends Pair {
        final String[] lines = lines(3000, 8, ",");

        long before() {
            long length = 0;
            for (String line : lines) length += line.split(",")[1].length();
            return length;
        }

        long after() {
            long length = 0;
            for (String line : lines) {
                int start = line.indexOf(',') + 1;
                length += line.substring(start, line.indexOf(',', start)).length();
            }
            return length;
        }
    }

    static class SplitTakesAPattern extends Pair {
        final String[] lines = lines(1000, 8, " ");

        long before() {
            long fields = 0;
            for (String line : lines) fields += line.split(" ").length;
            return fields;
        }

        long after() {
            long fields = 0;
            for (String line : lines) fields += line.split("\\s+").length;
            return fields;
        }
    }

    static class TokenizerBecomesSplit extends Pair {
        final String text = String.join(" ", words(15_000, 5000));

        long before() {
            long length = 0;
            for (StringTokenizer rest = new StringTokenizer(text, " "); rest.hasMoreTokens(); ) length += rest.nextToken().length();
            return length;
        }

        long after() {
            long length = 0;
            for (String word : text.split(" ")) length += word.length();
            return length;
        }
    }

    static class ComparisonLowersBothSides extends Pair {
        final String[] words = words(10_000, 500);

        long before() {
            long same = 0;
            for (String word : words) if (word.equalsIgnoreCase("Content")) same++;
            return same;
        }

        long after() {
            long same = 0;
            for (String word : words) if (word.toLowerCase(Locale.ROOT).equals("Content".toLowerCase(Locale.ROOT))) same++;
            return same;
        }
    }

    static class SearchLoopBecomesIndexOf extends Pair {
        final String text = String.join("\n", lines(2000, 15, " "));

        long before() {
            long lines = 0;
            for (int i = 0; i < text.length(); i++) if (text.charAt(i) == '\n') lines++;
            return lines;
        }

        long after() {
            long lines = 0;
            for (int at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
            return lines;
        }
    }

    static class PrefixIsTestedBySubstring extends Pair {
        final String[] lines = lines(15_000, 3, "/");

        long before() {
            long hits = 0;
            for (String line : lines) if (line.startsWith("api")) hits++;
            return hits;
        }

        long after() {
            long hits = 0;
            for (String line : lines) if (line.substring(0, 3).equals("api")) hits++;
            return hits;
        }
    }

    static class CharAtBecomesToCharArray extends Pair {
        final String[] lines = lines(2000, 10, " ");

        long before() {
            long hash = 0;
            for (String line : lines) for (int i = 0; i < line.length(); i++) hash = hash * 37 + line.charAt(i);
            return hash;
        }

        long after() {
            long hash = 0;
            for (String line : lines) for (char c : line.toCharArray()) hash = hash * 37 + c;
            return hash;
        }
    }

    static class DisabledLogBuildsItsMessage extends Pair {
        final String[] words = words(5000, 500);
        final Map<String, Integer> counts = new HashMap<>();
        java.util.logging.Logger log = java.util.logging.Logger.getLogger("pairs");

        long before() {
            counts.clear();
            for (String word : words) {
                Supplier<String> message = () -> "counting " + word + " among " + counts.size();
                log.fine(message);
                counts.merge(word, 1, Integer::sum);
            }
            return counts.size();
        }

        long after() {
            counts.clear();
            for (String word : words) {
                log.fine("counting " + word + " among " + counts.size());
                counts.merge(word, 1, Integer::sum);
            }
            return counts.size();
        }
    }

    static class KeyIsBuiltAsText extends Pair {
        final int[] x = ints(10_000, 50), y = ints(10_000, 50);

        long before() {
            Map<Long, Integer> visits = new HashMap<>();
            for (int i = 0; i < x.length; i++) visits.merge(x[i] * 1000L + y[i], 1, Integer::sum);
            return visits.size();
        }

        long after() {
            Map<String, Integer> visits = new HashMap<>();
            for (int i = 0; i < x.length; i++) visits.merge(x[i] + "," + y[i], 1, Integer::sum);
            return visits.size();
        }
    }

    static class FormatterIsMadeEachTime extends Pair {
        static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("yyyy-MM-dd");

        long before() {
            long hash = 0;
            for (int day = 0; day < 1500; day++) hash += DAY.format(LocalDate.ofEpochDay(day)).hashCode();
            return hash;
        }

        long after() {
            long hash = 0;
            for (int day = 0; day < 1500; day++) {
                hash += DateTimeFormatter.ofPattern("yyyy-MM-dd").format(LocalDate.ofEpochDay(day)).hashCode();
            }
            return hash;
        }
    }

    static class CharsetIsNamedByText extends Pair {
        final String[] lines = lines(5000, 10, " ");

        long before() {
            long hash = 0;
            for (String line : lines) hash += java.util.Arrays.hashCode(line.getBytes(StandardCharsets.UTF_8));
            return hash;
        }

        long after() throws Exception {
            long hash = 0;
            for (String line : lines) hash += java.util.Arrays.hashCode(line.getBytes("UTF-8"));
            return hash;
        }
    }

    static class DigitsArePrepended extends Pair {
        final int[] values = ints(3000, 1 << 30);

        long before() {
            long hash = 0;
            for (int value : values) {
                StringBuilder digits = new StringBuilder();
                for (int rest = value; rest > 0; rest /= 3) digits.append((char) ('0' + rest % 3));
                hash += digits.reverse().toString().hashCode();
            }
            return hash;
        }

        long after() {
            long hash = 0;
            for (int value : values) {
                StringBuilder digits = new StringBuilder();
                for (int rest = value; rest > 0; rest /= 3) digits.insert(0, (char) ('0' + rest % 3));
                hash += digits.toString().hashCode();
            }
            return hash;
        }
    }

    static class ContainsBecomesFind extends Pair {
        static final Pattern ERROR = Pattern.compile("err");
        final String[] lines = lines(3000, 12, " ");

        long before() {
            long hits = 0;
            for (String line : lines) if (line.contains("err")) hits++;
            return hits;
        }

        long after() {
            long hits = 0;
            for (String line : lines) if (ERROR.matcher(line).find()) hits++;
            return hits;
        }
    }

    static class NamesAreInterned extends Pair {
        final String[] lines = lines(5000, 2, "=");
        final String[] names = new String[lines.length];

        long before() {
            for (int i = 0; i < lines.length; i++) names[i] = lines[i].substring(0, lines[i].indexOf('='));
            return names[7].hashCode();
        }

        long after() {
            for (int i = 0; i < lines.length; i++) names[i] = lines[i].substring(0, lines[i].indexOf('=')).intern();
            return names[7].hashCode();
        }
    }

    static class ChecksumBecomesDigest extends Pair {
        final byte[] bytes = String.join(" ", words(20_000, 500)).getBytes(StandardCharsets.UTF_8);

        long before() {
            java.util.zip.CRC32 crc = new java.util.zip.CRC32();
            for (int i = 0; i + 1000 <= bytes.length; i += 1000) crc.update(bytes, i, 1000);
            return crc.getValue() == 0 ? 0 : 32;
        }

        long after() throws Exception {
            java.security.MessageDigest digest = java.security.MessageDigest.getInstance("SHA-256");
            for (int i = 0; i + 1000 <= bytes.length; i += 1000) digest.update(bytes, i, 1000);
            return digest.digest().length;
        }
    }
}
