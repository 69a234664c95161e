package org.apache.xtable.engine.format.delta.target;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.xtable.engine.format.delta.log.DeltaPaths;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LogFolder;
import org.apache.xtable.engine.format.delta.log.VectorFiles;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** Streams one commit of a mirror: its commit info, its file actions, and then what they need. */
final class CommitWriter {
  /** Removed in place of the files of a damaged log, so that a stream ends and repeats no rows. */
  private static final String UNKNOWN_FILES = LogFolder.NAME + "/_unknown-files";

  private final Location root;
  private final Change change;
  private final Optional<DeltaSnapshot> parent;
  private final AddWriter adds;
  private final TableActions tableActions;
  private final OutputStream output;
  private final long now = System.currentTimeMillis();

  CommitWriter(
      TableContext table,
      Change change,
      DeltaLayout layout,
      Optional<DeltaSnapshot> parent,
      long version,
      PendingFiles pending,
      OutputStream output) {
    this.root = table.mirrorRoot();
    this.change = change;
    this.parent = parent;
    this.adds = new AddWriter(table, layout, version, pending);
    this.tableActions = new TableActions(table.spec(), layout, parent);
    this.output = output;
  }

  /** What identifies a logical file to Delta's readers, which compare paths as written. */
  private static String key(JsonNode action) {
    return action.path("path").asText()
        + "\n"
        + VectorFiles.uniqueId(action.path("deletionVector"));
  }

  /** The parts of an add action that its remove action repeats. */
  static ObjectNode reference(JsonNode add) {
    ObjectNode reference = Json.object().put("path", Json.required(add, "path").asText());
    if (add.hasNonNull("deletionVector")) {
      reference.set("deletionVector", add.get("deletionVector"));
    }
    return reference;
  }

  void applyDifference(Supplier<Map<Location, JsonNode>> readFilesWithVectors) {
    writeCommitInfo(false);
    boolean dataChange = change.kind() != ChangeKind.REWRITE;
    change.replay(
        new FileChangeSink() {
          private @Nullable Map<Location, JsonNode> filesWithVectors;

          @Override
          public void add(DataFile file) {
            adds.write(file, add -> write("add", add.put("dataChange", dataChange)));
          }

          @Override
          public void changeDeletes(DataFile file) {
            JsonNode before = currentAdd(file.location());
            // One commit must not both remove and add the same logical file.
            if (!AddWriter.deletesId(before).equals(file.deletes().map(RowDeletes::id))) {
              writeRemove(reference(before), dataChange);
              add(file);
            } else if (file.deletes().isEmpty()) {
              // The mirror may have left the file out while all of its rows were deleted.
              add(file);
            }
          }

          @Override
          public void remove(Location file, Partition partition) {
            writeRemove(reference(currentAdd(file)), dataChange);
          }

          private JsonNode currentAdd(Location file) {
            if (filesWithVectors == null) {
              filesWithVectors = readFilesWithVectors.get();
            }
            JsonNode add = filesWithVectors.get(file);
            return add != null ? add : Json.object().put("path", DeltaPaths.encode(root, file));
          }
        },
        file -> true);
    adds.flush();
    tableActions.afterDifference(adds).forEach(this::write);
  }

  /**
   * Writes every file again, and removes the live ones that are not among them, if they are known.
   */
  void restate(Optional<LiveAdds> liveFiles) {
    writeCommitInfo(liveFiles.isEmpty());
    Optional<LiveAdds> unmatched = liveFiles.map(LiveAdds::copy);
    change.forEachFile(
        file ->
            adds.write(file, add -> restate(add, unmatched.flatMap(live -> live.takeSameAs(add)))),
        file -> true);
    adds.flush();
    unmatched.ifPresentOrElse(
        live -> live.forEachLeft(reference -> writeRemove(reference, true)),
        () -> writeRemove(Json.object().put("path", UNKNOWN_FILES), true));
    tableActions.afterRestating(adds).forEach(this::write);
  }

  /** A streaming reader has seen the rows of a file that was live already. */
  private void restate(ObjectNode add, Optional<ObjectNode> before) {
    before.filter(old -> !key(old).equals(key(add))).ifPresent(old -> writeRemove(old, false));
    write("add", add.put("dataChange", before.isEmpty()));
  }

  private void writeCommitInfo(boolean standsAlone) {
    ObjectNode info =
        Json.object()
            .put("timestamp", now)
            .put("operation", change.kind() == ChangeKind.REWRITE ? "OPTIMIZE" : "WRITE");
    ObjectNode parameters =
        info.putObject("operationParameters")
            .put("mode", change.kind() == ChangeKind.APPEND ? "Append" : "Overwrite")
            .put(Cursor.SOURCE_VERSION_KEY, change.cursor().position().version())
            .put(Cursor.KEY, change.cursor().toJson());
    if (standsAlone) {
      parameters.put(MirrorLog.STANDS_ALONE_KEY, "true");
    }
    parent.ifPresent(
        snapshot -> {
          info.put("readVersion", snapshot.version());
          parameters.put(CommitChain.PARENT_KEY, CommitChain.idOf(snapshot.commitInfo()));
        });
    write(
        "commitInfo",
        info.put("engineInfo", "XTable Spark Runtime").put("txnId", UUID.randomUUID().toString()));
  }

  private void writeRemove(ObjectNode reference, boolean dataChange) {
    write("remove", reference.put("deletionTimestamp", now).put("dataChange", dataChange));
  }

  private void write(String kind, JsonNode action) {
    try {
      output.write(Json.toBytes(Json.object().set(kind, action)));
      output.write('\n');
    } catch (IOException e) {
      throw new StorageException("write a commit to", root.child(LogFolder.NAME), e);
    }
  }
}
