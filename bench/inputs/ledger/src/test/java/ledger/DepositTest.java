package ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyZeroInteractions;
import static org.mockito.Mockito.when;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class DepositTest {
    private final Rates rates = mock(Rates.class);
    private final Journal journal = mock(Journal.class);
    private final Ledger ledger = new Ledger(rates, journal);

    @Test
    void convertsOtherCurrencies() {
        when(rates.toEuros("SEK")).thenReturn(new BigDecimal("0.087"));
        ledger.deposit("ada", "200", "SEK");
        assertEquals(new BigDecimal("17.40"), ledger.balance("ada"));
        verify(journal).record("ada", "+200 SEK");
    }

    @Test
    void refusesNegativeAmounts() {
        assertThrows(IllegalArgumentException.class, () -> ledger.deposit("ada", "-1", "EUR"));
        verifyZeroInteractions(rates, journal);
    }

    @Test
    void realRatesStayReal() {
        assertThrows(IllegalStateException.class, () -> new Rates().toEuros("SEK"));
    }
}
