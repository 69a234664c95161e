package org.apache.xtable.it.stores;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;
import org.apache.xtable.it.stores.LoopbackServer.Request;
import org.apache.xtable.it.stores.LoopbackServer.Response;

/**
 * One bucket of Google Cloud Storage's JSON API, in memory and with its preconditions on
 * generations. It asks for no credentials, and has no batches and no pages.
 */
final class CloudStorageServer implements LoopbackServer.Handler {
  static final String BUCKET = "lake";

  private static final String CREATED = "2020-01-01T00:00:00.000Z";
  private static final Pattern ROUTE =
      Pattern.compile(
          "(?:/upload|/download)?/storage/v1/b/"
              + BUCKET
              + "(?<objects>/o(?:/(?<name>[^/]+)(?:/(?:copy|rewrite)To/b/"
              + BUCKET
              + "/o/(?<target>.+))?)?)?");

  @SuppressWarnings("ArrayRecordComponent")
  private record Stored(String name, byte[] bytes, long generation, Instant time) {
    String checksum() {
      CRC32C sum = new CRC32C();
      sum.update(bytes);
      return Base64.getEncoder()
          .encodeToString(ByteBuffer.allocate(Integer.BYTES).putInt((int) sum.getValue()).array());
    }

    Map<String, String> resource() {
      return Map.of(
          "bucket",
          BUCKET,
          "name",
          name,
          "size",
          String.valueOf(bytes.length),
          "generation",
          String.valueOf(generation),
          "metageneration",
          "1",
          "crc32c",
          checksum(),
          "timeCreated",
          time.toString(),
          "updated",
          time.toString());
    }
  }

  /** A resumable upload. Its precondition is checked when the last byte has come. */
  private record Session(Request start, String name, ByteArrayOutputStream bytes) {}

  private final NavigableMap<String, Stored> objects = new TreeMap<>();
  private final Map<String, Session> sessions = new HashMap<>();
  private long generations;

  @Override
  public synchronized Response answer(Request request) throws IOException {
    if (request.uri().getPath().endsWith("/b/" + BUCKET + "/storageLayout")) {
      return Response.json(
          200, Map.of("bucket", BUCKET, "hierarchicalNamespace", Map.of("enabled", false)));
    }
    Matcher route = ROUTE.matcher(request.uri().getRawPath());
    if (!route.matches()) {
      throw new IllegalArgumentException("No such route");
    }
    if (route.group("objects") == null) {
      return Response.json(200, Map.of("name", BUCKET, "timeCreated", CREATED, "updated", CREATED));
    }
    if (route.group("name") == null) {
      return request.method().equals("GET") ? list(request) : upload(request);
    }
    Stored object = objects.get(decode(route.group("name")));
    String generation = request.parameter("generation");
    if (object == null
        || !(generation.isEmpty() || Long.parseLong(generation) == object.generation())) {
      return error(404, "notFound");
    }
    if (route.group("target") != null) {
      return copy(request, object, decode(route.group("target")));
    }
    if (!meetsCondition(request, object.name())) {
      return error(412, "conditionNotMet");
    }
    if (request.method().equals("DELETE")) {
      objects.remove(object.name());
      return Response.of(204);
    }
    return request.parameter("alt").equals("media")
        ? Response.part(request, object.bytes())
            .with("x-goog-generation", String.valueOf(object.generation()))
        : Response.json(200, object.resource());
  }

  /** Generation zero stands for no object. */
  private boolean meetsCondition(Request request, String name) {
    String expected = request.parameter("ifGenerationMatch");
    Stored present = objects.get(name);
    return expected.isEmpty()
        || Long.parseLong(expected) == (present == null ? 0 : present.generation());
  }

  private Response store(Request request, String name, byte[] bytes) throws IOException {
    if (!meetsCondition(request, name)) {
      return error(412, "conditionNotMet");
    }
    generations++;
    Stored object =
        new Stored(name, bytes, generations, Instant.now().truncatedTo(ChronoUnit.MILLIS));
    objects.put(name, object);
    return Response.json(200, object.resource());
  }

  private Response copy(Request request, Stored source, String target) throws IOException {
    Response stored = store(request, target, source.bytes());
    return stored.status() == 200 && request.uri().getRawPath().contains("/rewriteTo/")
        ? Response.json(200, Map.of("done", true, "resource", objects.get(target).resource()))
        : stored;
  }

  private Response upload(Request request) throws IOException {
    byte[] body =
        request.header("Content-Encoding").equals("gzip")
            ? new GZIPInputStream(new ByteArrayInputStream(request.body())).readAllBytes()
            : request.body();
    Session session = sessions.get(request.parameter("upload_id"));
    if (session != null) {
      session.bytes().writeBytes(body);
      return request.header("Content-Range").endsWith("/*")
          ? Response.of(308).with("Range", "bytes=0-" + (session.bytes().size() - 1))
          : store(session.start(), session.name(), session.bytes().toByteArray());
    }
    if (request.parameter("uploadType").equals("resumable")) {
      String id = UUID.randomUUID().toString();
      sessions.put(id, new Session(request, nameIn(body), new ByteArrayOutputStream()));
      return Response.of(200)
          .with(
              "Location",
              "http://" + request.header("Host") + request.uri().getRawPath() + "?upload_id=" + id);
    }
    String boundary = request.header("Content-Type").replaceAll(".*boundary=|\"", "");
    String[] parts = new String(body, ISO_8859_1).split("(\r\n)?--" + Pattern.quote(boundary), -1);
    return store(request, nameIn(contentOf(parts[1])), contentOf(parts[2]));
  }

  private static byte[] contentOf(String part) {
    return part.split("\r\n\r\n", 2)[1].getBytes(ISO_8859_1);
  }

  private static String nameIn(byte[] resource) throws IOException {
    return LoopbackServer.JSON.readTree(resource).get("name").asText();
  }

  private Response list(Request request) throws IOException {
    String prefix = request.parameter("prefix");
    boolean showsFolders = request.parameter("includeTrailingDelimiter").equals("true");
    List<Map<String, String>> items = new ArrayList<>();
    Set<String> prefixes = new TreeSet<>();
    for (Stored object : objects.subMap(prefix, prefix + Character.MAX_VALUE).values()) {
      int slash =
          request.parameter("delimiter").isEmpty()
              ? -1
              : object.name().indexOf('/', prefix.length());
      if (slash >= 0) {
        prefixes.add(object.name().substring(0, slash + 1));
      }
      if (slash < 0 || (showsFolders && slash == object.name().length() - 1)) {
        items.add(object.resource());
      }
    }
    return Response.json(200, Map.of("items", items, "prefixes", prefixes));
  }

  private static String decode(String segment) {
    return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
  }

  private static Response error(int status, String reason) throws IOException {
    Map<String, String> detail = Map.of("domain", "global", "reason", reason, "message", reason);
    return Response.json(
        status,
        Map.of("error", Map.of("code", status, "message", reason, "errors", List.of(detail))));
  }
}
