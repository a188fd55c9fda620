import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.SimpleInstanceManager;

/** Embedded Tomcat on the loopback interface, with the cache behind its one page. */
final class TomcatService implements Service {
    @SuppressWarnings("serial")
    static final class Catalogue extends HttpServlet {
        final CacheService cache;

        Catalogue(CacheService cache) {
            this.cache = cache;
        }

        @Override
        protected synchronized void service(HttpServletRequest request, HttpServletResponse response)
                throws IOException {
            response.setContentType("text/html;charset=UTF-8");
            response.getWriter().println(cache.answer());
        }
    }

    final URL url;

    TomcatService(long liveBytes) throws IOException, LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        // Configured by hand: Tomcat.addContext needs the annotation API, which the package lacks.
        StandardContext context = new StandardContext();
        context.setPath("");
        context.addLifecycleListener(event -> context.setConfigured(true));
        context.setInstanceManager(new SimpleInstanceManager());
        context.setIgnoreAnnotations(true);
        tomcat.getHost().addChild(context);
        Tomcat.addServlet(context, "catalogue", new Catalogue(new CacheService(liveBytes))).addMapping("/*");
        tomcat.start();
        url = new URL("http", "127.0.0.1", tomcat.getConnector().getLocalPort(), "/catalogue");
    }

    @Override
    public long serve() throws IOException {
        try (InputStream body = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
            return body.readAllBytes().length;
        }
    }
}
