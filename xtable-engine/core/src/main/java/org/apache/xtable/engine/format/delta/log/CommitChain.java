package org.apache.xtable.engine.format.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.log.action.Transaction;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Detects a lost write in a mirror's log. On a store where only a lease guards commits, a writer
 * that paused past its lease can overwrite a commit that later ones build on. Readers would then
 * mix two histories and get wrong rows. So each commit names its parent, and this class checks the
 * links.
 */
public final class CommitChain {
  /** Names the commit that a commit was built upon, by its {@code txnId}. */
  public static final String PARENT_KEY = "xtable.parent";

  private static final String CHECKPOINT_APP_PREFIX = "xtable.checkpointOf.";

  private final DeltaLog log;
  private Map<FileInfo, Link> known = Map.of();

  public CommitChain(DeltaLog log) {
    this.log = log;
  }

  /** The {@code txn} action by which a checkpoint names the commit that it was made from. */
  static Transaction checkpointLabel(DeltaSnapshot snapshot) {
    return Transaction.of(CHECKPOINT_APP_PREFIX + snapshot.commitInfo().id(), snapshot.version());
  }

  /**
   * Whether a link is broken from the last checkpoint on. Files that an earlier call read are not
   * read again.
   */
  public boolean isBroken() {
    return mayBreak() && isBroken(log.list());
  }

  public boolean mayBreak() {
    return log.storage().mayLoseWrites(log.folder().location());
  }

  public boolean isBroken(LogListing listing) {
    Map.Entry<Long, List<FileInfo>> checkpoint = listing.checkpoints().lastEntry();
    List<FileInfo> files = new ArrayList<>();
    if (checkpoint != null) {
      files.add(checkpoint.getValue().get(0));
    }
    files.addAll(listing.commits().tailMap(checkpoint == null ? 0 : checkpoint.getKey()).values());
    Map<FileInfo, Link> earlier = known;
    List<Link> links =
        Parallel.map(
            files, file -> Objects.requireNonNullElseGet(earlier.get(file), () -> read(file)));
    known = new HashMap<>();
    IntStream.range(0, files.size())
        .forEach(index -> known.put(files.get(index), links.get(index)));
    return IntStream.range(1, links.size())
        .anyMatch(index -> links.get(index).contradicts(links.get(index - 1)));
  }

  private Link read(FileInfo file) {
    long version = Long.parseLong(file.location().name().split("\\.", 2)[0]);
    boolean isCommit = file.location().equals(log.folder().commit(version));
    // Another driver may have expired the file. If it is damaged, whoever needs it reports that.
    return StorageException.unlessDamaged(
            () -> isCommit ? readCommit(file, version) : readCheckpoint(file, version))
        .orElseGet(() -> new Link(version, "", ""));
  }

  private Link readCheckpoint(FileInfo file, long version) {
    List<String> apps = new ArrayList<>();
    new ActionReader().on(Transaction.KIND, txn -> apps.add(txn.appId())).read(log.storage(), file);
    apps.removeIf(app -> !app.startsWith(CHECKPOINT_APP_PREFIX));
    return new Link(
        version, apps.isEmpty() ? "" : apps.get(0).substring(CHECKPOINT_APP_PREFIX.length()), "");
  }

  private Link readCommit(FileInfo file, long version) {
    CommitInfo info =
        log.rememberedCommit(version, file)
            .map(CommitFile::commitInfo)
            .orElseGet(() -> readFirstLine(file));
    return new Link(version, info.id(), info.parameter(PARENT_KEY).orElse(""));
  }

  /** Reads only the first line, which in our commits is the commit info. */
  private CommitInfo readFirstLine(FileInfo file) {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(log.storage().open(file.location()), UTF_8))) {
      return CommitInfo.ofLine(Objects.requireNonNullElse(lines.readLine(), "{}"));
    } catch (IOException e) {
      throw new StorageException("read", file.location(), e);
    }
  }

  /** The id of a commit, or of a checkpoint's commit, and of its parent. An unknown id is empty. */
  private static final class Link {
    private final long version;
    private final String id;
    private final String parentId;

    Link(long version, String id, String parentId) {
      this.version = version;
      this.id = id;
      this.parentId = parentId;
    }

    boolean contradicts(Link previous) {
      String expected = version == previous.version ? id : parentId;
      return version <= previous.version + 1
          && !expected.isEmpty()
          && !previous.id.isEmpty()
          && !expected.equals(previous.id);
    }
  }
}
