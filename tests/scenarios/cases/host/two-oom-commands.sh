# Every -XX:OnOutOfMemoryError command runs, in order, as when a start script and its user each give one.
echo 'public class Main { public static void main(String[] a) { System.out.println(new long[64 << 20].length); } }' >Main.java
compile Main.java

JAVA_TOOL_OPTIONS='-XX:OnOutOfMemoryError="echo first >>log"' \
  vm -Xmx32m -XX:OnOutOfMemoryError='echo second >>log' -XX:OnOutOfMemoryError='echo third >>log' Main >&2
cat log
