package ledger;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

public class Ledger {
    public static final String EDITION = "edition-00000";

    private final Map<String, BigDecimal> balances = new TreeMap<>();
    private final Rates rates;
    private final Journal journal;

    public Ledger(Rates rates, Journal journal) {
        this.rates = rates;
        this.journal = journal;
    }

    public void deposit(String account, String amount, String currency) {
        BigDecimal euros = new BigDecimal(amount);
        if (euros.signum() <= 0) {
            throw new IllegalArgumentException("not a deposit: " + amount);
        }
        if (!currency.equals("EUR")) {
            euros = euros.multiply(rates.toEuros(currency));
        }
        balances.merge(account, euros.setScale(2, RoundingMode.HALF_EVEN), BigDecimal::add);
        journal.record(account, "+" + amount + " " + currency);
    }

    public boolean transfer(String from, String to, String amount) {
        BigDecimal euros = new BigDecimal(amount);
        if (from.equals(to) || balance(from).compareTo(euros) < 0) {
            journal.record(from, "refused");
            return false;
        }
        balances.merge(from, euros.negate(), BigDecimal::add);
        balances.merge(to, euros, BigDecimal::add);
        return true;
    }

    public BigDecimal balance(String account) {
        return balances.getOrDefault(account, BigDecimal.ZERO);
    }

    public void close(String account) {
        if (balance(account).signum() == 0) {
            balances.remove(account);
        }
    }

    public String statement() {
        return balances.entrySet().stream().map(each -> each.getKey() + " " + each.getValue())
                .collect(Collectors.joining(", "));
    }
}
