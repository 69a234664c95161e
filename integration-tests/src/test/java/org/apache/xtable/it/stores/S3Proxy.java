package org.apache.xtable.it.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.stores.LoopbackServer.Request;
import org.apache.xtable.it.stores.LoopbackServer.Response;

/** An S3 server on loopback, which keeps objects in memory and demands made-up credentials. */
final class S3Proxy implements AutoCloseable {
  static final String SECRET_KEY = "made-up-secret";

  static final String ACCESS_KEY = "made-up-key";

  private static final Pattern OF_CONNECTION =
      Pattern.compile("(?i)host|connection|content-length|transfer-encoding|expect");

  private final InetSocketAddress address =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), freePort());
  private final String endpoint = "http://" + LoopbackServer.HOST + ":" + address.getPort();

  /** Has the server as its proxy, so a request keeps the host for which it was signed. */
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(ProxySelector.of(address))
          .build();

  private final ForkedJvm server;

  S3Proxy(String... buckets) throws IOException {
    Path folder = Workspace.newFolder("s3proxy");
    Path settings =
        Files.write(
            folder.resolve("s3proxy.properties"),
            List.of(
                "s3proxy.endpoint=" + endpoint,
                "s3proxy.authorization=aws-v2-or-v4",
                "s3proxy.identity=" + ACCESS_KEY,
                "s3proxy.credential=" + SECRET_KEY,
                "s3proxy.ignore-unknown-headers=true",
                "jclouds.provider=transient",
                "jclouds.identity=unused",
                "jclouds.credential=unused"));
    this.server =
        ForkedJvm.start(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dlogback.configurationFile=" + S3Proxy.class.getResource("/s3proxy-logback.xml"),
                "-cp",
                SparkLine.SPARK_3_5.folder("s3proxy").resolve("*").toString(),
                "org.gaul.s3proxy.Main",
                "--properties",
                settings.toString()),
            Map.of(),
            folder);
    for (String bucket : buckets) {
      server.await("bucket " + bucket, () -> createBucket(bucket));
    }
  }

  /** Passes on a request that was sent to another address. */
  Response send(Request request) throws IOException, InterruptedException {
    HttpRequest.Builder copy =
        HttpRequest.newBuilder(URI.create("http://" + request.header("Host") + request.uri()))
            .method(request.method(), HttpRequest.BodyPublishers.ofByteArray(request.body()));
    request
        .headers()
        .forEach(
            (name, value) -> {
              if (!OF_CONNECTION.matcher(name).matches()) {
                copy.header(name, value);
              }
            });
    HttpResponse<byte[]> answer =
        client.send(copy.build(), HttpResponse.BodyHandlers.ofByteArray());
    Map<String, String> headers = new HashMap<>();
    answer.headers().map().forEach((name, values) -> headers.put(name, values.get(0)));
    // The length in an answer to HEAD is the object's.
    headers
        .keySet()
        .removeIf(
            name -> OF_CONNECTION.matcher(name).matches() && !request.method().equals("HEAD"));
    return new Response(answer.statusCode(), headers, answer.body());
  }

  /** Signs and sends a request with no body. */
  HttpResponse<String> sendOwn(String method, String path)
      throws IOException, InterruptedException {
    String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(OffsetDateTime.now(ZoneOffset.UTC));
    String signature = sign(method + "\n\n\n\nx-amz-date:" + date + "\n" + path);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(endpoint + path))
            .header("x-amz-date", date)
            .header("Authorization", "AWS " + ACCESS_KEY + ":" + signature)
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    return client.send(request, HttpResponse.BodyHandlers.ofString());
  }

  /** False while the server is starting. */
  private boolean createBucket(String bucket) {
    try {
      HttpResponse<String> response = sendOwn("PUT", "/" + bucket);
      assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
      return true;
    } catch (IOException notListening) {
      return false;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String sign(String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA1");
      mac.init(new SecretKeySpec(SECRET_KEY.getBytes(UTF_8), mac.getAlgorithm()));
      return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
