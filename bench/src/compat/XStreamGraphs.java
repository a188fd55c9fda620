import com.thoughtworks.xstream.XStream;
import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntSupplier;

/** XStream rebuilds object graphs through Unsafe, final fields and serialized lambdas included. */
public class XStreamGraphs {
    static final class Stop {
        final String name;
        final List<Object> links = new ArrayList<>();

        Stop(String name) {
            this.name = name;
        }
    }

    public static void main(String[] args) {
        Stop quay = new Stop("quay"), hill = new Stop("hill");
        int fare = args.length + 3;
        quay.links.addAll(List.of(hill, (IntSupplier & Serializable) () -> fare * 2, DayOfWeek.FRIDAY));
        hill.links.addAll(List.of(quay, LocalDate.of(2020, 2, 29), new double[] {0.5}, new TreeMap<String, Stop>()));
        XStream xstream = new XStream();
        xstream.allowTypesByWildcard(new String[] {"XStreamGraphs**", "java.**"});
        String xml = xstream.toXML(quay);
        Stop copy = (Stop) xstream.fromXML(xml);
        // A lambda's class has an address in its name.
        System.out.println(xml.replaceAll("Lambda_[^ >]*", "Lambda"));
        System.out.println(copy.name + " " + ((IntSupplier) copy.links.get(1)).getAsInt() + " "
                + (((Stop) copy.links.get(0)).links.get(0) == copy));
    }
}
