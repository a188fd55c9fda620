import java.lang.reflect.Array;
import java.util.function.IntFunction;

public class Frames {
  /* The agent's. Depth 0 is the caller. */
  static native Object object(int depth, String name);
  static native long number(int depth, String name);
  static native void setObject(int depth, String name, Object value);
  static native void setInt(int depth, String name, int value);
  static native void showErrors();
  /** Prints the next steps in this class, from the caller on. */
  static native int step(int count);
  static native int notifyPop(int depth);
  /** At the start of the method's line with that index, once: 'p' pops, 'r' returns the number. */
  static native void arm(String method, String descriptor, int line, char action, int number);
  static native void watch(String field);
  static native void bumpInC();
  static native void showNatives(boolean shows);

  static final int ROUNDS = 300_000;
  static final Object lock = new Object();
  static int calls, watched;

  static class Point {
    int x;
    Point next;
  }

  static class Late {
    static int value = step(6) + 40;
  }

  /* ---- Variables that compiled code has no use for ---- */

  static int look(boolean now) {
    if (!now) return 0;
    Point point = (Point) object(2, "point");
    System.out.println("unused " + number(2, "unused") + ", x " + point.x + ", next " + point.next.x
        + ", the same each time " + (point == object(2, "point") && point.next == object(2, "second")));
    point.next.x = 1000;
    setInt(2, "factor", 3);
    setObject(1, "label", "changed");
    System.gc();
    return 0;
  }

  static int inner(String label, boolean now) {
    return look(now) + label.length();
  }

  static int outer(int seed, boolean now) {
    long unused = seed * 7L;
    int factor = 2;
    Point second = new Point(), point = new Point();
    point.x = seed;
    second.x = seed + 1;
    point.next = second;
    return inner("label", now) + factor * second.x;
  }

  /* ---- Frames that begin to be stepped in the middle of an expression ---- */

  static long pending(int a, double b) {
    return 7 + a * (100_000L - (long) (2.5 * b + 1.5f * (a + step(9))));
  }

  static int linking(int a) {
    int[] numbers = {3, a + 5 * (a - Late.value)};
    return numbers[1];
  }

  /* ---- Frames that end early ---- */

  static synchronized long again(String text, long number, double factor) {
    calls++;
    synchronized (lock) {
      number++;
      return text.length() + (long) (number * factor);
    }
  }

  static byte small(int n) {
    synchronized (lock) {
      return (byte) n;
    }
  }

  static double real(int n) {
    try {
      return n / 2.0;
    } finally {
      calls += n & 1;
    }
  }

  static String text(int n) {
    return n < 0 ? "negative" : "positive";
  }

  static int thrower(int n) {
    if (n == ROUNDS) throw new IllegalStateException("thrown " + notifyPop(0) + notifyPop(1));
    return n;
  }

  static int passer(int n) {
    return thrower(n) + 1;
  }

  /** Makes the code hot, and prints what it gives in the round after `prepare`. */
  static void whenHot(String title, Runnable prepare, IntFunction<Object> code) {
    for (int i = 0; i < ROUNDS; i++) code.apply(i);
    calls = 0;
    prepare.run();
    Object result;
    try {
      result = code.apply(ROUNDS);
    } catch (IllegalStateException e) {
      result = e.getMessage();
    }
    System.out.println(title + ": " + result + " after " + calls + " calls, locked "
        + (Thread.holdsLock(lock) || Thread.holdsLock(Frames.class)));
  }

  public static void main(String[] args) {
    int sum = 0;
    for (int i = 1; i <= 10 * ROUNDS; i++) sum = outer(i, i % (5 * ROUNDS) == 0);
    System.out.println("outer " + sum);
    showErrors();
    System.out.println("pending " + pending(3, 4));
    System.out.println("linking " + linking(2));
    whenHot("popped", () -> arm("again", "(Ljava/lang/String;JD)J", 3, 'p', 0), i -> 11 + again("four", i, 2));
    whenHot("byte", () -> arm("small", "(I)B", 1, 'r', -5), i -> 11 + small(i));
    whenHot("double", () -> arm("real", "(I)D", 0, 'r', 8), i -> 0.25 + real(i + 1));
    whenHot("object", () -> arm("text", "(I)Ljava/lang/String;", 0, 'r', 0), i -> text(i));
    whenHot("unwound", () -> {}, i -> passer(i));
    whenHot("watched", () -> watch("watched"), i -> watched++);
    bumpInC();

    long[] numbers = {1, 2};
    for (boolean shows : new boolean[] {false, true}) {
      showNatives(shows);
      System.arraycopy(numbers, 0, numbers, 1, Array.getLength(numbers) - 1);
      sum = (int) Array.getLong(numbers, 1) + ((String) Array.get(new String[] {"element"}, 0)).length();
    }
    showNatives(false);
    System.out.println("sum " + sum);
  }
}
