import java.lang.reflect.Array;

public class References {
  /* The agent's. It reports only what is tagged. */
  static native void tag(Object object, long tag);
  static native void walk(Class<?> base);
  static native void showEvents();
  static native void awaitCollections(int count);

  interface Named {
    int FIRST = 1, SECOND = 2;
  }

  static class Base implements Named {
    static short count = 5;
    long id = 77;
    Object link;
  }

  static class Derived extends Base implements Cloneable {
    static Object shared;
    char letter = 'x';
    Object[] parts;
  }

  static Derived build() {
    Derived derived = new Derived();
    derived.link = derived;
    derived.parts = new Object[] {null, new String("text"), new int[] {4, 5, 6}};
    Derived.shared = new Base();
    Object[] tagged = {derived, derived.parts, derived.parts[1], derived.parts[2], Derived.shared, Base.class};
    for (int i = 0; i < tagged.length; i++) tag(tagged[i], i + 1);
    tag(Derived.class, 7);
    return derived;
  }

  public static void main(String[] args) throws Exception {
    Derived root = build();
    Thread listener = new Thread(() -> awaitCollections(10));
    for (listener.start(); listener.isAlive(); listener.join(1)) System.gc();
    tag(new int[] {7, 8}, 8); // garbage, which a walk of all objects still finds
    walk(Base.class);
    Array.newInstance(Derived.class, root.parts.length, 2);
    try {
      root.link = new long[20_000_000];
    } catch (OutOfMemoryError e) {
      showEvents();
    }
  }
}
