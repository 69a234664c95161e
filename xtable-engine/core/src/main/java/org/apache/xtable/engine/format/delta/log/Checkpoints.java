package org.apache.xtable.engine.format.delta.log;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.format.delta.log.action.Action;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.CheckpointRows;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.io.Content;

/**
 * Writes a mirror's checkpoints. They omit remove actions, which only VACUUM needs, and VACUUM must
 * never run on a mirror.
 */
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
              "  optional binary path (STRING); optional int64 deletionTimestamp;",
              "  optional boolean dataChange;" + VECTOR + "}",
              "optional group metaData {",
              "  optional binary id (STRING); optional binary name (STRING); optional binary description (STRING);",
              "  optional group format {",
              "    optional binary provider (STRING); optional group options" + TEXT_MAP + "}",
              "  optional binary schemaString (STRING);",
              "  optional group partitionColumns" + TEXT_LIST,
              "  optional group configuration" + TEXT_MAP + "optional int64 createdTime; }",
              "optional group protocol {",
              "  optional int32 minReaderVersion; optional int32 minWriterVersion;",
              "  optional group readerFeatures" + TEXT_LIST,
              "  optional group writerFeatures" + TEXT_LIST + "}",
              "}"));

  private Checkpoints() {}

  public static void write(DeltaLog log, DeltaSnapshot snapshot, Consumer<Consumer<AddFile>> adds) {
    AtomicLong actions = new AtomicLong();
    Consumer<Consumer<Group>> content =
        rows -> {
          Consumer<Action> write =
              action -> {
                actions.incrementAndGet();
                rows.accept(CheckpointRows.toRow(action, SCHEMA));
              };
          Stream.of(snapshot.protocol(), snapshot.metadata(), CommitChain.checkpointLabel(snapshot))
              .forEach(write);
          adds.accept(write::accept);
        };
    Content file = output -> ParquetRows.write(output, SCHEMA, log.storage().memory(), content);
    if (log.storage().createIfAbsent(log.folder().checkpoint(snapshot.version()), file)) {
      LastCheckpoint.write(log, snapshot.version(), actions.get());
    }
  }
}
