package org.apache.xtable.engine.format.delta.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.delta.log.action.Action;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.log.action.FileAction;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;

/** One commit of a log: what kind of change it is, and its actions. */
public final class CommitFile {
  /** A commit up to this size keeps its file actions. A larger one reads them again when asked. */
  private static final long MAX_KEPT_BYTES = 16 * 1024;

  private final Storage storage;
  private final FileInfo file;
  private final List<AddFile> keptAdds = new ArrayList<>();
  private final List<RemoveFile> keptRemoves = new ArrayList<>();
  private CommitInfo commitInfo = CommitInfo.NONE;
  private Optional<Metadata> metadata = Optional.empty();
  private Optional<Protocol> protocol = Optional.empty();
  private boolean hasAdds;
  private boolean hasRemoves;
  private boolean changesData;

  public CommitFile(Storage storage, FileInfo file) {
    this.storage = storage;
    this.file = file;
    ActionReader reader =
        new ActionReader()
            .on(CommitInfo.KIND, action -> commitInfo = action)
            .on(Metadata.KIND, action -> metadata = Optional.of(action))
            .on(Protocol.KIND, action -> protocol = Optional.of(action))
            .on(AddFile.KIND, action -> note(action, keptAdds))
            .on(RemoveFile.KIND, action -> note(action, keptRemoves));
    if (isSmall()) {
      reader.read(storage, file);
    } else {
      reader.skim(storage, file);
    }
  }

  /** An estimate of the heap that a commit takes once it has been read. */
  static long heapBytesOf(FileInfo file) {
    return 4 * Math.min(file.size(), MAX_KEPT_BYTES);
  }

  private boolean isSmall() {
    return file.size() <= MAX_KEPT_BYTES;
  }

  private <T extends FileAction> void note(T action, List<T> kept) {
    hasAdds |= action instanceof AddFile;
    hasRemoves |= action instanceof RemoveFile;
    changesData |= action.isDataChange();
    if (isSmall()) {
      kept.add(action);
    }
  }

  public FileInfo file() {
    return file;
  }

  public CommitInfo commitInfo() {
    return commitInfo;
  }

  /** The time by which Delta's time travel goes, in milliseconds. */
  public long time() {
    return commitInfo.inCommitTimestamp().orElse(file.modificationTime());
  }

  public Optional<Metadata> metadata() {
    return metadata;
  }

  public Optional<Protocol> protocol() {
    return protocol;
  }

  public boolean hasAdds() {
    return hasAdds;
  }

  public ChangeKind kind() {
    if (!hasRemoves) {
      return ChangeKind.APPEND;
    }
    return changesData ? ChangeKind.OVERWRITE : ChangeKind.REWRITE;
  }

  public void forEachAdd(Consumer<AddFile> handler) {
    forEach(AddFile.KIND, hasAdds, keptAdds, handler);
  }

  public void forEachRemove(Consumer<RemoveFile> handler) {
    forEach(RemoveFile.KIND, hasRemoves, keptRemoves, handler);
  }

  private <T extends Action> void forEach(
      Action.Kind<T> kind, boolean hasAny, List<T> kept, Consumer<T> handler) {
    if (hasAny && !isSmall()) {
      new ActionReader().on(kind, handler).read(storage, file);
      return;
    }
    try {
      kept.forEach(handler);
    } catch (MalformedException problem) {
      throw problem.in(file.location());
    }
  }
}
