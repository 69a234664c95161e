import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import io.unitycatalog.server.security.SecurityContext;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
    boolean isSecured = arguments.length > 0;
    if (isSecured) {
      properties.setProperty("server.authorization", "enable");
      // Given a session token, the server vends these keys as they are, and calls no STS.
      properties.setProperty("s3.bucketPath.0", "s3://lake");
      properties.setProperty("s3.accessKey.0", "made-up-key");
      properties.setProperty("s3.secretKey.0", "made-up-secret");
      properties.setProperty("s3.sessionToken.0", "made-up-token");
    }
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
    SecurityContext issuer =
        (SecurityContext) field(UnityCatalogServer.class, "securityContext").get(unity);
    String admin = issuer.createServiceToken();
    if (isSecured) {
      Files.writeString(Path.of("admin.token"), admin);
      Files.writeString(
          Path.of("etl.token"), issuer.createAccessToken("etl@example.com", Duration.ofHours(1)));
    }
    String uri = "http://127.0.0.1:" + port;
    HttpRequest createCatalog =
        HttpRequest.newBuilder(URI.create(uri + "/api/2.1/unity-catalog/catalogs"))
            .header("Content-Type", "application/json")
            .header("Authorization", "Bearer " + admin)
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
