// Each of the JDK's classes that a program can hold has a Package, which is then among all packages.
import java.util.Arrays;
import java.util.function.Function;

public class BootPackages {
    interface Sorter extends java.nio.file.attribute.FileAttributeView {}

    static void show(Class<?> type) {
        Package own = type.getPackage();
        System.out.println(own + " " + Arrays.asList(Package.getPackages()).contains(own));
    }

    @SuppressWarnings("deprecation")
    public static void main(String[] args) throws Exception {
        show(Function.identity().getClass()); // hidden
        show(java.time.chrono.Era.class); // never initialized
        Class.forName("java.util.spi.ToolProvider", false, null);
        System.out.println(Package.getPackage("java.util.spi"));
        Sorter.class.getName();
        System.out.println(Package.getPackage("java.nio.file.attribute"));
        System.out.println(Package.getPackage("javax.crypto.spec"));
    }
}
