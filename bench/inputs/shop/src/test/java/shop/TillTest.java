package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class TillTest {
    @Test
    void takesTheBestDiscount() {
        Till till = new Till(Discount.percent(10), Discount.oneFreeIn(3)).scan("tea; 2.40; 3");
        assertEquals(new BigDecimal("4.80"), till.total());
        System.out.println(till.receipt());
    }

    @Test
    void startsEmpty() {
        assertEquals(BigDecimal.ZERO, new Till().total());
    }
}
