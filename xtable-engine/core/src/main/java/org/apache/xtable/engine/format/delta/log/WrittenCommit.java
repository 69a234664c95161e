package org.apache.xtable.engine.format.delta.log;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.xtable.engine.format.delta.log.action.Action;
import org.apache.xtable.engine.storage.io.FileInfo;

/** Writes the actions of a commit, and notes what a reader would learn from them. */
public final class WrittenCommit {
  private final long version;
  private final CommitFile.Actions actions = new CommitFile.Actions();
  private long size;
  private OptionalLong modificationTime = OptionalLong.empty();

  public WrittenCommit(long version) {
    this.version = version;
  }

  public void write(Action action, OutputStream output) throws IOException {
    byte[] line = action.toLine();
    output.write(line);
    output.write('\n');
    size += line.length + 1;
    actions.noteWritten(action, size);
  }

  /** Gives the commit's file a time, where the store allows that. */
  public void date(DeltaLog log, long millis) {
    log.storage().trySetModificationTime(log.folder().commit(version), millis);
    modificationTime = OptionalLong.of(millis);
  }

  public long version() {
    return version;
  }

  public long size() {
    return size;
  }

  /** The commit as a lookup will find it, if the store has taken its time. */
  public Optional<CommitFile> asDated(DeltaLog log) {
    if (modificationTime.isEmpty()) {
      return Optional.empty();
    }
    FileInfo file =
        FileInfo.of(log.folder().commit(version), size, modificationTime.getAsLong(), false, null);
    return Optional.of(new CommitFile(log.storage(), file, actions));
  }
}
