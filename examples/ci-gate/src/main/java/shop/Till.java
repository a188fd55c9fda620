package shop;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Prices a basket. Every third item of a kind is free. */
public final class Till {
    private final Map<String, Integer> pricesInCents;

    public Till(Map<String, Integer> pricesInCents) {
        this.pricesInCents = new HashMap<>(pricesInCents);
    }

    public long total(List<String> basket) {
        Map<String, int[]> quantities = new HashMap<>();
        long total = 0;
        for (String item : basket) {
            int[] quantity = quantities.computeIfAbsent(item, absent -> new int[1]);
            int price = pricesInCents.get(item);
            if (++quantity[0] % 3 == 0) continue;
            total += price;
        }
        return total;
    }
}
