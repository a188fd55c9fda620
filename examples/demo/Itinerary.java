import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;

/** Finds the quickest rail journey between two cities: records, lambdas, streams, formatting. */
public class Itinerary {
    record Leg(String from, String to, int minutes) {
        Leg reversed() {
            return new Leg(to, from, minutes);
        }
    }

    record Journey(String end, List<Leg> legs) {
        int minutes() {
            return legs.stream().mapToInt(Leg::minutes).sum();
        }

        Journey then(Leg leg) {
            List<Leg> longer = new ArrayList<>(legs);
            longer.add(leg);
            return new Journey(leg.to(), longer);
        }
    }

    static final List<Leg> LINES = List.of(
            new Leg("London", "Paris", 136),
            new Leg("London", "Brussels", 113),
            new Leg("Brussels", "Frankfurt", 185),
            new Leg("Paris", "Frankfurt", 229),
            new Leg("Paris", "Zurich", 244),
            new Leg("Frankfurt", "Munich", 193),
            new Leg("Zurich", "Munich", 211),
            new Leg("Zurich", "Vienna", 472),
            new Leg("Munich", "Vienna", 241));

    static Optional<Journey> quickest(String from, String to) {
        PriorityQueue<Journey> open = new PriorityQueue<>(Comparator.comparing(Journey::minutes));
        Set<String> reached = new HashSet<>();
        Journey best = new Journey(from, List.of());
        for (; best != null && !best.end().equals(to); best = open.poll()) {
            if (!reached.add(best.end())) {
                continue;
            }
            for (Leg line : LINES) {
                for (Leg leg : List.of(line, line.reversed())) {
                    if (leg.from().equals(best.end())) {
                        open.add(best.then(leg));
                    }
                }
            }
        }
        return Optional.ofNullable(best);
    }

    static void print(String label, int minutes) {
        System.out.printf("%-22s %2d h %02d%n", label, minutes / 60, minutes % 60);
    }

    public static void main(String[] args) {
        Journey journey = quickest("London", "Vienna").orElseThrow();
        journey.legs().forEach(leg -> print(leg.from() + " - " + leg.to(), leg.minutes()));
        print("in all", journey.minutes());
    }
}
