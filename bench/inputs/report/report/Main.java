package report;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Logger;
import java.util.stream.Collectors;

/** Reads orders from JSON, and writes their totals by month. */
public class Main {
    public static final String EDITION = "edition-00000";

    public record Order(String date, int pence) {}

    public static void main(String[] args) throws Exception {
        ObjectMapper json = new ObjectMapper();
        List<Order> orders = List.of(json.readValue("""
                [{"date": "2024-01-30", "pence": 240}, {"date": "2024-02-01", "pence": 195},
                 {"date": "2024-02-29", "pence": 1280}]""", Order[].class));
        Logger.getLogger("report").fine(() -> orders.size() + " orders");
        Map<String, Integer> totals = orders.stream().collect(Collectors.groupingBy(
                order -> LocalDate.parse(order.date()).getMonth().name(), TreeMap::new,
                Collectors.summingInt(Order::pence)));
        System.out.println(Main.class.getModule() + " " + json.writeValueAsString(totals));
    }
}
