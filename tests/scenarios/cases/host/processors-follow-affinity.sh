# availableProcessors follows a change of the process's affinity. It takes two CPUs to tell.
cat >Main.java <<'END'
public class Main {
  public static void main(String[] args) throws Exception {
    Runtime runtime = Runtime.getRuntime();
    int atFirst = runtime.availableProcessors();
    for (String cpus : args) {
      new ProcessBuilder("taskset", "-acp", cpus, "" + ProcessHandle.current().pid()).start().waitFor();
      Thread.sleep(100);
      int now = runtime.availableProcessors();
      System.out.println("one: " + (now == 1) + ", as at first: " + (now == atFirst));
    }
  }
}
END
compile Main.java
all=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
vm Main "${all%%[-,]*}" "$all"
