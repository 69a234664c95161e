import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import io.unitycatalog.server.utils.ServerProperties;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Properties;

/**
 * The open-source Unity Catalog over an in-memory database, with one catalog named {@code main}.
 */
public final class UnityServer {
  public static void main(String[] arguments) throws Exception {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, loopback)) {
      port = free.getLocalPort();
    }
    Properties properties = new Properties();
    properties.setProperty("server.env", "test");
    properties.setProperty("server.managed-table.enabled", "true");
    properties.setProperty("storage-root.tables", Path.of("managed").toUri().toString());
    UnityCatalogServer unity =
        UnityCatalogServer.builder()
            .port(port)
            .serverProperties(new ServerProperties(properties))
            .build();
    // Its builder takes no address, and would listen on every interface.
    Server server = (Server) field(UnityCatalogServer.class, "server").get(unity);
    for (ServerPort listener : server.config().ports()) {
      field(ServerPort.class, "localAddress")
          .set(listener, new InetSocketAddress(loopback, listener.localAddress().getPort()));
    }
    unity.start();
    if (!server.activePorts().keySet().stream()
        .allMatch(address -> address.getAddress().equals(loopback))) {
      System.out.println("Not on loopback: " + server.activePorts());
      System.exit(1);
    }
    String uri = "http://127.0.0.1:" + port;
    HttpRequest createCatalog =
        HttpRequest.newBuilder(URI.create(uri + "/api/2.1/unity-catalog/catalogs"))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString("{\"name\":\"main\"}"))
            .build();
    System.out.println(
        HttpClient.newHttpClient()
            .send(createCatalog, HttpResponse.BodyHandlers.ofString())
            .body());
    System.out.println("Listening at " + uri);
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
