package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tally.Counts;
import tally.Tally;

class TillTest {
    private final Till till = new Till(Map.of("tea", 300, "rye", 250, "fig", 40));

    private static List<String> basket(int rounds) {
        List<String> basket = new ArrayList<>();
        for (int i = 0; i < rounds; i++) basket.addAll(List.of("tea", "rye", "fig"));
        return basket;
    }

    @Test
    void everyThirdItemIsFree() {
        assertEquals(2 * 590, till.total(basket(3)));
    }

    @Test
    void aLargeBasketStaysWithinItsBudget() {
        assumeTrue(Tally.isCounting(), "budgets are checked only on Tally");
        List<String> basket = basket(1_000);
        Counts counts = Tally.measureWarm(() -> till.total(basket));
        assertTrue(counts.bytecodes() <= 300L * basket.size(), counts::toString);
        assertTrue(counts.allocatedBytes() <= 1_000, counts::toString);
    }
}
