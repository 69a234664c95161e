package org.apache.xtable.engine.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * The log in which a streaming job names the files of its finished batches. Spark reads no others.
 */
final class SinkLog {
  private static final String FOLDER = "_spark_metadata";
  private static final String COMPACT = ".compact";
  private static final Pattern BATCH = Pattern.compile("\\d{1,18}(\\.compact)?");

  private final Storage storage;
  private final Location base;
  private final Location folder;

  /** The files of each batch as last read, by the names of their folders. */
  private SoftReference<Map<FileInfo, Map<String, List<ListedFile>>>> parsed =
      new SoftReference<>(Map.of());

  SinkLog(TableContext table) {
    this.storage = table.storage();
    this.base = table.basePath();
    this.folder = base.child(FOLDER);
  }

  static boolean isLog(FileInfo entry) {
    return entry.isFolder() && entry.location().name().equals(FOLDER);
  }

  List<ListedFolder> folders() {
    Map<FileInfo, Map<String, List<ListedFile>>> before =
        requireNonNullElse(parsed.get(), Map.of());
    List<FileInfo> batches = liveBatches();
    List<Map<String, List<ListedFile>>> contents =
        Parallel.map(
            batches,
            batch ->
                Optional.ofNullable(before.get(batch)).orElseGet(() -> read(batch.location())));
    Map<FileInfo, Map<String, List<ListedFile>>> now = new HashMap<>();
    Map<String, Map<String, ListedFile>> files = new HashMap<>();
    for (int i = 0; i < batches.size(); i++) {
      now.put(batches.get(i), contents.get(i));
      contents
          .get(i)
          .forEach(
              (name, added) ->
                  added.forEach(
                      file ->
                          files
                              .computeIfAbsent(name, key -> new HashMap<>())
                              .put(file.name(), file)));
    }
    parsed = new SoftReference<>(now);
    List<ListedFolder> folders = new ArrayList<>();
    files.forEach(
        (name, inIt) ->
            folders.add(
                new ListedFolder(
                    name,
                    name.isEmpty() ? base : base.child(name),
                    List.of(),
                    ListedFolder.UNDATED,
                    List.copyOf(inIt.values()))));
    return folders;
  }

  /** The newest compact file, which holds all earlier batches, and the batches after it. */
  private List<FileInfo> liveBatches() {
    NavigableMap<Long, FileInfo> byNumber = new TreeMap<>();
    for (FileInfo file : storage.list(folder)) {
      String name = file.location().name();
      if (BATCH.matcher(name).matches()) {
        byNumber.put(Long.parseLong(name.replace(COMPACT, "")), file);
      }
    }
    List<FileInfo> live = new ArrayList<>();
    for (long number = byNumber.isEmpty() ? -1 : byNumber.lastKey(); number >= 0; number--) {
      FileInfo batch = byNumber.get(number);
      if (batch == null) {
        // A listing may miss a batch that was written while it ran, and show the next.
        batch = storage.require(folder.child(Long.toString(number)));
      }
      live.add(batch);
      if (batch.location().name().endsWith(COMPACT)) {
        break;
      }
    }
    Collections.reverse(live);
    return live;
  }

  private Map<String, List<ListedFile>> read(Location batch) {
    Map<String, List<ListedFile>> files = new HashMap<>();
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(storage.open(batch), UTF_8))) {
      if (!"v1".equals(lines.readLine())) {
        throw new MalformedException("its first line is not v1");
      }
      long count = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        add(Json.parse(line), files);
        storage.memory().keepFiles(batch, ++count);
      }
      return files;
    } catch (MalformedException problem) {
      throw problem.in(batch);
    } catch (IOException e) {
      throw MalformedException.reading(batch, e);
    } finally {
      storage.memory().release(batch);
    }
  }

  private void add(JsonNode entry, Map<String, List<ListedFile>> files) {
    String path = Json.required(entry, "path").asText();
    URI uri = MalformedException.parsing(null, () -> URI.create(path));
    Location file =
        storage.locate(
            uri.getScheme() + "://" + requireNonNullElse(uri.getAuthority(), "") + uri.getPath());
    if (file.relativeTo(base).isEmpty()) {
      throw ParquetHolds.SINK_MOVED.held(folder, file);
    }
    if (!entry.path("isDir").asBoolean() && SparkNames.isListed(file.name())) {
      files
          .computeIfAbsent(file.parent().relativeTo(base).orElse(""), name -> new ArrayList<>())
          .add(
              new ListedFile(
                  file.name(),
                  Json.required(entry, "size").asLong(),
                  entry.path("modificationTime").asLong(),
                  ""));
    }
  }
}
