# Lookup.defineClass may define a class that only an earlier run loaded from the class path.
write_filler
cat >Main.java <<'END'
import java.lang.invoke.MethodHandles;
import java.nio.file.*;

public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    if (args.length > 0) MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of(args[0])));
    System.out.println(Greeter.greet());
  }
}
END
for kind in patched plain; do
  echo "public class Greeter { static String greet() { return \"$kind\"; } }" >Greeter.java
  compile -d "$kind" ./*.java
done

thrice -cp plain Main
thrice -cp plain Main patched/Greeter.class
