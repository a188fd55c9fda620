// What ThreadMXBean says of blocked, waiting and deadlocked threads, and of the locks that they hold.
import static support.Check.*;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class Threads {
    static final ThreadMXBean BEAN = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    static final class First {}

    static final class Second {}

    static Thread start(String name, Step body) {
        Thread thread = spawn(body);
        thread.setName(name);
        return thread;
    }

    static void describeThread(Thread thread) {
        ThreadInfo info = BEAN.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        show(info.getThreadName(), info.getThreadState(), info.getLockInfo().getClassName(),
                info.getLockOwnerName(), info.getLockedSynchronizers().length);
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            show("  holds", monitor.getClassName(), monitor.getLockedStackFrame().getMethodName());
        }
    }

    static Object names(long[] ids) {
        return ids == null ? null
                : Arrays.stream(BEAN.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList();
    }

    static void cross(Object held, Object wanted, CountDownLatch ready) throws InterruptedException {
        synchronized (held) {
            ready.countDown();
            ready.await();
            enter(wanted);
        }
    }

    static void enter(Object monitor) {
        synchronized (monitor) {
            sink = monitor;
        }
    }

    static synchronized void rest(Object outer, Object inner) throws InterruptedException {
        synchronized (outer) {
            synchronized (inner) {
                inner.wait();
            }
        }
    }

    static void awaitDeadlocked(int count) throws InterruptedException {
        for (long[] ids; (ids = BEAN.findDeadlockedThreads()) == null || ids.length < count;) {
            Thread.sleep(2);
        }
    }

    static void deadlocks() throws InterruptedException {
        show("none", names(BEAN.findDeadlockedThreads()));
        Object first = new First(), second = new Second(), third = new First();
        CountDownLatch ready = new CountDownLatch(2), mixedReady = new CountDownLatch(2);
        Thread left = start("left", () -> cross(first, second, ready));
        start("right", () -> cross(second, first, ready));
        awaitDeadlocked(2);
        describeThread(left);

        ReentrantLock lock = new ReentrantLock();
        Thread locker = start("locker", () -> {
            lock.lock();
            cross(new Second(), third, mixedReady);
        });
        Thread parker = start("parker", () -> {
            synchronized (third) {
                mixedReady.countDown();
                mixedReady.await();
                lock.lock();
            }
        });
        awaitDeadlocked(4);
        describeThread(locker);
        describeThread(parker);
        show("on monitors", names(BEAN.findMonitorDeadlockedThreads()));
        show("on any lock", names(BEAN.findDeadlockedThreads()));
    }

    static void measures() throws InterruptedException {
        long self = Thread.currentThread().getId(), before = BEAN.getCurrentThreadAllocatedBytes();
        churn(8);
        show("allocated MB", (BEAN.getThreadAllocatedBytes(new long[] {self})[0] - before) >> 20);
        show("time", BEAN.getCurrentThreadCpuTime() > 0, BEAN.getThreadUserTime(self) >= 0);
        show("waits untimed", BEAN.getThreadInfo(self).getWaitedTime());
        BEAN.setThreadContentionMonitoringEnabled(true);
        Thread.sleep(12);
        show("waits timed", BEAN.getThreadInfo(self).getWaitedTime() >= 10);
        Thread ended = start("ended", () -> {});
        ended.join();
        show("ended", BEAN.getThreadInfo(ended.getId()), BEAN.getThreadCpuTime(ended.getId()),
                BEAN.getThreadAllocatedBytes(ended.getId()));
        show("counts", BEAN.getThreadCount() >= BEAN.getDaemonThreadCount() + 1,
                BEAN.getPeakThreadCount() >= BEAN.getThreadCount(), BEAN.getTotalStartedThreadCount() >= 7);
        show("depth", BEAN.getThreadInfo(self).getStackTrace().length,
                BEAN.getThreadInfo(self, 2).getStackTrace().length);
        show("dump", Arrays.stream(BEAN.dumpAllThreads(true, true)).anyMatch(i -> i.getThreadId() == self));
    }

    public static void main(String[] args) throws Exception {
        Thread waiter = start("waiter", () -> rest(new First(), new Second()));
        awaitState(waiter, Thread.State.WAITING);
        describeThread(waiter);
        deadlocks();
        measures();
    }
}
