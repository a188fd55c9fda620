import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** A cache with turnover: a request renders some entries, and replaces some others at random. */
final class CacheService implements Service {
    record Item(String title, byte[] body) {}

    /** With its key, its place in the map, and a body of the mean length. */
    static final int ITEM_BYTES = 420;
    static final int READS = 16;
    static final int WRITES = 8;

    final SplittableRandom random = new SplittableRandom(19);
    final Map<Integer, Item> items;
    final int count;

    CacheService(long liveBytes) {
        count = (int) (liveBytes / ITEM_BYTES);
        items = new HashMap<>(count / 3 * 4 + 4);
        for (int key = 0; key < count; key++) {
            items.put(key, newItem(key));
        }
    }

    Item newItem(int key) {
        byte[] body = new byte[random.nextInt(64, 448)];
        body[key % body.length] = (byte) key;
        return new Item("item " + key, body);
    }

    String answer() {
        StringBuilder page = new StringBuilder();
        for (int i = 0; i < READS; i++) {
            Item item = items.get(random.nextInt(count));
            page.append("<li>" + item.title() + " has " + item.body().length + " bytes</li>");
        }
        for (int i = 0; i < WRITES; i++) {
            int key = random.nextInt(count);
            items.put(key, newItem(key));
        }
        return page.toString();
    }

    @Override
    public long serve() {
        return answer().hashCode();
    }
}
