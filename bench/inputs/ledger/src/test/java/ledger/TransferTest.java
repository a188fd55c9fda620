package ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.verify;

import org.junit.jupiter.api.Test;

class TransferTest {
    private final Journal journal = mock(Journal.class);
    private final Ledger ledger = spy(new Ledger(new Rates(), journal));

    @Test
    void movesMoney() {
        ledger.deposit("ada", "10", "EUR");
        assertTrue(ledger.transfer("ada", "bo", "2.50"));
        assertEquals("ada 7.50, bo 2.50", ledger.statement());
        verify(ledger).balance("ada");
    }

    @Test
    void refusesOverdrafts() {
        assertFalse(ledger.transfer("ada", "bo", "1"));
        verify(journal).record("ada", "refused");
    }

    /** Whichever VM runs the build must run its tests too. */
    @Test
    void runsOnTheChosenVm() {
        assertEquals(System.getProperty("chosen.vm"), System.getProperty("java.vm.name"));
    }
}
