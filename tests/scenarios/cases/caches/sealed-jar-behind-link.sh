# A sealed jar still works, and knows where it lies, after its folder has moved and left a link behind.
write_filler
echo 'package shop; public class Till {}' >Till.java
echo 'package shop; public class Refund {}' >Refund.java
cat >Main.java <<'END'
public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    for (String name : args)
      System.out.println(name + " " + Class.forName(name).getProtectionDomain().getCodeSource().getLocation());
  }
}
END
compile -d classes ./*.java
mkdir lib
jar cfm lib/shop.jar <(echo 'Sealed: true') -C classes shop
rm -r classes/shop

thrice -cp classes:lib/shop.jar Main shop.Till
mv lib moved
ln -s moved lib
vm -cp classes:lib/shop.jar Main shop.Till shop.Refund
