package shop;

import java.math.BigDecimal;
import java.math.RoundingMode;

public interface Discount {
    BigDecimal off(Item item);

    static Discount percent(int percent) {
        return item -> item.total().multiply(BigDecimal.valueOf(percent, 2)).setScale(2, RoundingMode.DOWN);
    }

    static Discount oneFreeIn(int count) {
        return item -> item.price().multiply(BigDecimal.valueOf(item.quantity() / count));
    }
}
