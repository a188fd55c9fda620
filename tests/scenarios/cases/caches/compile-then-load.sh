# A program that compiles a changed source onto its class path, and then loads it, gets the new class.
write_filler
cat >Main.java <<'END'
import java.nio.file.*;

public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    if (Files.exists(Path.of("Script.java"))) {
      new ProcessBuilder("javac", "-d", "classes", "Script.java").inheritIO().start().waitFor();
      Files.delete(Path.of("Script.java"));
    }
    System.out.println(Class.forName("Script").getConstructor().newInstance());
  }
}
END
compile -d classes ./*.java

for edition in first second; do
  echo "public class Script { public String toString() { return \"$edition edition\"; } }" >Script.java
  thrice -cp classes Main
done
