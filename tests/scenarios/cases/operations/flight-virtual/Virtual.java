import java.nio.file.Path;
import java.util.concurrent.Executors;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

public class Virtual {
  @Name("Step")
  static class Step extends Event { long id = Thread.currentThread().threadId(); }

  static class Pinned {
    static { java.util.concurrent.locks.LockSupport.parkNanos(5_000_000); }
  }

  static void walk() {
    for (int i = 0; i < 20; i++, Thread.yield()) new Step().commit();
  }

  static boolean isOwn(RecordedEvent step) {
    return step.getThread().isVirtual() && step.getThread().getJavaThreadId() == step.getLong("id")
        && step.getStackTrace().getFrames().get(0).getMethod().getName().equals("walk")
        && !step.getStackTrace().toString().contains("ForkJoin");
  }

  public static void main(String[] args) throws Exception {
    try (Recording recording = new Recording()) {
      recording.enable("jdk.VirtualThreadStart");
      recording.enable("jdk.VirtualThreadPinned").withoutThreshold();
      recording.start();
      try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
        for (int i = 0; i < 200; i++) executor.execute(Virtual::walk);
        executor.execute(Pinned::new);
      }
      recording.dump(Path.of("virtual.jfr"));
    }
    var events = RecordingFile.readAllEvents(Path.of("virtual.jfr"));
    System.out.println("their own steps: "
        + events.stream().filter(event -> event.getEventType().getName().equals("Step")).filter(Virtual::isOwn).count());
    System.out.println("pinned in an initializer: " + events.stream().anyMatch(event -> event.getEventType().getName().endsWith("Pinned")
        && event.getThread().isVirtual() && event.getDuration().toMillis() >= 4 && event.getStackTrace().getFrames().stream()
            .anyMatch(frame -> frame.getMethod().getName().equals("<clinit>"))));
    System.out.println("starts: " + events.stream().filter(event -> event.getEventType().getName().endsWith("ThreadStart")).count());
  }
}
