import com.codahale.metrics.Gauge;
import com.codahale.metrics.JmxReporter;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.jvm.ClassLoadingGaugeSet;
import com.codahale.metrics.jvm.GarbageCollectorMetricSet;
import com.codahale.metrics.jvm.MemoryUsageGaugeSet;
import com.codahale.metrics.jvm.ThreadDump;
import com.codahale.metrics.jvm.ThreadStatesGaugeSet;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

/** Dropwizard's gauges of the VM, then every attribute of every platform bean, as an exporter reads them. */
public class JvmMetrics {
    static void readAll(MBeanServer server, ObjectName bean) throws Exception {
        for (MBeanAttributeInfo attribute : server.getMBeanInfo(bean).getAttributes()) {
            try {
                server.getAttribute(bean, attribute.getName());
            } catch (RuntimeMBeanException e) {
                if (!(e.getCause() instanceof UnsupportedOperationException)) {
                    throw e;
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        MetricRegistry metrics = new MetricRegistry();
        metrics.register("classes", new ClassLoadingGaugeSet());
        metrics.register("gc", new GarbageCollectorMetricSet());
        metrics.register("memory", new MemoryUsageGaugeSet());
        metrics.register("threads", new ThreadStatesGaugeSet());
        JmxReporter.forRegistry(metrics).build().start();
        System.gc();
        for (String name : new String[] {"classes.loaded", "memory.heap.usage", "memory.non-heap.used",
            "threads.runnable.count", "threads.deadlock.count"}) {
            Gauge<?> gauge = metrics.getGauges().get(name);
            System.out.println(name + " " + (((Number) gauge.getValue()).doubleValue() > 0));
        }
        ByteArrayOutputStream dump = new ByteArrayOutputStream();
        new ThreadDump(ManagementFactory.getThreadMXBean()).dump(dump);
        System.out.println("dump " + dump.toString().contains("at JvmMetrics.main(JvmMetrics.java:"));
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName bean : server.queryNames(null, null)) {
            readAll(server, bean);
        }
        System.out.println("all attributes read");
    }
}
