import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.Proxy;
import java.net.URI;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.catalina.startup.Bootstrap;

/** Starts Tomcat as its own scripts do, with its own loaders, and ends after the first reply. */
public class TomcatStart {
    public static void main(String[] args) throws Exception {
        Bootstrap tomcat = new Bootstrap();
        tomcat.start();
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName connector = beans.queryNames(new ObjectName("*:type=Connector,*"), null).iterator().next();
        URI page = URI.create("http://127.0.0.1:" + beans.getAttribute(connector, "localPort") + args[0]);
        try (InputStream reply = page.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            reply.transferTo(System.out);
        }
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }
}
