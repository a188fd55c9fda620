import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Phaser;

public class Watched implements ClassFileTransformer {
  static final Set<String> seen = new TreeSet<>();
  static String word;

  static class Greeting {
    static String text() {
      return "says ???";
    }
  }

  public static void premain(String options, Instrumentation instrumentation) {
    word = options;
    instrumentation.addTransformer(new Watched());
  }

  static byte[] replace(byte[] bytes, String old, String changed) {
    return new String(bytes, StandardCharsets.ISO_8859_1).replace(old, changed).getBytes(StandardCharsets.ISO_8859_1);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    switch (name) {
      case "java/util/concurrent/Phaser":
        return replace(bytes, "[phase = ", "[ ".concat(word).concat("  = "));
      case "Watched$Greeting":
        return replace(bytes, "???", word);
      case "java/util/BitSet":
      case "java/sql/Date":
      case "Filler$C3":
        seen.add(name.concat(domain == null ? "" : " with a domain"));
        return null;
      default:
        return null;
    }
  }

  public static void main(String[] args) {
    Filler.load();
    new java.util.BitSet();
    new java.sql.Date(0);
    System.out.println(Greeting.text() + " " + new Phaser().toString().replaceAll(".*\\[", "[") + " " + seen);
  }
}
