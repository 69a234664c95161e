package org.apache.xtable.engine.format.delta.log;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.FileAction;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.format.delta.log.action.Sidecar;
import org.apache.xtable.engine.format.delta.log.action.VectorDescriptor;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/** Works out which files are live at a version. */
final class LogReplay {
  private static final long LIVE = -1;

  private final DeltaLog log;
  private final Storage storage;
  private final Supplier<ActionReader> readers;

  LogReplay(DeltaLog log, Supplier<ActionReader> readers) {
    this.log = log;
    this.storage = log.storage();
    this.readers = readers;
  }

  /** Goes from the newest commit back to the checkpoint, so the first action on a file decides. */
  void run(LogListing.Segment segment, Consumer<AddFile> action) {
    // For each file, LIVE or else the place of the newest commit that removes it.
    try (SpillMap<Long> decided = new SpillMap<>(storage.memory(), Codec.NUMBER)) {
      Storage ahead = log.readingAhead(segment.commitsNewestFirst);
      long place = 0;
      for (FileInfo commit : segment.commitsNewestFirst) {
        readerOfCommit(place++, decided, action).read(ahead, commit);
      }
      boolean isAnyDecided = !decided.isEmpty();
      readCheckpoint(
          segment.checkpoint,
          add -> {
            if (!isAnyDecided || !decided.containsKey(identity(add))) {
              action.accept(add);
            }
          });
    }
  }

  private ActionReader readerOfCommit(
      long place, SpillMap<Long> decided, Consumer<AddFile> action) {
    return readers
        .get()
        .on(RemoveFile.KIND, remove -> decided.putIfAbsent(identity(remove), place))
        .on(
            AddFile.KIND,
            add -> {
              Long earlier = decided.putIfAbsent(identity(add), LIVE);
              if (earlier == null) {
                action.accept(add);
              } else if (earlier == place) {
                // A remove cancels only the adds of earlier commits.
                decided.put(identity(add), LIVE);
                action.accept(add);
              }
            });
  }

  private void readCheckpoint(List<FileInfo> checkpoint, Consumer<AddFile> action) {
    Deque<FileInfo> parts = new ArrayDeque<>(checkpoint);
    ActionReader reader =
        readers
            .get()
            .on(
                Sidecar.KIND,
                part -> parts.add(storage.require(log.folder().sidecar(log.locate(part).name()))))
            .on(AddFile.KIND, action);
    while (!parts.isEmpty()) {
      reader.read(storage, parts.pop());
    }
  }

  /** Identifies the logical file of an action, by its location and its deletion vector. */
  private String identity(FileAction action) {
    String vector = action.vector().map(VectorDescriptor::uniqueId).orElse("");
    return log.keyOf(log.locate(action)) + "\n" + vector;
  }
}
