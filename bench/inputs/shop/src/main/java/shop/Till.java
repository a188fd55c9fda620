package shop;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

public class Till {
    public static final String EDITION = "edition-00000";

    private final List<Item> items = new ArrayList<>();
    private final List<Discount> discounts;

    public Till(Discount... discounts) {
        this.discounts = List.of(discounts);
    }

    public Till scan(String line) {
        items.add(Item.parse(line));
        return this;
    }

    private BigDecimal due(Item item) {
        return item.total().subtract(
                discounts.stream().map(each -> each.off(item)).max(Comparator.naturalOrder()).orElse(BigDecimal.ZERO));
    }

    public BigDecimal total() {
        return items.stream().map(this::due).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    public String receipt() {
        return items.stream().sorted(Comparator.comparing(Item::name))
                .map(item -> String.format("%s %.2f", item.name(), due(item)))
                .collect(Collectors.joining(", ", "", " = " + total()));
    }

    public static void main(String[] args) {
        Till till = new Till(Discount.percent(10), Discount.oneFreeIn(3));
        System.out.println(till.scan("tea; 2.40; 3").scan("bread; 1.95; 1").receipt());
    }
}
