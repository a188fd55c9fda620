import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Small changes to code that handles orders, in which other work goes on around the change. */
final class Services {
    abstract static class OnOrders extends Pair {
        final List<Order> orders = orders(4000);

        static long price(Order order) { return order.quantity() * order.cents(); }

        static String receipt(Order order) { return order.customer() + " owes " + price(order) + " for order " + order.id(); }

        final long receipts() {
            long length = 0;
            for (Order order : orders) length += receipt(order).length();
            return length;
        }

        final Map<String, Long> totals() {
            Map<String, Long> totals = new HashMap<>();
            for (Order order : orders) totals.merge(order.customer(), price(order), Long::sum);
            return totals;
        }
    }

    static class RequestsAreCounted extends OnOrders {
        long served;

        long before() { return receipts(); }

        long after() {
            long length = 0;
            for (Order order : orders) {
                served++;
                length += receipt(order).length();
            }
            return length;
        }
    }

    static class MetricsAreKeptByName extends OnOrders {
        final Map<String, AtomicLong> metrics = new HashMap<>();

        long before() { return receipts(); }

        long after() {
            long length = 0;
            for (Order order : orders) {
                metrics.computeIfAbsent("orders." + order.customer(), name -> new AtomicLong()).incrementAndGet();
                length += receipt(order).length();
            }
            return length;
        }
    }

    static class ReceiptsArriveInFutures extends OnOrders {
        long before() { return receipts(); }

        long after() {
            long length = 0;
            for (Order order : orders) length += CompletableFuture.completedFuture(order).thenApply(OnOrders::receipt).thenApply(String::length).join();
            return length;
        }
    }

    static class ReceiptsAreCached extends OnOrders {
        final Map<Order, String> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Order, String> eldest) { return size() > 500; }
        };

        long before() { return receipts(); }

        long after() {
            long length = 0;
            for (Order order : orders) length += cache.computeIfAbsent(order, OnOrders::receipt).length();
            return length;
        }
    }

    static class ListenersAreNotified extends OnOrders {
        final List<Consumer<Order>> listeners = new ArrayList<>();

        long before() { return receipts(); }

        long after() {
            long length = 0;
            for (Order order : orders) {
                for (Consumer<Order> listener : listeners) listener.accept(order);
                length += receipt(order).length();
            }
            return length;
        }
    }

    static class CustomersIgnoreCase extends OnOrders {
        long before() { return totals().size(); }

        long after() {
            Map<String, Long> totals = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (Order order : orders) totals.merge(order.customer(), price(order), Long::sum);
            return totals.size();
        }
    }

    static class CustomersAreLowered extends OnOrders {
        long before() { return totals().size(); }

        long after() {
            Map<String, Long> totals = new HashMap<>();
            for (Order order : orders) totals.merge(order.customer().toLowerCase(Locale.ROOT), price(order), Long::sum);
            return totals.size();
        }
    }

    static class TotalsAreReturnedAsACopy extends OnOrders {
        long before() { return totals().size(); }
        long after() { return new HashMap<>(totals()).size(); }
    }

    static class TotalsUseToMap extends OnOrders {
        long before() { return totals().size(); }
        long after() { return orders.stream().collect(Collectors.toMap(Order::customer, OnOrders::price, Long::sum)).size(); }
    }

    static class PageIsFilteredBeforeSorting extends OnOrders {
        static final Comparator<Order> BY_PRICE = Comparator.comparingLong(OnOrders::price);

        long before() { return orders.stream().sorted(BY_PRICE).filter(order -> order.quantity() == 3).toList().get(5).id(); }
        long after() { return orders.stream().filter(order -> order.quantity() == 3).sorted(BY_PRICE).toList().get(5).id(); }
    }

    static class SortKeyIsAReceipt extends OnOrders {
        long first(Comparator<Order> order) {
            List<Order> page = new ArrayList<>(orders.subList(0, 600));
            page.sort(order);
            return page.get(0).customer().length();
        }

        long before() { return first(Comparator.comparing(Order::customer)); }
        long after() { return first(Comparator.comparing(OnOrders::receipt)); }
    }

    static class RulesBecomePredicates extends OnOrders {
        final List<Predicate<Order>> rules = List.of(order -> order.quantity() > 0, order -> order.cents() < 99_000,
                order -> !order.customer().isEmpty(), order -> order.id() >= 0);

        long before() {
            long valid = 0;
            for (Order order : orders) {
                if (order.quantity() > 0 && order.cents() < 99_000 && !order.customer().isEmpty() && order.id() >= 0) valid++;
            }
            return valid;
        }

        long after() {
            long valid = 0;
            for (Order order : orders) if (rules.stream().allMatch(rule -> rule.test(order))) valid++;
            return valid;
        }
    }

    static class RemovalUsesRemoveIf extends OnOrders {
        long before() {
            List<Order> open = new ArrayList<>(orders);
            for (var each = open.iterator(); each.hasNext(); ) if (each.next().quantity() > 7) each.remove();
            return open.size();
        }

        long after() {
            List<Order> open = new ArrayList<>(orders);
            open.removeIf(order -> order.quantity() > 7);
            return open.size();
        }
    }

    static class BlockedSetIsBuiltEachTime extends OnOrders {
        static final Set<String> BLOCKED = new HashSet<>(List.of("test", "demo", "sample"));

        long before() {
            long length = 0;
            for (Order order : orders) if (!BLOCKED.contains(order.customer())) length += receipt(order).length();
            return length;
        }

        long after() {
            long length = 0;
            for (Order order : orders) {
                if (!new HashSet<>(List.of("test", "demo", "sample")).contains(order.customer())) length += receipt(order).length();
            }
            return length;
        }
    }

    static class OrdersPassThroughATransferObject extends OnOrders {
        record Request(int id, String customer, int quantity, long cents) {
            Request { Objects.requireNonNull(customer, "customer"); }

            Order toOrder() { return new Order(id, customer, quantity, cents); }
        }

        long before() { return receipts(); }

        long after() {
            long length = 0;
            for (Order order : orders) length += receipt(new Request(order.id(), order.customer(), order.quantity(), order.cents()).toOrder()).length();
            return length;
        }
    }

    static class RowsBecomeMaps extends OnOrders {
        long before() {
            List<Object[]> rows = new ArrayList<>();
            for (Order order : orders) rows.add(new Object[] {order.id(), order.customer(), order.cents()});
            long sum = 0;
            for (Object[] row : rows) sum += (Long) row[2];
            return sum;
        }

        long after() {
            List<Map<String, Object>> rows = new ArrayList<>();
            for (Order order : orders) rows.add(Map.of("id", order.id(), "customer", order.customer(), "cents", order.cents()));
            long sum = 0;
            for (Map<String, Object> row : rows) sum += (Long) row.get("cents");
            return sum;
        }
    }
}
