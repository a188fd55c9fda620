# -XX:+ExitOnOutOfMemoryError holds whether -XX:-CrashOnOutOfMemoryError comes before or after it.
cat >Main.java <<'END'
public class Main {
  public static void main(String[] args) {
    try {
      System.out.println(new long[64 << 20].length);
    } catch (OutOfMemoryError e) {
      System.out.println("carried on");
    }
  }
}
END
compile Main.java

vm -Xmx32m -XX:-CrashOnOutOfMemoryError -XX:+ExitOnOutOfMemoryError Main
echo "status $?"
vm -Xmx32m -XX:+ExitOnOutOfMemoryError -XX:-CrashOnOutOfMemoryError Main
echo "status $?"
