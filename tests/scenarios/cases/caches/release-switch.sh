# The code of the release that `current` points to runs, when releases share a jar by a hard link.
write_filler
echo 'public class Main { public static void main(String[] a) { Filler.load(); System.out.println(Lib.name()); } }' >Main.java
for release in 1 2; do
  mkdir -p "releases/$release"
  echo "public class Lib { static String name() { return \"release $release\"; } }" >Lib.java
  compile -d classes ./*.java
  jar cf "releases/$release/lib.jar" -C classes Lib.class
done
rm classes/Lib.class
printf 'Main-Class: Main\nClass-Path: lib.jar\n' >manifest
jar cfm releases/1/app.jar manifest -C classes .
ln releases/1/app.jar releases/2/app.jar

for release in 1 2 1; do
  ln -sfn "releases/$release" current
  thrice -jar current/app.jar
done
