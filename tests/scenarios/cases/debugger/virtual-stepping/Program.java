import java.util.concurrent.Semaphore;

public class Program {
  static final Semaphore go = new Semaphore(0);
  static Thread sleeper;

  static int nap(int rounds) throws InterruptedException {
    for (int i = 0; i < rounds; i++) Thread.sleep(1);
    return rounds;
  }

  static void work() {
    try {
      int total = nap(3); // @work
      Thread.yield();
      total += nap(2);
      System.out.println("total " + total);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static int pause(int round) {
    if (round == 500_000) go.acquireUninterruptibly();
    return round & 1;
  }

  static void count(String label) {
    for (int round = 0; round <= 500_000; round++) {
      StringBuilder[] unused = new StringBuilder[2];
      int sum = 40 + pause(round);
      if (sum < 0) System.out.println(label); // @woken
    }
  }

  public static void main(String[] args) throws Exception {
    Thread.ofVirtual().name("worker").start(Program::work).join();
    sleeper = Thread.ofVirtual().name("sleeper").start(() -> count("counted"));
    while (sleeper.getState() != Thread.State.WAITING) Thread.sleep(5);
    go.release(); // @asleep
    sleeper.join();
  }
}
