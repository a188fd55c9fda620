import java.lang.instrument.ClassFileTransformer;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

public class Racing implements ClassFileTransformer {
  static class Versioned implements IntSupplier {
    @Override
    public synchronized int getAsInt() {
      return Integer.parseInt("100000");
    }

    /** Every string in one activation is of one version, however long it lasts. */
    static int slowly() {
      IntSupplier lambda = () -> Integer.parseInt("100000");
      String first = "100000";
      Thread.yield();
      if (!(first + "|").equals("100000|") || new Throwable().getStackTrace()[0].getLineNumber() < 0) return -1;
      return lambda.getAsInt();
    }
  }

  static final AtomicInteger written = new AtomicInteger(100_000);
  static final AtomicInteger settled = new AtomicInteger(100_000);
  static final ThreadLocal<Integer> own = new ThreadLocal<>();
  static volatile boolean isOver;

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    if (old != Versioned.class) return null;
    own.set(written.incrementAndGet());
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    return text.replace("100000", own.get().toString()).getBytes(StandardCharsets.ISO_8859_1);
  }

  static boolean call() {
    IntSupplier versioned = new Versioned();
    for (int i = 0; !isOver; i++) {
      int least = settled.get();
      if ((i % 64 == 0 ? Versioned.slowly() : versioned.getAsInt()) < least) return false;
    }
    return true;
  }

  static boolean change(int rounds) throws Exception {
    for (int i = 0; i < rounds; i++) {
      Hook.instrumentation.retransformClasses(Versioned.class);
      settled.accumulateAndGet(own.get(), Math::max);
      if (i % 10 == 0) System.gc();
      Thread.sleep(2);
    }
    return true;
  }

  static ExecutorService virtualIfPossible() throws ReflectiveOperationException {
    if (Runtime.version().feature() < 21) return Executors.newCachedThreadPool();
    return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  public static void main(String[] args) throws Exception {
    Hook.instrumentation.addTransformer(new Racing(), true);
    ExecutorService callers = virtualIfPossible(), changers = Executors.newFixedThreadPool(2);
    List<Future<Boolean>> calls = new ArrayList<>(), changes = new ArrayList<>();
    for (int i = 0; i < 3; i++) calls.add(callers.submit(Racing::call));
    for (int i = 0; i < 2; i++) changes.add(changers.submit(() -> change(Integer.parseInt(args[0]))));
    for (Future<Boolean> change : changes) change.get();
    isOver = true;
    for (Future<Boolean> call : calls) System.out.println(call.get());
    System.out.println(new Versioned().getAsInt());
    callers.shutdown();
    changers.shutdown();
  }
}
