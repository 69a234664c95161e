package org.apache.xtable.it.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.stores.LoopbackServer.Handler;
import org.apache.xtable.it.stores.LoopbackServer.Request;
import org.apache.xtable.it.stores.LoopbackServer.Response;

/** Stands before an {@link S3Proxy}, to record its requests and to delay, fail or lose some. */
final class S3Gateway implements AutoCloseable {
  /** A bucket that enforces {@code If-None-Match}. */
  static final String LAKE = "lake";

  /** Another such bucket, for which a job has other settings. */
  static final String SHARED = "shared";

  /** A bucket that overwrites in spite of it. */
  static final String IGNORING = "ignoring";

  /** A bucket that does not implement it. */
  static final String REJECTING = "rejecting";

  /** Two buckets for a job that gives each a kind of encryption. */
  static final String KMS = "kms";

  static final String CUSTOMER_KEY = "customer-key";

  /** A request that has been answered. */
  record Call(String method, URI uri, Map<String, String> headers, int status) {
    String path() {
      return uri.getPath();
    }

    boolean isConditional() {
      return "*".equals(headers.get("If-None-Match"));
    }
  }

  /** Takes the place of the server for one request, which it may pass on. */
  interface Fault {
    Response strike(Request request, Handler server) throws IOException, InterruptedException;
  }

  private record Trap(Predicate<Request> catches, Fault fault) {}

  private final S3Proxy s3 = new S3Proxy(LAKE, SHARED, IGNORING, REJECTING, KMS, CUSTOMER_KEY);
  private final LoopbackServer front = new LoopbackServer(this::answer);
  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private final Queue<Trap> traps = new ConcurrentLinkedQueue<>();

  S3Gateway() throws IOException {}

  /** The endpoint and the credentials are given only as the job's Hadoop settings. */
  SparkLaunch client(SparkLine line) {
    return SparkLaunch.on(line)
        .environment("AWS_EC2_METADATA_DISABLED", "true")
        .conf("spark.hadoop.fs.s3a.endpoint", "http://" + front.address())
        .conf("spark.hadoop.fs.s3a.endpoint.region", "us-east-1")
        .conf("spark.hadoop.fs.s3a.path.style.access", "true")
        .conf("spark.hadoop.fs.s3a.connection.ssl.enabled", "false")
        .conf(
            "spark.hadoop.fs.s3a.aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider")
        .conf("spark.hadoop.fs.s3a.access.key", S3Proxy.ACCESS_KEY)
        .conf("spark.hadoop.fs.s3a.secret.key", S3Proxy.SECRET_KEY)
        .conf("spark.hadoop.fs.s3a.fast.upload.buffer", "array");
  }

  /** A second way in, which the caller closes. The SDK sends keys only over HTTPS. */
  LoopbackServer securedBy(LoopbackCertificate certificate) throws IOException {
    return new LoopbackServer(this::answer, Optional.of(certificate));
  }

  /** Takes a bucket and a key. */
  String read(String file) throws IOException, InterruptedException {
    return s3.sendOwn("GET", "/" + file).body();
  }

  /** The calls so far whose path matches. */
  List<Call> calls(String pathPattern) {
    return calls.stream().filter(call -> call.path().matches(pathPattern)).toList();
  }

  /** Strikes the next conditional request whose path matches, once. */
  void trap(String pathPattern, Fault fault) {
    trap(S3Gateway::isConditional, pathPattern, fault);
  }

  void trap(Predicate<Request> kind, String pathPattern, Fault fault) {
    traps.add(
        new Trap(
            request -> kind.test(request) && request.uri().getPath().matches(pathPattern), fault));
  }

  boolean hasUnsprungTraps() {
    return !traps.isEmpty();
  }

  static Response error(int status, String code) {
    String body = "<Error><Code>%s</Code><Message>%s</Message></Error>".formatted(code, code);
    return new Response(status, Map.of("Content-Type", "application/xml"), body.getBytes(UTF_8));
  }

  private static boolean isConditional(Request request) {
    return request.header("If-None-Match").equals("*");
  }

  private Response answer(Request request) throws IOException, InterruptedException {
    for (Trap trap : List.copyOf(traps)) {
      if (trap.catches().test(request) && traps.remove(trap)) {
        return trap.fault().strike(request, this::passOn);
      }
    }
    return passOn(request);
  }

  private Response passOn(Request request) throws IOException, InterruptedException {
    Response response = isConditional(request) ? putIfAbsent(request) : s3.send(request);
    calls.add(new Call(request.method(), request.uri(), request.headers(), response.status()));
    return response;
  }

  /** One at a time, since S3Proxy may look for the object first and store it later. */
  private synchronized Response putIfAbsent(Request request)
      throws IOException, InterruptedException {
    String path = request.uri().getRawPath();
    if (path.startsWith("/" + REJECTING + "/")) {
      return error(501, "NotImplemented");
    }
    if (path.startsWith("/" + IGNORING + "/")) {
      // The header is signed, and so cannot be dropped.
      s3.sendOwn("DELETE", path);
    }
    return s3.send(request);
  }

  @Override
  public void close() {
    front.close();
    s3.close();
  }
}
