import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** SnakeYAML: a configuration to text and back. */
public class YamlTrips {
    static Object settings(Prose prose, int depth) {
        if (depth == 0) {
            return switch (prose.number(4)) {
                case 0 -> prose.number(10_000);
                case 1 -> prose.number(2) == 0;
                case 2 -> List.of(prose.word(), prose.word());
                default -> prose.words(6);
            };
        }
        Map<String, Object> section = new LinkedHashMap<>();
        for (int i = 0; i < 6; i++) {
            section.put(prose.word(), settings(prose, depth - 1));
        }
        return section;
    }

    public static void main(String[] args) {
        Object settings = settings(new Prose(35), 4);
        Checksum checksum = new Checksum();
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            String text = new Yaml().dump(settings);
            settings = new Yaml().load(text);
            checksum.add(text);
        }
        System.out.println("yaml " + checksum);
    }
}
