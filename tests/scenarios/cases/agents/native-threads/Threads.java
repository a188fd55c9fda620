import java.util.concurrent.locks.LockSupport;

public class Threads {
  /* The agent's. */
  static native void describe(Thread thread);
  static native void describeMonitor(Object object);
  static native void describeGroup(ThreadGroup group);
  static native void suspend(Thread thread);
  static native void resume(Thread thread);
  static native void stop(Thread thread, Throwable exception);
  static native void interrupt(Thread thread);
  static native void waitInC();
  static native void showErrors(Thread ended);
  static native int ownedCount(boolean counts);
  static native void showEvents();
  static native void runInC(Thread thread);

  static class Gate {}

  static final Gate gate = new Gate();
  static final ThreadGroup group = new ThreadGroup("workers"), subgroup = new ThreadGroup(group, "idle");
  static volatile long progress;

  static Thread start(String name, Runnable body, Thread.State state) throws Exception {
    Thread thread = new Thread(group, body, name);
    thread.start();
    while (thread.getState() != state) Thread.sleep(1);
    return thread;
  }

  static synchronized void enter() {
    synchronized (gate) {
      progress++;
    }
  }

  static void await() {
    synchronized (gate) {
      try {
        gate.wait();
      } catch (InterruptedException e) {
        System.out.println("the wait was interrupted");
      }
    }
  }

  static void spin() {
    try {
      for (Object kept = null; ; progress++) kept = new Object[] {kept == null};
    } catch (ArithmeticException e) {
      System.out.println("stopped by " + e.getMessage());
    }
  }

  /** The object is one that a compiler would neither lock nor allocate. */
  static int lockAlone(boolean counts) {
    synchronized (new Gate()) {
      return ownedCount(counts);
    }
  }

  static void monitors() throws Exception {
    Thread waiter = start("worker that waits", Threads::await, Thread.State.WAITING), first, second;
    synchronized (gate) {
      first = start("worker that is suspended", Threads::enter, Thread.State.BLOCKED);
      synchronized (gate) {
        describeMonitor(gate);
      }
      describe(first);
      describe(waiter);
      describeGroup(group);
      suspend(first);
      second = start("worker that overtakes", () -> { synchronized (gate) {} }, Thread.State.BLOCKED);
    }
    second.join();
    System.out.println("the suspended thread has entered: " + (progress > 0));
    resume(first);
    first.join();
    interrupt(waiter);
    waiter.join();
    showErrors(waiter);
  }

  static void running() throws Exception {
    Thread spinner = start("spinner", Threads::spin, Thread.State.RUNNABLE);
    boolean hasStoodStill = true;
    for (int i = 0; i < 20; i++) {
      for (long before = progress; progress < before + 100_000; ) Thread.onSpinWait();
      suspend(spinner);
      long seen = progress;
      Thread.sleep(2);
      hasStoodStill &= progress == seen;
      resume(spinner);
    }
    System.out.println("a suspended thread stands still: " + hasStoodStill);
    stop(spinner, new ArithmeticException("the agent"));
    spinner.join();

    Thread parker = start("parker", () -> { LockSupport.park(); progress = -1; }, Thread.State.WAITING);
    suspend(parker);
    LockSupport.unpark(parker);
    Thread.sleep(20);
    System.out.println("it has gone on when unparked: " + (progress == -1));
    resume(parker);
    parker.join();
  }

  public static void main(String[] args) throws Exception {
    monitors();
    int owned = 0;
    for (int i = 1; i <= 3_000_000; i++) owned += lockAlone(i % 1_000_000 == 0);
    System.out.println("monitors seen in hot code: " + owned);
    running();
    Thread inC = start("in C", Threads::waitInC, Thread.State.RUNNABLE);
    interrupt(inC);
    inC.join();
    showEvents();
    runInC(new Thread("the agent's"));
  }
}
