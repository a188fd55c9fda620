# A library is read again when it changes, also in a folder whose name has a character above U+FFFF.
write_filler
echo 'public class Main { public static void main(String[] a) { Filler.load(); System.out.println(Lib.name()); } }' >Main.java
for version in 1 2; do
  echo "public class Lib { static String name() { return \"library $version\"; } }" >Lib.java
  compile -d classes ./*.java
  jar cf "lib-$version.jar" -C classes Lib.class
done
rm classes/Lib.class
jar cfem app.jar Main <(echo "Class-Path: %F0%9F%9A%80/lib.jar") -C classes .
mkdir $'\U1F680'

for version in 1 2; do
  cp "lib-$version.jar" $'\U1F680/lib.jar'
  thrice -jar app.jar
done
