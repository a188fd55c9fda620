import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.SimpleInstanceManager;

/** Embedded Tomcat on the loopback interface, answering a fixed number of requests from two clients. */
public class TomcatServe {
    @SuppressWarnings("serial")
    public static class TimesTable extends HttpServlet {
        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
            int factor = Integer.parseInt(request.getParameter("factor"));
            response.setContentType("text/html;charset=UTF-8");
            PrintWriter page = response.getWriter();
            page.println("<h1>" + request.getMethod() + " " + request.getPathInfo() + "</h1>");
            for (int row = 1; row <= 20; row++) {
                page.println("<p>" + row + " × " + factor + " = " + row * factor + "</p>");
            }
        }
    }

    static Checksum browse(int port, String client, int requests) throws IOException {
        Checksum checksum = new Checksum();
        for (int i = 0; i < requests; i++) {
            URL url = new URL("http", "127.0.0.1", port, "/table/" + client + "%20" + i % 7 + "?factor=" + i);
            HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
            try (InputStream body = connection.getInputStream()) {
                checksum.add(connection.getContentType()).add(new String(body.readAllBytes(), StandardCharsets.UTF_8));
            }
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        int requests = Integer.parseInt(args[0]);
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
        Tomcat.addServlet(context, "table", new TimesTable()).addMapping("/table/*");
        ExecutorService clients = Executors.newFixedThreadPool(2);
        try {
            tomcat.start();
            int port = tomcat.getConnector().getLocalPort();
            Future<Checksum> first = clients.submit(() -> browse(port, "first", requests));
            Future<Checksum> second = clients.submit(() -> browse(port, "second", requests));
            System.out.println("tomcat " + first.get() + " " + second.get());
        } finally {
            clients.shutdownNow();
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
