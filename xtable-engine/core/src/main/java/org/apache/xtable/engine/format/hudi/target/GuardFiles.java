package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.index.MetadataTable;
import org.apache.xtable.engine.format.hudi.target.index.NullPartitions;
import org.apache.xtable.engine.format.hudi.target.state.CommitFiles;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Hidden files outside {@code .hoodie} that make a reader fail where it would return wrong rows.
 * Trino's Hudi connector lists folders, as Hudi 0.14 and 0.15 do by default. They recognise none of
 * the source's files, and would return no rows. So each partition gets one file that they do
 * recognise and cannot parse, whose name tells the user what to set. The empty files of {@link
 * NullPartitions} are made here too.
 *
 * <p>A guard also keeps the folder of a partition that lists only links in being. For an equality
 * filter, Hudi returns no rows from a folder that does not exist.
 */
final class GuardFiles {
  /** The entry of a staged commit that lists the folders to guard, for whoever unpacks it. */
  static final String ENTRY = ".xtable-guards";

  /** A guarded folder that even a mirror with no data files has. */
  private static final String OWN_FOLDER = ".hoodie-guard";

  private static final String GUARD =
      "set-hoodie.metadata.enable-to-true_0-0-0_00000000000000000.parquet";
  private static final String HIDDEN_GUARD = "." + GUARD;
  private static final Content GUARD_TEXT =
      Content.of("This Hudi mirror can only be read with hoodie.metadata.enable=true.\n");

  /** A marker is deleted before its guard, which is the only proof that the marker is ours. */
  private static final List<String> NAMES =
      List.of(TableLayout.PARTITION_MARKER, HIDDEN_GUARD, NullPartitions.EMPTY_FILE);

  private final MirrorCommit commit;
  private final Set<String> guarded;
  private final Set<String> ofNulls;
  private final Set<String> emptied;

  /**
   * Plans a commit's guards.
   *
   * @param filled the folders that may have none yet
   * @param emptied those that need a guard no longer
   */
  GuardFiles(MirrorCommit commit, Set<String> filled, Set<String> emptied) {
    this.commit = commit;
    boolean isPartitioned = commit.config().isPartitioned();

    Set<String> root = commit.writesBase() ? Set.of("") : Set.of();
    this.guarded = isPartitioned ? filled : root;
    this.ofNulls = filled.stream().filter(new NullPartitions(commit)::includes).collect(toSet());
    this.emptied = emptied;
  }

  Set<String> emptied() {
    return emptied;
  }

  static Location guardIn(Location folder) {
    return folder.child(HIDDEN_GUARD);
  }

  void writeTo(CommitFiles entries) throws IOException {
    if (!guarded.isEmpty() || !ofNulls.isEmpty()) {
      ObjectNode json = Json.object().put("time", commit.time());
      guarded.forEach(json.putArray("guarded")::add);
      ofNulls.forEach(json.putArray("ofNulls")::add);
      entries.add(ENTRY, Content.of(Json.write(json)));
    }
  }

  static void unpack(String entry, Storage storage, Location root) {
    JsonNode json = Json.parse(entry);
    String time = Json.required(json, "time").asText();
    Parallel.forEach(foldersIn(json, "guarded"), folder -> create(folder, time, storage, root));
    Parallel.forEach(
        foldersIn(json, "ofNulls"),
        folder -> NullPartitions.createEmptyFile(storage, root.child(folder)));
  }

  private static List<String> foldersIn(JsonNode json, String field) {
    List<String> folders = Json.requiredTexts(json, field);
    if (folders.stream().anyMatch(StagedCommit::leadsUpwards)) {
      throw new MalformedException("a guard lies outside the mirror");
    }
    return folders;
  }

  private static void create(String folder, String time, Storage storage, Location root) {
    create(storage, guardIn(folder.isEmpty() ? root : root.child(folder)), GUARD_TEXT);
    if (!folder.isEmpty()) {
      Content marker = MetadataTable.partitionMarker(time, folder.split("/", -1).length);
      create(storage, root.child(folder).child(TableLayout.PARTITION_MARKER), marker);
    }
  }

  /**
   * On a local disk, making a file appear whole takes a flush of its own. These need none, since
   * they work by their names, and the commit's flush then serves them all.
   */
  private static void create(Storage storage, Location file, Content content) {
    if (!storage.isLocal(file)) {
      storage.createCopy(file, content);
    } else if (storage.find(file).filter(found -> found.size() > 0).isEmpty()) {
      try (OutputStream output = storage.create(file)) {
        content.writeTo(output);
      } catch (IOException e) {
        throw new StorageException("write", file, e);
      }
    }
  }

  static void createOwnFolder(MirrorFolder mirror, String time) {
    Location folder = mirror.location().parent().child(OWN_FOLDER);
    mirror.storage().createCopy(folder.child(GUARD), GUARD_TEXT);
    Content marker = MetadataTable.partitionMarker(time, 1);
    mirror.storage().createCopy(folder.child(TableLayout.PARTITION_MARKER), marker);
  }

  /** Runs after the commit, since a guard would keep the source from deleting an empty folder. */
  void deleteFromEmptiedFolders(MirrorFolder mirror) {
    if (emptied.isEmpty()) {
      return;
    }
    Storage storage = mirror.storage();
    Location root = mirror.location().parent();
    Parallel.forEach(
        List.copyOf(emptied),
        folder -> {
          storage.delete(root.child(folder + "/" + TableLayout.PARTITION_MARKER));
          storage.delete(root.child(folder + "/" + HIDDEN_GUARD));
        });
    // Another writer may have filled such a folder again, and relied on the guard just deleted.
    if (!mirror.isAtRestAt(commit)) {
      Parallel.forEach(List.copyOf(emptied), it -> create(it, commit.time(), storage, root));
    }
  }

  /** Lists the folders, since dropping the source may have deleted the mirror's list of files. */
  static void deleteAll(Storage storage, Location root) {
    deleteBelow(storage, root);
    storage.deleteTree(root.child(OWN_FOLDER));
  }

  /** Returns whether the folder held nothing but guards. */
  private static boolean deleteBelow(Storage storage, Location folder) {
    List<FileInfo> children = storage.list(folder);
    Set<String> names = children.stream().map(child -> child.location().name()).collect(toSet());
    List<String> ours =
        new ArrayList<>(names.contains(HIDDEN_GUARD) ? NAMES : List.of(NullPartitions.EMPTY_FILE));
    ours.retainAll(names);
    ours.forEach(name -> storage.delete(folder.child(name)));
    List<Location> partitions =
        children.stream()
            .filter(child -> child.isFolder() && child.location().name().contains("="))
            .map(FileInfo::location)
            .collect(toList());
    List<Boolean> cleared =
        Parallel.map(
            partitions,
            partition -> {
              boolean heldOnlyGuards = deleteBelow(storage, partition);
              if (heldOnlyGuards) {
                // An empty folder would fail the next CREATE of a dropped table.
                storage.deleteIfEmpty(partition);
              }
              return heldOnlyGuards;
            });
    return !children.isEmpty()
        && ours.size() + Collections.frequency(cleared, true) == children.size();
  }
}
