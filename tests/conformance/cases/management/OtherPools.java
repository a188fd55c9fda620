// The pools outside the heap have usage thresholds, with or without the module jdk.management.
// @launch -cp {cp} OtherPools
// @launch --limit-modules java.management -cp {cp} OtherPools
import static support.Check.*;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;

public class OtherPools {
    public static void main(String[] args) throws InterruptedException {
        show("has collectors", !ManagementFactory.getGarbageCollectorMXBeans().isEmpty());
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) {
                show("supported", pool.isUsageThresholdSupported(), pool.isCollectionUsageThresholdSupported());
                pool.setUsageThreshold(1);
                show("crossed", collectUntil(() -> pool.getUsageThresholdCount() > 0), pool.isUsageThresholdExceeded());
            }
        }
    }
}
