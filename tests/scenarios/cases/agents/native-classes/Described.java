import java.util.List;

public class Described<T> implements Runnable {
  private volatile List<T> items;
  static final long LIMIT = 3;

  static native void describe(Class<?> type);

  static native int replaced();

  /** As an agent would have left it: the C function is named after `wrapped`. */
  static native int traced_wrapped();

  static int wrapped() {
    return traced_wrapped() + 1;
  }

  static native boolean wasCompiled();

  @Override
  public void run() {
    List<T> copy = items;
    for (int i = 0; i < LIMIT; i++) {
      items = copy;
    }
  }

  public static void main(String[] args) throws Exception {
    System.out.println(System.getProperty("changed") + " " + replaced() + " " + wrapped());
    for (Class<?> type : List.of(Described.class, int[].class, long.class)) describe(type);
    while (!wasCompiled()) new Described<String>().run();
  }
}
