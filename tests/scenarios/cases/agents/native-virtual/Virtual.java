import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

public class Virtual {
  /* The agent's. */
  static native void describe(Thread thread);
  static native void suspend(Thread thread, boolean suspends);
  static native void suspendAll(Thread except, boolean suspends);
  static native void showEvents();

  static volatile boolean goesOn = true, hasWoken;

  static void park() {
    while (goesOn) LockSupport.park();
    hasWoken = true;
  }

  static Thread count(AtomicLong progress) {
    return Thread.startVirtualThread(() -> {
      while (goesOn) if (progress.incrementAndGet() % 100 == 0) Thread.yield();
    });
  }

  static boolean standsStill(AtomicLong progress) throws Exception {
    long before = progress.get();
    Thread.sleep(3);
    return progress.get() == before;
  }

  static void awaitProgress(AtomicLong progress) throws Exception {
    for (long before = progress.get(); progress.get() == before; ) Thread.sleep(1);
  }

  public static void main(String[] args) throws Exception {
    Thread parked = Thread.ofVirtual().name("parked").start(Virtual::park);
    while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
    describe(parked);

    AtomicLong first = new AtomicLong(), second = new AtomicLong();
    Thread one = count(first), other = count(second);
    boolean haveStoodStill = true;
    for (int i = 0; i < 10; i++) {
      awaitProgress(first);
      suspend(one, true);
      haveStoodStill &= standsStill(first);
      suspend(one, false);
      awaitProgress(second);
      suspendAll(one, true);
      haveStoodStill &= standsStill(second);
      suspendAll(one, false);
    }
    System.out.println("suspended threads stand still: " + haveStoodStill);

    suspend(parked, true);
    goesOn = false;
    LockSupport.unpark(parked);
    Thread.sleep(20);
    System.out.println("it has gone on when unparked: " + hasWoken);
    suspend(parked, false);
    for (Thread thread : new Thread[] {parked, one, other}) thread.join();
    showEvents();
  }
}
