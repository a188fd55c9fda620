// Phases in which nearly everything survives, between others in which nearly nothing does.
// @vm-args -Xmx96m
import static support.Check.*;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

public class GrowingData {
    static final class Item {
        final long[] payload = new long[100];
        final int hash = hashCode();
        final WeakReference<Item> self = new WeakReference<>(this);
        Integer later;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 4; round++) {
            List<Item> items = new ArrayList<>();
            for (int i = 0; i < 25_000; i++) {
                items.add(new Item());
                items.get(i).payload[99] = i;
                items.get(i / 2).later = 1000 + i;
            }
            churn(20);
            long digest = 0;
            boolean isIntact = true;
            for (Item item : items) {
                digest = mix(digest, item.payload[99] + (item.later == null ? 0 : item.later));
                isIntact &= item.hash == item.hashCode() && item.self.get() == item;
            }
            show("round " + round, digest, isIntact);
        }
    }
}
