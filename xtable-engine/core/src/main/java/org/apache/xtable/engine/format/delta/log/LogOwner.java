package org.apache.xtable.engine.format.delta.log;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;

/** Who wrote a log, as far as its newest files tell. This works on a log too damaged to load. */
public enum LogOwner {
  US,
  OTHERS,
  UNKNOWN;

  private static final int COMMITS_TO_TRY = 5;

  /**
   * Whether a log that failed to load is our mirror's.
   *
   * @throws CannotSyncException if it is malformed and no file tells. Another table in the same
   *     folder does not prove it a mirror: a source with UniForm has Iceberg metadata beside its
   *     log.
   */
  public static boolean isOurs(DeltaLog log, RuntimeException failure) {
    LogOwner owner = of(log);
    if (owner == UNKNOWN && failure instanceof MalformedException) {
      throw new CannotSyncException(
          Causes.describe(failure)
              + " No recent commit in "
              + log.folder().location()
              + " can be read, so nothing shows whether it is a source's log or a mirror's. If your jobs write the table as Delta, restore the log. If not, move that folder away, and the next sync writes a new mirror.",
          failure);
    }
    return owner == US;
  }

  public static LogOwner of(DeltaLog log) {
    LogListing listing = log.list();
    return Stream.concat(
            listing.commits().descendingMap().values().stream().limit(COMMITS_TO_TRY),
            listing.checkpoints().descendingMap().values().stream().limit(1).flatMap(List::stream))
        .map(file -> of(log.storage(), file))
        .filter(owner -> owner != UNKNOWN)
        .findFirst()
        .orElse(UNKNOWN);
  }

  /** The first commit info or protocol decides, even if the file is damaged further on. */
  private static LogOwner of(Storage storage, FileInfo file) {
    List<Boolean> isOurs = new ArrayList<>();
    ActionReader reader =
        new ActionReader()
            .on(CommitInfo.KIND, info -> isOurs.add(info.cursor().isPresent()))
            .on(Protocol.KIND, protocol -> isOurs.add(DeltaFeatures.marksMirror(protocol)));
    try {
      reader.read(storage, file);
    } catch (RuntimeException problem) {
      if (!StorageException.isDamage(problem)) {
        throw problem;
      }
    }
    return isOurs.stream().findFirst().map(ours -> ours ? US : OTHERS).orElse(UNKNOWN);
  }
}
