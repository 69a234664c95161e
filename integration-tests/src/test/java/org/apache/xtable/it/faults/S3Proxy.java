package org.apache.xtable.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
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
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;

/** An S3 server on loopback, which keeps objects in memory and demands made-up credentials. */
final class S3Proxy implements AutoCloseable {
  static final String SECRET_KEY = "made-up-secret";

  private static final String ACCESS_KEY = "made-up-key";

  private final String endpoint = "http://127.0.0.1:" + freePort();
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

  /** The endpoint and the credentials are given only as the job's Hadoop settings. */
  SparkLaunch client(SparkLine line) {
    return SparkLaunch.on(line)
        .part("s3")
        .environment("AWS_EC2_METADATA_DISABLED", "true")
        .conf("spark.hadoop.fs.s3a.endpoint", endpoint)
        .conf("spark.hadoop.fs.s3a.endpoint.region", "us-east-1")
        .conf("spark.hadoop.fs.s3a.path.style.access", "true")
        .conf("spark.hadoop.fs.s3a.connection.ssl.enabled", "false")
        .conf(
            "spark.hadoop.fs.s3a.aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider")
        .conf("spark.hadoop.fs.s3a.access.key", ACCESS_KEY)
        .conf("spark.hadoop.fs.s3a.secret.key", SECRET_KEY)
        .conf("spark.hadoop.fs.s3a.fast.upload.buffer", "array");
  }

  /** How many requests so far have asked to create an object only if it is absent. */
  long conditionalCreates() {
    return server.output().lines().filter("header: If-None-Match: *"::equalsIgnoreCase).count();
  }

  /** How many requests of one method so far have been for a data file. */
  long dataFileRequests(String method) {
    return server
        .output()
        .lines()
        .filter(line -> line.matches("request: .*" + method + "@.*/part-\\S*\\.parquet.*"))
        .count();
  }

  /** False while the server is starting. */
  private boolean createBucket(String bucket) {
    String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(OffsetDateTime.now(ZoneOffset.UTC));
    String signature = sign("PUT\n\n\n\nx-amz-date:" + date + "\n/" + bucket);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(endpoint + "/" + bucket))
            .version(HttpClient.Version.HTTP_1_1)
            .header("x-amz-date", date)
            .header("Authorization", "AWS " + ACCESS_KEY + ":" + signature)
            .PUT(HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .sendAsync(request, HttpResponse.BodyHandlers.ofString())
            .exceptionally(notListening -> null)
            .join();
    if (response != null) {
      assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }
    return response != null;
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
