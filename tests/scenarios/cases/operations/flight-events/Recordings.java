import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import jdk.jfr.*;
import jdk.jfr.consumer.*;
import jdk.management.jfr.RemoteRecordingStream;

public class Recordings {
  abstract static class Base extends Event { long number; }

  @Name("Kinds")
  static class Kinds extends Base {
    boolean flag = true;
    char letter = '\u20ac';
    float ratio = 0.5f;
    String text;
    Class<?> type = int[].class;
    Thread thread = Thread.currentThread();
  }

  @Name("Tick")
  static class Tick extends Base { String text; }

  @Name("Unregistered")
  @Registered(false)
  static class Unregistered extends Event {}

  @Name("Periodic")
  @Period("endChunk")
  static class Periodic extends Event {}

  static class Door {}

  static Object sink;

  static void tick(long number) {
    Tick tick = new Tick();
    tick.number = number;
    tick.text = "a text that is long enough to be pooled, number " + number % 3;
    tick.commit();
  }

  static List<RecordedEvent> stop(Recording recording) throws Exception {
    Path file = Files.createTempFile(Path.of("."), "recording", ".jfr");
    if (recording.isToDisk()) recording.stop();
    recording.dump(file);
    recording.close();
    return RecordingFile.readAllEvents(file);
  }

  static List<RecordedEvent> named(List<RecordedEvent> events, String name) {
    return events.stream().filter(event -> event.getEventType().getName().equals(name)).toList();
  }

  static String top(RecordedEvent event) { return event.getStackTrace().getFrames().get(0).getMethod().getName(); }

  static void claim(List<RecordedEvent> events, String name, Predicate<RecordedEvent> test) {
    System.out.println(name + ": " + named(events, name).stream().anyMatch(test));
  }

  static void ownEvents() throws Exception {
    tick(0); // Its class is initialized before there is any recorder.
    System.out.println("enabled before: " + new Tick().isEnabled() + ", known as " + EventType.getEventType(Tick.class).getName());
    FlightRecorder.addPeriodicEvent(Periodic.class, () -> new Periodic().commit());
    Recording recording = new Recording();
    recording.start();
    tick(1);
    new Unregistered().commit();
    Kinds kinds = new Kinds();
    kinds.number = Long.MIN_VALUE;
    kinds.text = "\ud83d\ude00".repeat(50_000);
    kinds.commit();
    Event made = EventFactory.create(List.of(new AnnotationElement(Name.class, "Made")),
        List.of(new ValueDescriptor(int.class, "size"))).newEvent();
    made.set(0, 7);
    made.commit();
    List<RecordedEvent> events = stop(recording);
    for (String name : List.of("Tick", "Unregistered", "Periodic", "Made")) System.out.println(name + " " + named(events, name).size());
    RecordedEvent event = named(events, "Kinds").get(0);
    System.out.println(event.getLong("number") + " " + event.getBoolean("flag") + " " + (int) event.getChar("letter") + " "
        + event.getFloat("ratio") + " " + event.getString("text").equals(kinds.text) + " " + event.getClass("type").getName() + " "
        + event.getThread("thread").getJavaName() + " " + event.getThread().getThreadGroup().getName() + " " + top(event));
  }

  static void contend(Object door) throws Exception {
    Thread knocker = new Thread(() -> { synchronized (door) { door.notify(); } }, "knocker");
    synchronized (door) {
      knocker.start();
      while (knocker.getState() != Thread.State.BLOCKED) Thread.sleep(1);
      door.wait();
    }
    knocker.join();
  }

