# findLoadedClass finds only what this run has loaded.
write_filler
cat >Main.java <<'END'
import java.lang.reflect.Method;

class Late {}

public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    Method find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
    find.setAccessible(true);
    System.out.println("before: " + find.invoke(Main.class.getClassLoader(), "Late"));
    Class.forName("Late");
    System.out.println("after: " + find.invoke(Main.class.getClassLoader(), "Late"));
  }
}
END
compile -d classes ./*.java
thrice --add-opens java.base/java.lang=ALL-UNNAMED -cp classes Main
