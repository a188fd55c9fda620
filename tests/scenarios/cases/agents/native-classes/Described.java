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

  static native boolean wasPrepared();

  static class Raced {
    static final boolean CAME_AFTER_EVENT = wasPrepared();
  }

  static native int askLater(Class<?> type);

  static java.lang.ref.Reference<?> loadAndDrop() throws Exception {
    byte[] file = Described.class.getResourceAsStream("Described.class").readAllBytes();
    Class<?> copy = java.lang.invoke.MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
    System.out.println("while it is loaded: " + askLater(copy));
    return new java.lang.ref.WeakReference<>(copy);
  }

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
    new Thread(() -> Boolean.valueOf(Raced.CAME_AFTER_EVENT)).start();
    System.out.println("initialized after ClassPrepare: " + Raced.CAME_AFTER_EVENT);
    while (!wasCompiled()) new Described<String>().run();
    for (java.lang.ref.Reference<?> dropped = loadAndDrop(); dropped.get() != null; ) System.gc();
    System.gc();
    System.out.println("once it is unloaded: " + askLater(null));
  }
}
