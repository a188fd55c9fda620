# The VM starts under `ulimit -d` of 1 GB with a heap of 256 MB: what it only reserves must not count.
echo 'public class Main { public static void main(String[] a) { System.out.println("ran"); } }' >Main.java
compile Main.java

ulimit -c 0 -d $((1 << 20))
thrice -Xmx256m Main
