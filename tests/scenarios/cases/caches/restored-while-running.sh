# A running program is not harmed when the cache folder is restored from a copy, as CI jobs do.
write_filler
cat >Main.java <<'END'
import java.util.*;

public class Main {
  public static void main(String[] args) throws Exception {
    Filler.load();
    List<String> words = new ArrayList<>(List.of("before"));
    if (args.length > 0) new ProcessBuilder(args).start().waitFor();
    System.gc();
    words.add(String.format("%s", "after"));
    System.out.println(words);
  }
}
END
compile -d classes ./*.java
thrice -cp classes Main

ulimit -c 0
mkdir -p "$XDG_CACHE_HOME/tally"
cp -a "$XDG_CACHE_HOME/tally" saved
timeout -s KILL 10 "${VM[@]}" -cp classes Main cp -a saved/. "$XDG_CACHE_HOME/tally"
echo "status $?"
settle
