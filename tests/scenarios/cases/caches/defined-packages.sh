# A package is defined only once this run has loaded one of its classes.
write_filler
echo 'package plugin; public class Plugin {}' >Plugin.java
cat >Main.java <<'END'
import java.util.Arrays;

public class Main {
  static void show(String when) {
    ClassLoader loader = Main.class.getClassLoader();
    Object[] names = Arrays.stream(loader.getDefinedPackages()).map(Package::getName).sorted().toArray();
    System.out.println(when + Arrays.toString(names) + " " + loader.getDefinedPackage("plugin"));
  }

  public static void main(String[] args) throws Exception {
    Filler.load();
    show("before: ");
    Class.forName("plugin.Plugin");
    show("after: ");
  }
}
END
compile -d classes ./*.java
thrice -cp classes Main
