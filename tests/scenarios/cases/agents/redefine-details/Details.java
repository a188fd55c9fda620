import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.function.Supplier;

public class Details {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Label {
    String value();
  }

  static class Late {
    static String name() {
      return "late";
    }
  }

  static void use(String folder) {
    try {
      byte[] bytes = Files.readAllBytes(Path.of(folder, "Subject.class"));
      Hook.instrumentation.redefineClasses(new ClassDefinition(Subject.class, bytes));
    } catch (Exception e) {
      System.out.println(e);
    }
  }

  static void printLabels() throws Exception {
    System.out.println(Subject.class.getAnnotation(Label.class).value() + ", "
        + Subject.class.getDeclaredField("field").getAnnotation(Label.class).value() + ", "
        + Subject.class.getDeclaredMethod("lambda").getAnnotation(Label.class).value());
  }

  static void addMethod() throws Throwable {
    use("third");
    Method extra = Subject.class.getDeclaredMethod("extra");
    extra.setAccessible(true);
    MethodHandle handle = MethodHandles.lookup().unreflect(extra);
    System.out.println(Subject.caller() + " " + (String) handle.invokeExact());
    use("classes");
    System.out.println(Subject.caller() + " "
        + Arrays.stream(Subject.class.getDeclaredMethods()).anyMatch(m -> m.getName().equals("extra")));
    try {
      System.out.println((String) handle.invokeExact());
    } catch (NoSuchMethodError e) {
      System.out.println("deleted");
    }
  }

  /** The class is redefined while one of its methods is resolving a constant. */
  static void redefineWhileLoading() {
    Hook.instrumentation.addTransformer(new ClassFileTransformer() {
      @Override
      public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if ("Details$Late".equals(name)) use("second");
        return null;
      }
    });
    System.out.println(Subject.afterLoading());
    System.out.println(Subject.afterLoading());
  }

  public static void main(String[] args) throws Throwable {
    if (args.length > 0) {
      addMethod();
      return;
    }
    Supplier<String> early = new Subject().lambda();
    Method reflected = Subject.class.getDeclaredMethod("constants");
    MethodHandle handle = MethodHandles.lookup().findStatic(Subject.class, "constants", MethodType.methodType(String.class));
    printLabels();
    System.out.println(early.get() + " at " + Subject.line());

    System.out.println(Subject.suspended(() -> use("second")));
    System.out.println(Subject.suspended(() -> {}));
    printLabels();
    System.out.println(early.get() + ", " + new Subject().lambda().get() + " at " + Subject.line());
    System.out.println(reflected.invoke(null) + ", " + (String) handle.invokeExact());

    int twos = 0;
    for (int round = 0; round < 40; round++) {
      use(round % 2 == 0 ? "second" : "classes");
      for (int i = 0; i < 2000; i++) twos += Subject.constants().charAt(0) == 't' ? 1 : 0;
    }
    System.out.println(twos);
    redefineWhileLoading();
    use("third");
  }
}
