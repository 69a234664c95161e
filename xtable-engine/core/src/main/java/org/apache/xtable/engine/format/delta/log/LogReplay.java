package org.apache.xtable.engine.format.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.FileAction;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.format.delta.log.action.Sidecar;
import org.apache.xtable.engine.format.delta.log.action.VectorDescriptor;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/** Works out which files are live at a version. */
final class LogReplay {
  /** The memory account counts in paths, and about this many digests take the memory of one. */
  private static final int DIGESTS_PER_PATH = 5;

  private final DeltaLog log;
  private final Storage storage;
  private final Supplier<ActionReader> readers;

  LogReplay(DeltaLog log, Supplier<ActionReader> readers) {
    this.log = log;
    this.storage = log.storage();
    this.readers = readers;
  }

  void run(LogListing.Segment segment, Consumer<AddFile> action) {
    try {
      replay(segment, action);
    } finally {
      storage.memory().release(this);
    }
  }

  /** Goes from the newest commit back to the checkpoint, so the first action on a file decides. */
  private void replay(LogListing.Segment segment, Consumer<AddFile> action) {
    Set<UUID> decided = new HashSet<>();
    List<UUID> removed = new ArrayList<>();
    Runnable book =
        () ->
            storage.memory().keepFiles(this, (decided.size() + removed.size()) / DIGESTS_PER_PATH);
    ActionReader commitReader =
        readers
            .get()
            .on(
                RemoveFile.KIND,
                remove -> {
                  removed.add(identity(remove));
                  book.run();
                })
            .on(
                AddFile.KIND,
                add -> {
                  if (decided.add(identity(add))) {
                    action.accept(add);
                  }
                  book.run();
                });
    Storage commits = log.readingAhead(segment.commitsNewestFirst);
    for (FileInfo commit : segment.commitsNewestFirst) {
      commitReader.read(commits, commit);
      decided.addAll(removed);
      removed.clear();
    }
    Deque<FileInfo> parts = new ArrayDeque<>(segment.checkpoint);
    ActionReader checkpointReader =
        readers
            .get()
            .on(
                Sidecar.KIND,
                part -> parts.add(storage.require(log.folder().sidecar(log.locate(part).name()))))
            .on(
                AddFile.KIND,
                add -> {
                  if (decided.isEmpty() || !decided.contains(identity(add))) {
                    action.accept(add);
                  }
                });
    while (!parts.isEmpty()) {
      checkpointReader.read(storage, parts.pop());
    }
  }

  /**
   * Identifies the logical file of an action, by its location and its deletion vector. It is a
   * digest to save memory: a replay keeps one for every file added or removed since the checkpoint.
   */
  private UUID identity(FileAction action) {
    String vector = action.vector().map(VectorDescriptor::uniqueId).orElse("");
    return UUID.nameUUIDFromBytes((log.locate(action) + "\n" + vector).getBytes(UTF_8));
  }
}
