# A class that an earlier run used without verification is verified by a run that asks for that.
write_filler
cat >Main.java <<'END'
class Animal {}

class Unsound {
  static Animal adopt() { return new Cat(); }
}

public class Main {
  public static void main(String[] args) {
    Filler.load();
    try {
      Unsound.adopt();
      System.out.println("ran");
    } catch (VerifyError e) {
      System.out.println("VerifyError");
    }
  }
}
END
echo 'class Cat extends Animal {}' >Cat.java
compile -d classes ./*.java
echo 'class Cat {}' >Cat.java
compile -d classes Cat.java

export JAVA_TOOL_OPTIONS=-Xverify:none
thrice -cp classes Main
thrice -XX:+UnlockDiagnosticVMOptions -XX:+BytecodeVerificationRemote -cp classes Main
