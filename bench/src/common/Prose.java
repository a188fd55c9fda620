import java.util.Random;

/** Made-up text in which, as in real text, a few words are common and most are rare. */
final class Prose {
    private static final String[] SYLLABLES = "ta ri mon el su ka vor in de lu pra os ni che ber a".split(" ");
    private final Random random;

    Prose(long seed) {
        random = new Random(seed);
    }

    int number(int limit) {
        return random.nextInt(limit);
    }

    String word() {
        StringBuilder word = new StringBuilder();
        for (int rank = 1 + random.nextInt(1 << 1 + random.nextInt(14)); rank > 0; rank /= SYLLABLES.length) {
            word.append(SYLLABLES[rank % SYLLABLES.length]);
        }
        return word.toString();
    }

    String words(int count) {
        StringBuilder text = new StringBuilder(word());
        for (int i = 1; i < count; i++) {
            text.append(random.nextInt(12) == 0 ? ". " : " ").append(word());
        }
        return text.toString();
    }
}
