package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class ItemTest {
    @Test
    void parses() {
        assertEquals(new BigDecimal("7.20"), Item.parse("tea; 2.40; 3").total());
    }

    @Test
    void refusesNothing() {
        assertThrows(IllegalArgumentException.class, () -> Item.parse("tea; 2.40; 0"));
    }
}
