import java.nio.file.Path;
import java.util.concurrent.Executors;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

public class Virtual {
  @Name("Step")
  static class Step extends Event { long id = Thread.currentThread().threadId(); }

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
      recording.start();
      try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
        for (int i = 0; i < 200; i++) executor.execute(Virtual::walk);
      }
      recording.dump(Path.of("virtual.jfr"));
    }
    var events = RecordingFile.readAllEvents(Path.of("virtual.jfr"));
    System.out.println("their own steps: "
        + events.stream().filter(event -> event.getEventType().getName().equals("Step")).filter(Virtual::isOwn).count());
    System.out.println("starts: " + events.stream().filter(event -> event.getEventType().getName().endsWith("ThreadStart")).count());
  }
}
