import java.util.function.Supplier;

@Details.Label("one class")
public class Subject {
  @Details.Label("one field")
  int field;

  static String constants() {
    String spare = null;
    return "one constant";
  }

  /** Its second string and its class are resolved only after `meanwhile` has run. */
  static String suspended(Runnable meanwhile) {
    String first = "one before";
    meanwhile.run();
    try {
      throw new UnsupportedOperationException(first + ", " + constants() + ", " + "one after");
    } catch (UnsupportedOperationException e) {
      return e.getMessage() + " at line " + e.getStackTrace()[0].getLineNumber();
    }
  }

  @Details.Label("one method")
  Supplier<String> lambda() {
    return () -> "one lambda" + field;
  }

  static int line() {
    return new Throwable().getStackTrace()[0].getLineNumber();
  }

  static String afterLoading() {
    return Details.Late.name() + " " + "one loaded";
  }

  static String caller() {
    return "called";
  }
  // added
}
