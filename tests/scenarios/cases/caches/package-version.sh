# A package that two jars share has the version of the jar from which this run first loads a class.
write_filler
echo 'package shop; public class Api {}' >Api.java
echo 'package shop; public class Extra {}' >Extra.java
cat >Main.java <<'END'
public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    System.out.println(args[0] + " " + Class.forName(args[0]).getPackage().getImplementationVersion());
  }
}
END
compile -d classes ./*.java
jar cfm api.jar <(echo 'Implementation-Version: 1.0') -C classes shop/Api.class
jar cfm extra.jar <(echo 'Implementation-Version: 2.0') -C classes shop/Extra.class
rm -r classes/shop

thrice -cp classes:api.jar:extra.jar Main shop.Api
thrice -cp classes:api.jar:extra.jar Main shop.Extra
