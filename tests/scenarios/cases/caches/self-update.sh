# A program that replaces one of its jars, before it has loaded anything from it, runs the new code.
write_filler
cat >Main.java <<'END'
import java.nio.file.*;

public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    if (args.length > 0) Files.move(Path.of(args[0]), Path.of("core.jar"), StandardCopyOption.ATOMIC_MOVE);
    System.out.println(Core.version());
  }
}
END
for version in 1 2; do
  echo "public class Core { static String version() { return \"core $version\"; } }" >Core.java
  compile -d classes ./*.java
  jar cf "core-$version.jar" -C classes Core.class
done
rm classes/Core.class
mv core-1.jar core.jar

thrice -cp classes:core.jar Main
vm -cp classes:core.jar Main core-2.jar
vm -cp classes:core.jar Main
