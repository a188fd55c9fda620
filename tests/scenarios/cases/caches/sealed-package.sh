# A package is sealed only once this run has loaded a class of it from the sealed jar.
write_filler
echo 'package shop; public class Old {}' >Old.java
echo 'package shop; public class New {}' >New.java
cat >Main.java <<'END'
public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    for (String name : args) {
      try {
        System.out.println(name + " sealed: " + Class.forName(name).getPackage().isSealed());
      } catch (SecurityException e) {
        System.out.println(name + " refused");
      }
    }
  }
}
END
compile -d classes ./*.java
echo 'Sealed: true' >manifest
jar cfm old.jar manifest -C classes shop/Old.class
jar cf new.jar -C classes shop/New.class
rm -r classes/shop

thrice -cp classes:old.jar:new.jar Main shop.Old
vm -cp classes:old.jar:new.jar Main shop.New
vm -cp classes:old.jar:new.jar Main shop.New shop.Old
