# A host that has taken all addresses below 2 GB, and where the JDK's image would go, runs real work.
cat >crowd.c <<'END'
#include <sys/mman.h>

static void take(unsigned long start, unsigned long size) {
  mmap((void *)start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
}

__attribute__((constructor)) static void crowd(void) {
  take(1UL << 20, 2600UL << 20);
  take(32UL << 30, 1UL << 30);
}
END
cat >Main.java <<'END'
import java.util.*;
import java.util.stream.*;

public class Main {
  public static void main(String[] args) {
    Map<String, List<Integer>> kept = new TreeMap<>();
    for (int i = 0; i < 1_000_000; i++) {
      List<Integer> list = kept.computeIfAbsent("key " + i % 1000, key -> new LinkedList<>());
      list.add(i);
      if (list.size() > 50) list.remove(0);
    }
    System.out.println(kept.values().stream().flatMap(List::stream).collect(Collectors.summarizingLong(i -> i)));
  }
}
END
gcc -shared -fPIC -o libcrowd.so crowd.c || exit 2
compile Main.java

ulimit -c 0
for preloaded in "$PWD/libcrowd.so" "" "$PWD/libcrowd.so"; do
  LD_PRELOAD=$preloaded vm -Xmx64m Main
done
