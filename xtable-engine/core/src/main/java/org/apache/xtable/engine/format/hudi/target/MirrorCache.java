package org.apache.xtable.engine.format.hudi.target;

import java.util.Optional;
import org.apache.xtable.engine.format.hudi.target.index.FileIndex;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.WrittenCommit;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** What a target remembers of its mirror between calls, so that it reads only what has changed. */
final class MirrorCache {
  private final Storage storage;
  private final Location location;
  private @Nullable MirrorFolder folder;

  private @Nullable MirrorSchema schema;
  private @Nullable FileIndex index;
  private String indexedCommitId = "";

  /** Whether upkeep has run since the last listing, which then still shows what it deleted. */
  private boolean isTidied;

  /** Whether the last read found no damage, so that the next needs only a quick check. */
  boolean wasSound;

  MirrorCache(Storage storage, Location location) {
    this.storage = storage;
    this.location = location;
  }

  /** Lists the mirror. Unless {@code afresh}, a file that has not changed is not read again. */
  MirrorFolder read(boolean afresh) {
    isTidied = false;
    folder = MirrorFolder.read(storage, location, afresh ? null : folder, null);
    return folder;
  }

  MirrorSchema schemaOf(TableDefinition definition) {
    if (schema == null || !schema.isOf(definition)) {
      schema = new MirrorSchema(definition);
    }
    return schema;
  }

  Optional<MirrorFolder> lastRead() {
    return Optional.ofNullable(folder);
  }

  boolean needsUpkeep() {
    return folder != null && !isTidied && new Upkeep(folder).isDue();
  }

  /** Lists the mirror again first, because an old listing is no safe basis for deleting. */
  MirrorFolder runUpkeep() {
    return runUpkeepAfter(null);
  }

  /** This also undoes a commit that was unpacked so late that others had expired it. */
  MirrorFolder runUpkeepAfter(@Nullable WrittenCommit written) {
    isTidied = false;
    MirrorFolder now = MirrorFolder.read(storage, location, folder, written);
    folder = now;
    new Upkeep(now).run();
    isTidied = true;
    return now;
  }

  FileIndex indexAt(MirrorFolder read, MirrorCommit head) {
    FileIndex known = indexedCommitId.equals(head.id()) ? index : null;
    return known != null && !known.isClosed()
        ? known
        : remember(FileIndex.open(read, head, known), head);
  }

  FileIndex remember(FileIndex files, MirrorCommit commit) {
    if (index != null && !index.equals(files)) {
      index.close();
    }
    index = files;
    indexedCommitId = commit.id();
    return files;
  }

  void forgetIndex() {
    if (index != null) {
      index.close();
    }
    index = null;
  }

  void forget() {
    folder = null;
    forgetIndex();
  }
}
