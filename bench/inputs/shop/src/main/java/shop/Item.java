package shop;

import java.math.BigDecimal;

public record Item(String name, BigDecimal price, int quantity) {
    public Item {
        if (quantity <= 0) {
            throw new IllegalArgumentException("no quantity of " + name);
        }
    }

    public static Item parse(String line) {
        String[] fields = line.split("\\s*;\\s*");
        return new Item(fields[0], new BigDecimal(fields[1]), Integer.parseInt(fields[2]));
    }

    public BigDecimal total() {
        return price.multiply(BigDecimal.valueOf(quantity));
    }
}
