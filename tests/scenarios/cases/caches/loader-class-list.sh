# ClassLoader.classes, which leak detectors and scanners read, lists just what this run has loaded.
write_filler
cat >Main.java <<'END'
import java.lang.reflect.*;

class Late {}

public class Main {
  static boolean isListed() throws Exception {
    // The public methods hide the fields of ClassLoader.
    Method fields = Class.class.getDeclaredMethod("getDeclaredFields0", boolean.class);
    fields.setAccessible(true);
    for (Field field : (Field[]) fields.invoke(ClassLoader.class, false)) {
      if (!field.getName().equals("classes")) continue;
      field.setAccessible(true);
      return field.get(Main.class.getClassLoader()).toString().contains("class Late");
    }
    throw new NoSuchFieldException();
  }

  public static void main(String[] args) throws Exception {
    Filler.load();
    System.out.println("before: " + isListed());
    Class.forName("Late");
    System.out.println("after: " + isListed());
  }
}
END
compile -d classes ./*.java
thrice --add-opens java.base/java.lang=ALL-UNNAMED -cp classes Main