  static void vmEvents() throws Exception {
    Recording recording = new Recording(Configuration.getConfiguration("profile"));
    for (String name : List.of("JavaMonitorEnter", "JavaMonitorWait", "ThreadPark", "ThreadSleep", "FileWrite")) {
      recording.enable("jdk." + name).withoutThreshold();
    }
    recording.start();
    contend(new Door());
    LockSupport.parkNanos(new Door(), 2_000_000);
    Thread.sleep(3);
    for (long end = System.nanoTime() + 300_000_000; System.nanoTime() < end; ) sink = new Door[500];
    Files.writeString(Path.of("written"), "text");
    sink = new InternalError("as expected");
    System.gc();
    List<RecordedEvent> events = stop(recording);
    Predicate<RecordedEvent> atDoor = event -> event.getClass("monitorClass").getName().endsWith("Door");
    claim(events, "jdk.JavaMonitorEnter", atDoor.and(event -> event.getThread().getJavaName().equals("knocker")
        && event.getThread("previousOwner").getJavaName().equals("main")));
    claim(events, "jdk.JavaMonitorWait", atDoor.and(event -> event.getThread("notifier").getJavaName().equals("knocker")));
    claim(events, "jdk.ThreadPark", event -> event.getDuration("timeout").toMillis() == 2 && top(event).equals("park"));
    claim(events, "jdk.ThreadSleep", event -> event.getDuration("time").toMillis() == 3);
    claim(events, "jdk.ThreadStart", event -> event.getThread("thread").getJavaName().equals("knocker"));
    claim(events, "jdk.ThreadEnd", event -> event.getThread("thread").getJavaName().equals("knocker"));
    claim(events, "jdk.ObjectAllocationSample", event -> event.getClass("objectClass").getName().endsWith("Door;")
        && top(event).equals("vmEvents") && event.getLong("weight") > 0);
    claim(events, "jdk.GarbageCollection", event -> event.getString("cause").equals("System.gc()"));
    claim(events, "jdk.SystemGC", event -> top(event).equals("gc"));
    claim(events, "jdk.GCHeapSummary", event -> event.getLong("heapUsed") <= event.getLong("heapSpace.committedSize"));
    claim(events, "jdk.FileWrite", event -> "written".equals(event.getString("path")));
    claim(events, "jdk.JavaErrorThrow", event -> "as expected".equals(event.getString("message")));
    claim(events, "jdk.JVMInformation", event -> event.getString("javaArguments").equals("Recordings"));
    claim(events, "jdk.GCHeapConfiguration", event -> event.getLong("maxSize") == 128 << 20);
  }

  /** Each recording that starts or stops ends a chunk, in the middle of some thread's event. */
  static void manyChunks() throws Exception {
    Recording recording = new Recording();
    recording.start();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 3; i++) threads.add(new Thread(() -> { for (int n = 0; n < 30_000; n++) tick(n); }, "ticker"));
    threads.forEach(Thread::start);
    while (threads.stream().anyMatch(Thread::isAlive)) {
      try (Recording other = new Recording()) { other.start(); }
    }
    List<RecordedEvent> ticks = named(stop(recording), "Tick");
    System.out.println("ticks: " + ticks.size() + ", with a sum of " + ticks.stream().mapToLong(tick -> tick.getLong("number")).sum());
    // The stock JVM loses a constant now and then.
    long whole = ticks.stream().filter(tick -> tick.getStackTrace() != null && tick.getThread() != null
        && String.valueOf(tick.getString("text")).endsWith(" " + tick.getLong("number") % 3)).count();
    boolean isTally = System.getProperty("java.vm.name").startsWith("Tally");
    System.out.println("whole: " + (!isTally || whole == ticks.size()));
  }

  static void inMemory() throws Exception {
    Recording recording = new Recording();
    recording.setToDisk(false);
    recording.start();
    tick(5);
    System.out.println("from memory: " + named(stop(recording), "Tick").stream().map(Recordings::top).toList());
  }

  static void stream(String title, EventStream stream) throws Exception {
    BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    stream.onEvent("Tick", event -> seen.add(event.getLong("number") + " in " + top(event)));
    stream.startAsync();
    tick(11);
    String first = seen.poll(60, TimeUnit.SECONDS);
    try (Recording other = new Recording()) { other.start(); }
    tick(12);
    System.out.println(title + ": " + first + ", " + seen.poll(60, TimeUnit.SECONDS));
    stream.close();
  }

  public static void main(String[] args) throws Exception {
    ownEvents();
    vmEvents();
    manyChunks();
    inMemory();
    stream("streamed", new RecordingStream());
    stream("streamed over JMX", new RemoteRecordingStream(ManagementFactory.getPlatformMBeanServer()));
  }
}
