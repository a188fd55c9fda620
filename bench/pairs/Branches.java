import java.util.Arrays;

/** Conditions that are easy or hard to predict. */
final class Branches {
    static class FilteredDataIsNoLongerSorted extends Pair {
        final int[] shuffled = ints(200_000, 256), sorted = Arrays.stream(shuffled).sorted().toArray();
        final int[] kept = new int[shuffled.length];

        long keepLarge(int[] values) {
            int count = 0;
            for (int value : values) if (value >= 128) kept[count++] = value;
            return count;
        }

        long before() { return keepLarge(sorted); }
        long after() { return keepLarge(shuffled); }
    }

    static class SummedDataIsNoLongerSorted extends Pair {
        final int[] shuffled = ints(200_000, 256), sorted = Arrays.stream(shuffled).sorted().toArray();

        static long sumLarge(int[] values) {
            long sum = 0;
            for (int value : values) if (value >= 128) sum += value;
            return sum;
        }

        long before() { return sumLarge(sorted); }
        long after() { return sumLarge(shuffled); }
    }

    static class FilterLosesItsBranch extends Pair {
        final int[] values = ints(200_000, 256), kept = new int[values.length + 1];

        long before() {
            int count = 0;
            for (int value : values) if (value < 100) kept[count++] = value;
            return count;
        }

        long after() {
            int count = 0;
            for (int value : values) {
                kept[count] = value;
                count += (value - 100) >>> 31;
            }
            return count;
        }
    }

    static class SwitchBecomesTable extends Pair {
        final int[] codes = ints(100_000, 6), rates = {3, 14, 15, 92, 65, 35};

        long before() {
            long sum = 0;
            for (int code : codes) {
                sum += switch (code) {
                    case 0 -> 3;
                    case 1 -> 14;
                    case 2 -> 15;
                    case 3 -> 92;
                    case 4 -> 65;
                    default -> 35;
                };
            }
            return sum;
        }

        long after() {
            long sum = 0;
            for (int code : codes) sum += rates[code];
            return sum;
        }
    }

    static class IfChainBecomesSwitch extends Pair {
        final int[] codes = ints(60_000, 5);
        final long[] state = new long[5];

        long before() {
            Arrays.fill(state, 1);
            for (int code : codes) {
                if (code == 0) state[0] += state[1];
                else if (code == 1) state[1] ^= state[2];
                else if (code == 2) state[2] *= 3;
                else if (code == 3) state[3] -= state[0];
                else state[4]++;
            }
            return state[3];
        }

        long after() {
            Arrays.fill(state, 1);
            for (int code : codes) {
                switch (code) {
                    case 0 -> state[0] += state[1];
                    case 1 -> state[1] ^= state[2];
                    case 2 -> state[2] *= 3;
                    case 3 -> state[3] -= state[0];
                    default -> state[4]++;
                }
            }
            return state[3];
        }
    }

    static class RareTestComesFirst extends Pair {
        final int[] age = ints(150_000, 100), score = ints(150_000, 1000), hits = new int[100];

        long before() {
            Arrays.fill(hits, 0);
            for (int i = 0; i < age.length; i++) if (age[i] < 50 && score[i] < 5) hits[age[i]]++;
            return hits[7];
        }

        long after() {
            Arrays.fill(hits, 0);
            for (int i = 0; i < age.length; i++) if (score[i] < 5 && age[i] < 50) hits[age[i]]++;
            return hits[7];
        }
    }

    static class TernaryBecomesMathMax extends Pair {
        final int[] a = ints(100_000, 1000), b = ints(100_000, 1000);

        long before() {
            long hash = 0;
            for (int i = 0; i < a.length; i++) hash = hash * 31 + (a[i] > b[i] ? a[i] : b[i]);
            return hash;
        }

        long after() {
            long hash = 0;
            for (int i = 0; i < a.length; i++) hash = hash * 31 + Math.max(a[i], b[i]);
            return hash;
        }
    }

    static class VowelTestBecomesLookup extends Pair {
        final char[] text = String.join(" ", words(20_000, 20_000)).toCharArray();
        final int[] isVowel = new int[128];

        VowelTestBecomesLookup() {
            for (char vowel : "aeiou".toCharArray()) isVowel[vowel] = 1;
        }

        long before() {
            long vowels = 0;
            for (char c : text) if (c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u') vowels++;
            return vowels;
        }

        long after() {
            long vowels = 0;
            for (char c : text) vowels += isVowel[c];
            return vowels;
        }
    }

    static class PatternBecomesPeriodic extends Pair {
        final boolean[] halves = new boolean[120_000], thirds = new boolean[120_000];
        final int[] bins = new int[256];

        PatternBecomesPeriodic() {
            for (int i = 0; i < halves.length; i++) {
                halves[i] = i < halves.length / 3;
                thirds[i] = i % 3 == 0;
            }
        }

        long count(boolean[] flags) {
            long chosen = 0;
            for (int i = 0; i < flags.length; i++) {
                if (flags[i]) bins[(int) chosen++ & 255] = i;
            }
            return chosen;
        }

        long before() { return count(halves); }
        long after() { return count(thirds); }
    }

    static class SearchNoLongerStopsEarly extends Pair {
        final int[][] rows = new int[5000][];

        SearchNoLongerStopsEarly() {
            Arrays.setAll(rows, i -> ints(200, 30));
        }

        long before() {
            long found = 0;
            for (int[] row : rows) {
                for (int value : row) {
                    if (value == 0) {
                        found++;
                        break;
                    }
                }
            }
            return found;
        }

        long after() {
            long found = 0;
            for (int[] row : rows) {
                boolean has = false;
                for (int value : row) if (value == 0) has = true;
                if (has) found++;
            }
            return found;
        }
    }
}
