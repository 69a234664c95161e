package org.apache.xtable.engine.format.hudi.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Decoder;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** The contents of a completed commit's file: JSON up to table version 6, and Avro after that. */
public final class CommitMetadata {
  static final String WRITES = "partitionToWriteStats";
  static final String REPLACED = "partitionToReplaceFileIds";
  static final String EXTRA = "extraMetadata";
  static final String OPERATION = "operationType";
  public static final String SCHEMA_KEY = "schema";

  private static final int AVRO_FIRST_BYTE = 'O';

  private static final Set<String> USED_WRITE_FIELDS =
      Set.of("numInserts", "path", "fileSizeInBytes", "prevCommit", "prevBaseFile");

  private final long modificationTime;
  private final Map<FileGroup, SliceFile> baseFiles = new HashMap<>();
  private final List<SliceFile> logFiles = new ArrayList<>();
  private final Map<FileGroup, String> previousTimes = new HashMap<>();
  private final Map<FileGroup, String> previousNames = new HashMap<>();
  private final Set<FileGroup> replaced = new HashSet<>();
  private final Map<String, String> extra = new HashMap<>();
  private String operation = "";
  private boolean hasInserts;

  private CommitMetadata(long modificationTime) {
    this.modificationTime = modificationTime;
  }

  public static CommitMetadata read(Storage storage, FileInfo file) {
    CommitMetadata commit = new CommitMetadata(file.modificationTime());
    try (InputStream input = new BufferedInputStream(storage.open(file.location()))) {
      input.mark(1);
      int firstByte = input.read();
      input.reset();
      if (firstByte == AVRO_FIRST_BYTE) {
        return AvroFiles.read(file.location(), input, commit::load);
      } else if (firstByte >= 0) {
        try (JsonParser json = Json.parser(input)) {
          commit.load(json);
        }
      }
    } catch (IOException e) {
      throw MalformedException.reading(file.location(), e);
    } catch (MalformedException e) {
      throw e.in(file.location());
    }
    return commit;
  }

  private CommitMetadata load(Schema schema, Decoder record) throws IOException {
    for (Schema.Field field : schema.getFields()) {
      Schema type = branchOf(field.schema(), record);
      if (type.getType() == Schema.Type.MAP && field.name().equals(WRITES)) {
        forEachItem(
            type,
            record,
            (folder, write) ->
                addWrite(folder, name -> AvroFiles.text((GenericRecord) write, name)));
      } else if (type.getType() == Schema.Type.MAP && field.name().equals(REPLACED)) {
        forEachItem(
            type, record, (folder, id) -> replaced.add(FileGroup.of(folder, id.toString())));
      } else {
        Object value = new GenericDatumReader<>(type).read(null, record);
        if (value != null && field.name().equals(OPERATION)) {
          operation = value.toString();
        } else if (value != null && field.name().equals(EXTRA)) {
          ((Map<?, ?>) value).forEach((key, text) -> extra.put(key.toString(), text.toString()));
        }
      }
    }
    return this;
  }

  private static Schema branchOf(Schema type, Decoder record) throws IOException {
    return type.isUnion() ? type.getTypes().get(record.readIndex()) : type;
  }

  /** Streams a map from folders to arrays. */
  private static void forEachItem(Schema map, Decoder record, BiConsumer<String, Object> action)
      throws IOException {
    GenericDatumReader<Object> items =
        new GenericDatumReader<>(map.getValueType().getElementType());
    for (long folders = record.readMapStart(); folders > 0; folders = record.mapNext()) {
      for (; folders > 0; folders--) {
        String folder = record.readString();
        for (long left = record.readArrayStart(); left > 0; left = record.arrayNext()) {
          for (; left > 0; left--) {
            action.accept(folder, items.read(null, record));
          }
        }
      }
    }
  }

