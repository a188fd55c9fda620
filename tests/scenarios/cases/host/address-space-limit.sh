# The VM starts under `ulimit -v` of 8 GB: its default heap shrinks to fit, whatever the machine's memory.
echo 'public class Main { public static void main(String[] a) { System.out.println("ran"); } }' >Main.java
compile Main.java

export MALLOC_ARENA_MAX=2
ulimit -c 0 -v $((8 << 20))
vm -Xmx256m Main
echo "a small heap: status $?"
vm -XX:MaxRAM=32g -Xms16m Main
echo "the default heap of a 32 GB machine: status $?"
