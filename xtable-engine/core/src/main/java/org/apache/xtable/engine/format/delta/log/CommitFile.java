package org.apache.xtable.engine.format.delta.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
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
import org.jspecify.annotations.Nullable;

/** One commit of a log: what kind of change it is, and its actions. */
public final class CommitFile {
  /** A commit up to this size keeps its file actions. A larger one reads them again when asked. */
  private static final long MAX_KEPT_BYTES = 16 * 1024;

  /** The same for a log's newest commit, which is about to be mirrored. */
  private static final long MAX_KEPT_BYTES_OF_NEWEST = 512 * 1024;

  private final Storage storage;
  private final FileInfo file;
  private final Actions actions;
  private @Nullable ChangeKind kind;

  /** What is noted of a commit's actions as they are read or written. */
  static final class Actions {
    private @Nullable List<FileAction> kept = new ArrayList<>();
    private CommitInfo commitInfo = CommitInfo.NONE;
    private Optional<Metadata> metadata = Optional.empty();
    private Optional<Protocol> protocol = Optional.empty();
    private boolean hasAdds;
    private boolean hasRemoves;

    /** Takes an action that has brought a commit to this size. */
    void noteWritten(Action action, long size) {
      if (size > MAX_KEPT_BYTES) {
        kept = null;
      }
      note(action);
    }

    private void note(Action action) {
      if (action instanceof AddFile || action instanceof RemoveFile) {
        hasAdds |= action instanceof AddFile;
        hasRemoves |= action instanceof RemoveFile;
        if (kept != null) {
          kept.add((FileAction) action);
        }
      } else if (action instanceof CommitInfo) {
        commitInfo = (CommitInfo) action;
      } else if (action instanceof Metadata) {
        metadata = Optional.of((Metadata) action);
      } else if (action instanceof Protocol) {
        protocol = Optional.of((Protocol) action);
      }
    }

    private boolean areOurs() {
      return commitInfo.cursor().isPresent();
    }
  }

  /** A commit that was written with these actions, and so need not be read. */
  CommitFile(Storage storage, FileInfo file, Actions actions) {
    this.storage = storage;
    this.file = file;
    this.actions = actions;
  }

  public static CommitFile read(Storage storage, FileInfo file) {
    return read(storage, file, MAX_KEPT_BYTES);
  }

  /** Keeps more than usual, until {@link #shrink}. */
  static CommitFile readNewest(Storage storage, FileInfo file) {
    return read(storage, file, MAX_KEPT_BYTES_OF_NEWEST);
  }

  /** Keeps no file action. */
  static CommitFile skim(Storage storage, FileInfo file) {
    return read(storage, file, 0);
  }

  private static CommitFile read(Storage storage, FileInfo file, long maxKeptBytes) {
    Actions actions = new Actions();
    Consumer<Action> note = actions::note;
    ActionReader reader =
        new ActionReader()
            .on(CommitInfo.KIND, note)
            .on(Metadata.KIND, note)
            .on(Protocol.KIND, note)
            .on(AddFile.KIND, note)
            .on(RemoveFile.KIND, note);
    if (file.size() <= maxKeptBytes) {
      reader.read(storage, file);
    } else {
      actions.kept = null;
      // Our commits end with their protocol and metadata. Whatever lies before may be of any kind.
      reader.withoutStatistics().skim(storage, file, actions::areOurs);
      actions.hasAdds |= actions.areOurs();
      actions.hasRemoves |= actions.areOurs();
    }
    return new CommitFile(storage, file, actions);
  }

  /** An estimate of the heap that a commit takes once it has been read. */
  static long heapBytesOf(FileInfo file) {
    return 4 * Math.min(file.size(), MAX_KEPT_BYTES);
  }

  /** Lets go of what only the newest commit keeps. */
  void shrink() {
    if (file.size() > MAX_KEPT_BYTES) {
      actions.kept = null;
    }
  }

  public FileInfo file() {
    return file;
  }

  public CommitInfo commitInfo() {
    return actions.commitInfo;
  }

  /** The time by which Delta's time travel goes, in milliseconds. */
  public long time() {
    return commitInfo().inCommitTimestamp().orElse(file.modificationTime());
  }

  public Optional<Metadata> metadata() {
    return actions.metadata;
  }

  public Optional<Protocol> protocol() {
    return actions.protocol;
  }

  public boolean hasAdds() {
    return actions.hasAdds;
  }

  public boolean hasRemoves() {
    return actions.hasRemoves;
  }

  public ChangeKind kind() {
    if (kind == null) {
      kind = actions.hasRemoves ? kindOfRemoval() : ChangeKind.APPEND;
    }
    return kind;
  }

  private ChangeKind kindOfRemoval() {
    AtomicBoolean changesData = new AtomicBoolean();
    Consumer<FileAction> note = action -> changesData.compareAndSet(false, action.isDataChange());
    if (actions.kept != null) {
      actions.kept.forEach(note);
    } else {
      new ActionReader()
          .withoutStatistics()
          .on(AddFile.KIND, note)
          .on(RemoveFile.KIND, note)
          .read(storage, file);
    }
    return changesData.get() ? ChangeKind.OVERWRITE : ChangeKind.REWRITE;
  }

  public void forEachAdd(Consumer<AddFile> handler) {
    if (actions.hasAdds) {
      forEach(AddFile.KIND, AddFile.class, handler);
    }
  }

  public void forEachRemove(Consumer<RemoveFile> handler) {
    if (actions.hasRemoves) {
      forEach(RemoveFile.KIND, RemoveFile.class, handler);
    }
  }

  private <T extends Action> void forEach(Action.Kind<T> name, Class<T> type, Consumer<T> handler) {
    List<FileAction> kept = actions.kept;
    if (kept == null) {
      new ActionReader().on(name, handler).read(storage, file);
      return;
    }
    try {
      for (FileAction action : kept) {
        if (type.isInstance(action)) {
          handler.accept(type.cast(action));
        }
      }
    } catch (MalformedException problem) {
      throw problem.in(file.location());
    }
  }
}
