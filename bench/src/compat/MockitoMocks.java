import static org.mockito.Mockito.anyString;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

/** Mockito makes subclasses at run time, and instances of them without running a constructor. */
public class MockitoMocks {
    public interface Prices {
        long of(String item);

        default long ofTwo(String item) {
            return 2 * of(item);
        }
    }

    public static class Till {
        long total = 1;

        public long add(Prices prices, String item) {
            return total += prices.ofTwo(item);
        }
    }

    public static void main(String[] args) {
        Prices prices = mock(Prices.class, "prices");
        when(prices.of(anyString())).thenAnswer(call -> (long) call.<String>getArgument(0).length());
        when(prices.ofTwo(anyString())).thenCallRealMethod();
        Till till = spy(new Till());
        System.out.println(till.add(prices, "tea") + " " + till.add(prices, "biscuits"));
        System.out.println(mock(Till.class).total);
        try {
            verify(till, times(2)).add(prices, "tea");
        } catch (AssertionError e) {
            System.out.println(e.getMessage());
        }
    }
}
