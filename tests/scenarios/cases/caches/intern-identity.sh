# String.intern returns its receiver, when the equal literal of another class has not been used yet.
write_filler
cat >Main.java <<'END'
class Names {
  static String owner() { return "quartermaster"; }
}

public class Main {
  public static void main(String[] args) {
    Filler.load();
    String built = new StringBuilder("quarter").append("master").toString();
    System.out.println("the first of its text: " + (built.intern() == built));
    System.out.println("the literal is that object: " + (Names.owner() == built));
  }
}
END
compile -d classes ./*.java
thrice -cp classes Main
