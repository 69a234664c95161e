package org.apache.xtable.it.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.xtable.it.stores.LoopbackServer.Request;
import org.apache.xtable.it.stores.LoopbackServer.Response;
import org.jspecify.annotations.Nullable;

/**
 * The path operations of Azure Data Lake Storage's REST API, in memory and with their
 * preconditions. Azurite does not serve this API. It checks no signature, and has no pages.
 */
final class DataLakeServer implements LoopbackServer.Handler {
  /** A file system that acts as if its account had a hierarchical namespace. No other does. */
  static final String HIERARCHICAL = "tree";

  /** By account, file system and path, such as {@code /account/tree/db}. */
  private final NavigableMap<String, Entry> entries = new TreeMap<>();

  private static final class Entry {
    final boolean isFolder;
    final NavigableMap<Long, byte[]> appended = new TreeMap<>();
    byte[] bytes = new byte[0];
    String etag = "";
    String modified = "";

    Entry(boolean isFolder) {
      this.isFolder = isFolder;
      touch();
    }

    void touch() {
      etag = UUID.randomUUID().toString();
      modified = DateTimeFormatter.RFC_1123_DATE_TIME.format(OffsetDateTime.now(ZoneOffset.UTC));
    }

    Response describedIn(Response response) {
      return response
          .with("ETag", '"' + etag + '"')
          .with("Last-Modified", modified)
          .with("x-ms-resource-type", isFolder ? "directory" : "file");
    }
  }

  @Override
  public synchronized Response answer(Request request) throws IOException {
    String path = request.uri().getPath().replaceAll("/+", "/").replaceAll("/$", "");
    String[] parts = path.split("/", 4);
    String account = "/" + parts[1];
    entries.computeIfAbsent(account + "/" + parts[2], root -> new Entry(true));
    String action = request.parameter("action");
    if (action.endsWith("AccessControl") && !parts[2].equals(HIERARCHICAL)) {
      return error(400, "HierarchicalNamespaceNotEnabled");
    }
    Entry entry = entries.get(path);
    if (request.method().equals("PUT") && action.isEmpty()) {
      Optional<Response> refusal = unmetCondition(request, entry);
      if (refusal.isPresent()) {
        return refusal.get();
      }
      String source = URLDecoder.decode(request.header("x-ms-rename-source"), UTF_8);
      return source.isEmpty()
          ? create(path, request.parameter("resource").equals("directory"))
          : rename(account + source, path);
    }
    if (request.method().equals("GET") && request.parameter("resource").equals("filesystem")) {
      return list(
          path, request.parameter("directory"), request.parameter("recursive").equals("true"));
    }
    if (entry == null) {
      return error(404, "PathNotFound");
    }
    Optional<Response> refusal = unmetCondition(request, entry);
    if (refusal.isPresent()) {
      return refusal.get();
    }
    return switch (request.method()) {
      case "HEAD" ->
          entry
              .describedIn(Response.of(200))
              .with("Content-Length", String.valueOf(entry.bytes.length));
      case "GET" -> entry.describedIn(Response.part(request, entry.bytes));
      case "DELETE" -> delete(path, request.parameter("recursive").equals("true"));
      default -> update(request, entry);
    };
  }

  private static Optional<Response> unmetCondition(Request request, @Nullable Entry entry)
      throws IOException {
    if (entry != null && request.header("If-None-Match").equals("*")) {
      return Optional.of(
          error(409, "PathAlreadyExists")
              .with("x-ms-existing-resource-type", entry.isFolder ? "directory" : "file"));
    }
    String expected = request.header("If-Match").replace("\"", "");
    return expected.isEmpty() || (entry != null && expected.equals(entry.etag))
        ? Optional.empty()
        : Optional.of(error(412, "ConditionNotMet"));
  }

  private Response create(String path, boolean isFolder) {
    Entry entry = new Entry(isFolder);
    entries.put(path, entry);
    for (String above = parent(path); !entries.containsKey(above); above = parent(above)) {
      entries.put(above, new Entry(true));
    }
    return entry.describedIn(Response.of(201));
  }

  private Response rename(String source, String target) throws IOException {
    if (!entries.containsKey(source)) {
      return error(404, "SourcePathNotFound");
    }
    if (!entries.containsKey(parent(target))) {
      return error(404, "RenameDestinationParentPathNotFound");
    }
    entries.put(target, entries.remove(source));
    for (String path : List.copyOf(below(source).keySet())) {
      entries.put(target + path.substring(source.length()), entries.remove(path));
    }
    return Response.of(201);
  }

  /** Appended bytes stay out of sight until they are flushed. */
  private static Response update(Request request, Entry entry) throws IOException {
    String action = request.parameter("action");
    if (action.equals("append")) {
      entry.appended.put(Long.parseLong(request.parameter("position")), request.body());
      return Response.of(202);
    }
    if (action.equals("flush")) {
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      all.writeBytes(entry.bytes);
      entry.appended.values().forEach(all::writeBytes);
      if (all.size() != Long.parseLong(request.parameter("position"))) {
        return error(400, "InvalidFlushPosition");
      }
      entry.appended.clear();
      entry.bytes = all.toByteArray();
      entry.touch();
    }
    return entry.describedIn(Response.of(200));
  }

  private Response delete(String path, boolean isRecursive) throws IOException {
    if (!isRecursive && !below(path).isEmpty()) {
      return error(409, "DirectoryNotEmpty");
    }
    below(path).clear();
    entries.remove(path);
    return Response.of(200);
  }

  private Response list(String fileSystem, String directory, boolean isRecursive)
      throws IOException {
    String folder = (fileSystem + "/" + directory).replaceAll("/+", "/").replaceAll("/$", "");
    Entry listed = entries.get(folder);
    if (listed == null) {
      return error(404, "PathNotFound");
    }
    List<Map<String, String>> paths = new ArrayList<>();
    (listed.isFolder ? below(folder) : Map.of(folder, listed))
        .forEach(
            (path, entry) -> {
              if (isRecursive || path.lastIndexOf('/') <= folder.length()) {
                paths.add(
                    Map.of(
                        "name", path.substring(fileSystem.length() + 1),
                        "isDirectory", String.valueOf(entry.isFolder),
                        "contentLength", String.valueOf(entry.bytes.length),
                        "lastModified", entry.modified,
                        "etag", entry.etag));
              }
            });
    return Response.json(200, Map.of("paths", paths));
  }

  private Map<String, Entry> below(String folder) {
    return entries.subMap(folder + "/", folder + "/" + Character.MAX_VALUE);
  }

  private static String parent(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }

  private static Response error(int status, String code) throws IOException {
    return Response.json(status, Map.of("error", Map.of("code", code, "message", code)))
        .with("x-ms-error-code", code);
  }
}
