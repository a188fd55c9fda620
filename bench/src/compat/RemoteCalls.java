import com.sun.net.httpserver.HttpServer;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.rmi.Remote;
import java.rmi.RemoteException;
import java.rmi.server.UnicastRemoteObject;

/** RMI and the JDK's HTTP client and server, on the loopback interface: proxies, serialization, selectors. */
public class RemoteCalls {
    public record Parcel(String label, int grams) implements Serializable {}

    public interface Depot extends Remote {
        Parcel wrap(Parcel parcel) throws RemoteException;
    }

    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        Depot depot = parcel -> new Parcel(parcel.label().toUpperCase(), 1000 / parcel.grams());
        Depot stub = (Depot) UnicastRemoteObject.exportObject(depot, 0, null, port -> new ServerSocket(port, 5, loopback));
        System.out.println(stub.wrap(new Parcel("books", 8)));
        try {
            stub.wrap(new Parcel("air", 0));
        } catch (ArithmeticException e) {
            System.out.println(e);
        }

        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(stub.wrap(new Parcel(exchange.getRequestURI().getPath(), 3)).toString().getBytes());
            exchange.close();
        });
        server.start();
        URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/lamp");
        System.out.println(HttpClient.newHttpClient()
                .sendAsync(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString()).get().body());
        server.stop(0);
        UnicastRemoteObject.unexportObject(depot, true);
    }
}