  /** Streams the list of written files, because one commit may name millions. */
  private void load(JsonParser json) throws IOException {
    if (json.nextToken() != JsonToken.START_OBJECT) {
      throw new IOException("It is neither Avro nor a JSON object");
    }
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
      if (isObject && field.equals(WRITES)) {
        loadWrites(json);
      } else if (isObject && field.equals(REPLACED)) {
        loadReplaced(json);
      } else if (isObject && field.equals(EXTRA)) {
        readTexts(json, key -> true, extra);
      } else if (field.equals(OPERATION)) {
        operation = json.getValueAsString("");
      }
      json.skipChildren();
    }
  }

  private void loadWrites(JsonParser json) throws IOException {
    Map<String, String> write = new HashMap<>();
    for (String folder = json.nextFieldName(); folder != null; folder = json.nextFieldName()) {
      requireArray(json);
      while (json.nextToken() == JsonToken.START_OBJECT) {
        write.clear();
        readTexts(json, USED_WRITE_FIELDS::contains, write);
        addWrite(folder, write::get);
      }
    }
  }

  private void loadReplaced(JsonParser json) throws IOException {
    for (String folder = json.nextFieldName(); folder != null; folder = json.nextFieldName()) {
      if (json.nextToken() == JsonToken.START_ARRAY) {
        while (json.nextToken() != JsonToken.END_ARRAY) {
          replaced.add(FileGroup.of(folder, json.getText()));
        }
      }
    }
  }

  private static void requireArray(JsonParser json) throws IOException {
    if (json.nextToken() != JsonToken.START_ARRAY) {
      throw new IOException("A partition's written files are not a list");
    }
  }

  /** Reads the rest of an object, and keeps the wanted fields that are not null. */
  private static void readTexts(
      JsonParser json, Predicate<String> isWanted, Map<String, String> texts) throws IOException {
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      JsonToken value = json.nextToken();
      if (value.isStructStart()) {
        json.skipChildren();
      } else if (value != JsonToken.VALUE_NULL && isWanted.test(field)) {
        texts.put(field, json.getText());
      }
    }
  }

  private void addWrite(String folder, Function<String, @Nullable String> write) {
    hasInserts |= !"0".equals(write.apply("numInserts"));
    String path = write.apply("path");
    if (path == null) {
      return;
    }
    String sizeText = Objects.requireNonNullElse(write.apply("fileSizeInBytes"), "0");
    long size = MalformedException.parsing(null, () -> Long.parseLong(sizeText));
    SliceFile file =
        SliceFile.of(folder, TableLayout.nameOf(path), size, modificationTime).orElse(null);
    if (file == null) {
      return;
    }
    if (file.isLog()) {
      logFiles.add(file);
      return;
    }
    baseFiles.put(file.group(), file);
    String previousTime = write.apply("prevCommit");
    if (previousTime != null && !previousTime.isEmpty() && !previousTime.equals("null")) {
      previousTimes.putIfAbsent(file.group(), previousTime);
    }
    String previousName = write.apply("prevBaseFile");
    if (previousName != null && !previousName.isEmpty()) {
      previousNames.putIfAbsent(file.group(), TableLayout.nameOf(previousName));
    }
  }

  public long namedFiles() {
    return (long) baseFiles.size() + logFiles.size() + replaced.size();
  }

  public Map<FileGroup, SliceFile> baseFiles() {
    return baseFiles;
  }

  public List<SliceFile> logFiles() {
    return logFiles;
  }

  /** For each file group that got a new base file, the instant that wrote the one before. */
  public Map<FileGroup, String> previousTimes() {
    return previousTimes;
  }

  /** The name of that earlier base file, which only recent releases of Hudi record. */
  public Optional<String> previousName(FileGroup group) {
    return Optional.ofNullable(previousNames.get(group));
  }

  public Set<FileGroup> replaced() {
    return replaced;
  }

  public Optional<String> extra(String key) {
    return Optional.ofNullable(extra.get(key)).filter(value -> !value.isEmpty());
  }

  /** False if every written file counts no inserts, in an operation that looks its keys up. */
  public boolean mayInsertRows() {
    return hasInserts || !(operation.startsWith("UPSERT") || operation.startsWith("DELETE"));
  }

  public boolean isCompaction() {
    return operation.equals("COMPACT");
  }

  public boolean onlyDeletes() {
    return operation.startsWith("DELETE");
  }

  public boolean isClustering() {
    return operation.equals("CLUSTER");
  }
}
