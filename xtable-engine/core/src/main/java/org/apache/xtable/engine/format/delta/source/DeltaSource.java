package org.apache.xtable.engine.format.delta.source;

import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LogOwner;
import org.apache.xtable.engine.format.delta.read.AddReader;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Outlook;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** A Delta table as a source. */
public final class DeltaSource implements Source {
  private final TableContext table;
  private final DeltaLog log;

  /** The log as its catalog has it, which may go beyond what is published. */
  private final DeltaLog ratifiedLog;

  private Optional<ManagedHead> managed = Optional.empty();
  private @Nullable AddReader lastReader;
  private Optional<DeltaSnapshot> lastHead = Optional.empty();

  public DeltaSource(TableContext table) {
    this.table = table;
    this.log = new DeltaLog(table, table.basePath());
    this.ratifiedLog = new DeltaLog(table, table.basePath());
  }

  @Override
  public boolean exists() {
    try {
      return log.head().filter(head -> !isMirror(head)).isPresent();
    } catch (StorageException | MalformedException unreadable) {
      // A damaged mirror must not hide the real source beside it.
      if (LogOwner.isOurs(log, unreadable)) {
        return false;
      }
      throw unreadable;
    }
  }

  @Override
  public Optional<SourceVersion> head(SyncRequest request) {
    Optional<DeltaSnapshot> head = log.headBeyondGaps();
    if (head.filter(DeltaSource::isMirror).isPresent()) {
      throw Holds.SOURCE_IS_MIRROR.held("Delta", table.basePath());
    }
    managed =
        head.filter(published -> DeltaFeatures.stagesCommits(published.protocol()))
            .map(published -> ManagedHead.after(published, log, request.commitLookup()));
    Optional<RatifiedCommits> answer = managed.flatMap(ManagedHead::answer);
    lastHead = answer.map(ratifiedLog::ratifiedHead).or(() -> head);
    DeltaLog followed = answer.isPresent() ? ratifiedLog : log;
    boolean mayBeLate = managed.isPresent() && answer.isEmpty();
    return lastHead.map(snapshot -> new DeltaVersion(followed, snapshot, this::reader, mayBeLate));
  }

  @Override
  public Optional<String> doubtAbout(String version) {
    return managed.flatMap(head -> head.doubtAbout(Long.parseLong(version)));
  }

  /** Gives none where a catalog manages the table, since that may forbid a rewrite. */
  @Override
  public Optional<Statements> statements(SyncRequest request) {
    return lastHead
        .filter(head -> managed.isEmpty())
        .map(head -> new DeltaStatements(table.basePath(), request.catalogName(), head));
  }

  @Override
  public boolean stillExists(Position position) {
    try {
      return log.stillExists(position.identity());
    } catch (StorageException e) {
      // A log whose first files are gone is in the middle of being deleted.
      if (e.isMissingFile()) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public Map<String, String> lastProperties() {
    return lastHead.map(head -> head.metadata().properties()).orElse(Map.of());
  }

  @Override
  public Map<String, String> properties(SyncRequest request) {
    return log.head()
        .filter(head -> !isMirror(head))
        .map(head -> head.metadata().properties())
        .orElse(Map.of());
  }

  @Override
  public void foresee(Outlook outlook) {
    if (Boolean.parseBoolean(lastProperties().get("delta.enableDeletionVectors"))) {
      outlook.expect(
          Outlook.Prospect.ROW_DELETES, "The property delta.enableDeletionVectors is true.");
    }
    if (lastHead.filter(head -> ColumnMapping.of(head) != ColumnMapping.NONE).isPresent()) {
      outlook.expect(Outlook.Prospect.OTHER_NAMES, "The table has column mapping.");
      if (!Boolean.parseBoolean(lastProperties().get("delta.enableIcebergCompatV2"))) {
        outlook.expect(
            Outlook.Prospect.UNNUMBERED_ELEMENTS,
            "The table has column mapping without delta.enableIcebergCompatV2.");
      }
    }
  }

  private AddReader reader(DeltaSnapshot snapshot) {
    if (lastReader == null || !lastReader.canRead(snapshot)) {
      lastReader = new AddReader(table, log, snapshot, true);
    }
    return lastReader;
  }

  private static boolean isMirror(DeltaSnapshot snapshot) {
    return snapshot.isOurMirror() || snapshot.isApacheXTableMirror();
  }
}
