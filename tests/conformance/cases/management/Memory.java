// The beans of memory, collectors and options, and their notifications.
// @vm-args -Xmx64m -XX:MaxDirectMemorySize=8m
import static support.Check.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;

public class Memory {
    static void notifications(List<MemoryPoolMXBean> pools, List<GarbageCollectorMXBean> collectors)
            throws InterruptedException {
        Set<String> heard = ConcurrentHashMap.newKeySet();
        NotificationListener listener = (notification, handback) -> heard.add(notification.getType());
        for (Object collector : collectors) {
            ((NotificationEmitter) collector).addNotificationListener(listener, null, null);
        }
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener(listener, null, null);
        pools.stream().filter(MemoryPoolMXBean::isCollectionUsageThresholdSupported)
                .forEach(pool -> pool.setCollectionUsageThreshold(1));
        for (String type : List.of(GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION,
                MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED)) {
            show(type, collectUntil(() -> heard.contains(type)));
        }
    }

    public static void main(String[] args) throws Exception {
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
        churn(100);
        System.gc();
        show("pools", pools.stream().map(MemoryPoolMXBean::getType).distinct().sorted().toList(),
                pools.stream().allMatch(pool -> pool.getMemoryManagerNames().length > 0),
                pools.stream().allMatch(pool -> pool.getUsage().getUsed() <= pool.getPeakUsage().getUsed()));
        show("outside the heap", ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 0);
        show("last collections", collectors.stream().map(GarbageCollectorMXBean::getLastGcInfo)
                .filter(Objects::nonNull)
                .filter(info -> info.getDuration() >= 0 && info.getMemoryUsageAfterGc().size() == pools.size())
                .count() >= 2);
        notifications(pools, collectors);

        HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("UseCompressedOops", "ObjectAlignmentInBytes", "MaxHeapSize",
                "MaxDirectMemorySize", "NoSuchOption")) {
            attempt(name, () -> options.getVMOption(name).getValue());
        }
        perform("writing", () -> options.setVMOption("MaxHeapSize", "1"));
        perform("listing", options::getDiagnosticOptions);
        show("compilation", ManagementFactory.getCompilationMXBean().getTotalCompilationTime() >= 0);
        show("runtime", ManagementFactory.getRuntimeMXBean().getPid() == ProcessHandle.current().pid(),
                Math.abs(ManagementFactory.getRuntimeMXBean().getStartTime() - System.currentTimeMillis()) < 600_000);
    }
}
