package org.apache.xtable.engine.format.delta.target;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LogFolder;
import org.apache.xtable.engine.format.delta.log.action.CheckpointRows;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.MalformedException;

/** Writes a mirror's checkpoints. They keep no tombstones, as nothing may vacuum a mirror. */
public final class Checkpoints {
  private static final String TEXT_MAP =
      " (MAP) { repeated group key_value { required binary key (STRING); optional binary value (STRING); } }";
  private static final String TEXT_LIST =
      " (LIST) { repeated group list { optional binary element (STRING); } }";
  private static final String VECTOR =
      "optional group deletionVector { optional binary storageType (STRING); optional binary pathOrInlineDv (STRING); optional int32 offset; optional int32 sizeInBytes; optional int64 cardinality; }";
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          String.join(
              "\n",
              "message checkpoint {",
              "optional group txn { optional binary appId (STRING); optional int64 version; optional int64 lastUpdated; }",
              "optional group add {",
              "  optional binary path (STRING); optional group partitionValues" + TEXT_MAP,
              "  optional int64 size; optional int64 modificationTime; optional boolean dataChange;",
              "  optional binary stats (STRING); optional group tags" + TEXT_MAP + VECTOR + "}",
              "optional group remove {",
              "  optional binary path (STRING); optional int64 deletionTimestamp; optional boolean dataChange;"
                  + VECTOR
                  + "}",
              "optional group metaData {",
              "  optional binary id (STRING); optional binary name (STRING); optional binary description (STRING);",
              "  optional group format { optional binary provider (STRING); optional group options"
                  + TEXT_MAP
                  + "}",
              "  optional binary schemaString (STRING); optional group partitionColumns"
                  + TEXT_LIST,
              "  optional group configuration" + TEXT_MAP + "optional int64 createdTime; }",
              "optional group protocol {",
              "  optional int32 minReaderVersion; optional int32 minWriterVersion;",
              "  optional group readerFeatures"
                  + TEXT_LIST
                  + "optional group writerFeatures"
                  + TEXT_LIST
                  + "}",
              "}"));

  private Checkpoints() {}

  static void write(
      Storage storage,
      LogFolder folder,
      DeltaSnapshot snapshot,
      Consumer<Consumer<JsonNode>> adds) {
    AtomicLong actions = new AtomicLong(3);
    boolean created =
        storage.createIfAbsent(
            folder.checkpoint(snapshot.version()),
            output ->
                ParquetRows.write(
                    output,
                    SCHEMA,
                    storage.memory(),
                    rows -> {
                      rows.accept(row("protocol", snapshot.protocol()));
                      rows.accept(row("metaData", snapshot.metadata()));
                      rows.accept(row("txn", CommitChain.checkpointLabel(snapshot)));
                      adds.accept(
                          add -> {
                            actions.incrementAndGet();
                            rows.accept(row("add", add));
                          });
                    }));
    if (created) {
      storage.replace(
          folder.lastCheckpoint(),
          Content.of(
              Json.write(
                  Json.object().put("version", snapshot.version()).put("size", actions.get()))));
    }
  }

  /** The hint that names the last checkpoint, or an empty object if it is missing or damaged. */
  public static JsonNode readLast(Storage storage, LogFolder folder) {
    String text = storage.readText(folder.lastCheckpoint()).orElse("{}");
    try {
      return Json.parse(text);
    } catch (MalformedException malformed) {
      return Json.object();
    }
  }

  private static Group row(String kind, JsonNode action) {
    Group row = new SimpleGroup(SCHEMA);
    CheckpointRows.fill(row.addGroup(kind), action);
    return row;
  }
}
