package org.apache.xtable.engine.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.Table;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Writes commits as the Delta protocol gives them, since Kernel's API can only append. */
public final class DeltaSourceTable implements SourceTable {
  private static final int VECTOR_MAGIC = 1681511377;

  private final Path folder;
  private final String id = UUID.randomUUID().toString();
  private final Map<String, String> columns = new LinkedHashMap<>();
  private final IdentityHashMap<RowFile, ObjectNode> live = new IdentityHashMap<>();
  private long version = -1;

  public DeltaSourceTable(Path folder) {
    this.folder = folder;
    columns.put("id", "long");
    columns.put("part", "string");
    commit(
        "CREATE TABLE",
        List.of(
            Json.parse(
                """
        {"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["deletionVectors","variantType"],"writerFeatures":["deletionVectors","variantType"]}}"""),
            metadata()));
  }

  @Override
  public TableFormat format() {
    return TableFormat.DELTA;
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public void append(@Nullable String part, long... ids) {
    commit("WRITE", List.of(add(write(part, ids), true)));
  }

  @Override
  public void overwrite(String part, long... ids) {
    replace("WRITE", part, ids, true);
  }

  @Override
  public void compact(String part) {
    replace(
        "OPTIMIZE", part, filesOf(part).stream().flatMapToLong(RowFile::liveIds).toArray(), false);
  }

  private void replace(String operation, String part, long[] ids, boolean dataChange) {
    List<JsonNode> actions = new ArrayList<>();
    filesOf(part).forEach(file -> actions.add(remove(file, dataChange)));
    if (ids.length > 0) {
      actions.add(add(write(part, ids), dataChange));
    }
    commit(operation, actions);
  }

  @Override
  public void deleteRows(long... ids) {
    List<JsonNode> actions = new ArrayList<>();
    for (RowFile file : List.copyOf(live.keySet())) {
      if (!file.delete(ids).isEmpty()) {
        actions.add(remove(file, true));
        actions.add(add(file, true));
      }
    }
    commit("DELETE", actions);
  }

  @Override
  public void addColumn(String name) {
    columns.put(name, "string");
    commit("ADD COLUMNS", List.of(metadata()));
  }

  @Override
  public void setUnsupportedColumn(boolean present) {
    setColumn("unsupported", present ? "geometry" : null);
  }

  /** Adds or changes a column that no file holds. A null type drops it. */
  public void setColumn(String name, @Nullable String type) {
    columns.compute(name, (key, earlier) -> type);
    commit("CHANGE COLUMN", List.of(metadata()));
  }

  public void checkpoint() {
    DefaultEngine engine = DefaultEngine.create(Engines.HADOOP);
    try {
      Table.forPath(engine, folder.toString()).checkpoint(engine, version);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void expireHistory() {
    checkpoint();
    try {
      for (long old = 0; old < version; old++) {
        Files.deleteIfExists(commitFile(old));
        Files.deleteIfExists(
            commitFile(old).resolveSibling("%020d.checkpoint.parquet".formatted(old)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String version() {
    return Long.toString(version);
  }

  private List<RowFile> filesOf(String part) {
    return live.keySet().stream().filter(file -> part.equals(file.part())).toList();
  }

  private RowFile write(@Nullable String part, long... ids) {
    return RowFile.write(
        folder.resolve("part=" + (part == null ? "__HIVE_DEFAULT_PARTITION__" : part)),
        "message table { optional int64 id; }",
        part,
        ids);
  }

  private JsonNode add(RowFile file, boolean dataChange) {
    String stats =
        """
        {"numRecords":%d,"minValues":{"id":%d},"maxValues":{"id":%d},"nullCount":{"id":0},"tightBounds":%b}"""
            .formatted(
                file.ids().size(),
                Collections.min(file.ids()),
                Collections.max(file.ids()),
                file.deleted().isEmpty());
    ObjectNode add =
        Json.object()
            .put("path", folder.toUri().relativize(file.path().toUri()).toString())
            .put("size", file.size())
            .put("modificationTime", 1)
            .put("dataChange", dataChange)
            .put("stats", stats);
    add.putObject("partitionValues").put("part", file.part());
    if (!file.deleted().isEmpty()) {
      byte[] vector = vector(file.deleted());
      add.putObject("deletionVector")
          .put("storageType", "i")
          .put("pathOrInlineDv", Base85Codec.encodeBytes(vector))
          .put("sizeInBytes", vector.length)
          .put("cardinality", file.deleted().size());
    }
    live.put(file, add);
    return Json.object().set("add", add);
  }

  private JsonNode remove(RowFile file, boolean dataChange) {
    return Json.object()
        .set(
            "remove",
            live.remove(file)
                .deepCopy()
                .retain("path", "partitionValues", "deletionVector")
                .put("deletionTimestamp", 1)
                .put("dataChange", dataChange));
  }

  private static byte[] vector(Set<Integer> positions) {
    Roaring64NavigableMap bitmap = new Roaring64NavigableMap();
    positions.forEach(bitmap::addLong);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream output = new DataOutputStream(bytes)) {
      output.writeInt(Integer.reverseBytes(VECTOR_MAGIC));
      bitmap.serializePortable(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private JsonNode metadata() {
    ObjectNode schema = Json.object().put("type", "struct");
    columns.forEach(
        (name, type) ->
            schema
                .withArrayProperty("fields")
                .addObject()
                .put("name", name)
                .put("type", type)
                .put("nullable", true)
                .putObject("metadata"));
    ObjectNode metadata =
        Json.object().put("id", id).put("schemaString", Json.write(schema)).put("createdTime", 1);
    metadata.putObject("format").put("provider", "parquet").putObject("options");
    metadata.putArray("partitionColumns").add("part");
    metadata.putObject("configuration").put("owner", "tests");
    return Json.object().set("metaData", metadata);
  }

  private void commit(String operation, List<JsonNode> actions) {
    JsonNode info =
        Json.object()
            .set(
                "commitInfo",
                Json.object()
                    .put("timestamp", System.currentTimeMillis())
                    .put("operation", operation));
    Path file = commitFile(version + 1);
    try {
      Files.createDirectories(file.getParent());
      Path staged =
          Files.write(
              file.resolveSibling(".staged"),
              Stream.concat(Stream.of(info), actions.stream()).map(Json::write).toList());
      Files.move(staged, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    version++;
  }

  private Path commitFile(long number) {
    return folder.resolve("_delta_log/%020d.json".formatted(number));
  }
}
