package org.apache.xtable.engine.format.hudi.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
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

/**
 * A completed commit's file: JSON up to table version 6, and Avro after that. Its lists of files
 * are streamed, because one commit may name millions.
 */
public final class CommitFile {
  public static final String SCHEMA_KEY = "schema";
  static final String WRITES = "partitionToWriteStats";
  static final String REPLACED = "partitionToReplaceFileIds";
  static final String EXTRA = "extraMetadata";
  static final String OPERATION = "operationType";
  private static final int AVRO_FIRST_BYTE = 'O';
  private static final Set<String> USED_WRITE_FIELDS =
      Set.of("numInserts", "path", "fileSizeInBytes", "prevCommit", "prevBaseFile");

  /** Takes the fields of each written file. */
  interface Writes {
    void add(String folder, Function<String, @Nullable String> fields);
  }

  private final @Nullable Writes writes;
  private final Consumer<FileGroup> replaced;
  private final Map<String, String> extra = new HashMap<>();
  private String operation = "";

  private CommitFile(@Nullable Writes writes, Consumer<FileGroup> replaced) {
    this.writes = writes;
    this.replaced = replaced;
  }

  public static CommitFile read(Storage storage, FileInfo file) {
    return read(storage, file, null, group -> {});
  }

  public static void forEachReplaced(Storage storage, FileInfo file, Consumer<FileGroup> action) {
    read(storage, file, null, action);
  }

  static CommitFile read(
      Storage storage, FileInfo file, @Nullable Writes writes, Consumer<FileGroup> replaced) {
    CommitFile commit = new CommitFile(writes, replaced);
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

  private CommitFile load(Schema schema, Decoder record) throws IOException {
    for (Schema.Field field : schema.getFields()) {
      Schema type = branchOf(field.schema(), record);
      if (type.getType() == Schema.Type.MAP && field.name().equals(WRITES)) {
        forEachItem(
            type,
            record,
            (folder, write) -> {
              if (writes != null) {
                writes.add(folder, name -> AvroFiles.text((GenericRecord) write, name));
              }
            });
      } else if (type.getType() == Schema.Type.MAP && field.name().equals(REPLACED)) {
        forEachItem(
            type, record, (folder, id) -> replaced.accept(FileGroup.of(folder, id.toString())));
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

  private void load(JsonParser json) throws IOException {
    if (json.nextToken() != JsonToken.START_OBJECT) {
      throw new IOException("It is neither Avro nor a JSON object");
    }
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
      if (isObject && field.equals(WRITES) && writes != null) {
        loadWrites(json, writes);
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

  private static void loadWrites(JsonParser json, Writes writes) throws IOException {
    Map<String, String> write = new HashMap<>();
    for (String folder = json.nextFieldName(); folder != null; folder = json.nextFieldName()) {
      requireArray(json);
      while (json.nextToken() == JsonToken.START_OBJECT) {
        write.clear();
        readTexts(json, USED_WRITE_FIELDS::contains, write);
        writes.add(folder, write::get);
      }
    }
  }

  private void loadReplaced(JsonParser json) throws IOException {
    for (String folder = json.nextFieldName(); folder != null; folder = json.nextFieldName()) {
      if (json.nextToken() == JsonToken.START_ARRAY) {
        while (json.nextToken() == JsonToken.VALUE_STRING) {
          replaced.accept(FileGroup.of(folder, json.getText()));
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

  public Optional<String> extra(String key) {
    return Optional.ofNullable(extra.get(key)).filter(value -> !value.isEmpty());
  }

  String operation() {
    return operation;
  }
}
