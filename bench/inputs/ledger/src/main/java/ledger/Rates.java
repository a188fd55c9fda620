package ledger;

import java.math.BigDecimal;

/** Final, so that only an agent can mock it. */
public final class Rates {
    public BigDecimal toEuros(String currency) {
        throw new IllegalStateException("no rate for " + currency + " while offline");
    }
}
