package org.apache.xtable.engine.api;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one sync did to one mirror. */
public final class SyncResult {
  private final TableFormat target;
  private final SyncStatus status;
  private final @Nullable String sourceVersion;
  private final long filesAdded;
  private final long filesRemoved;
  private final long sideFiles;
  private final long sideFileBytes;
  private final Duration duration;
  private final String location;
  private final @Nullable String code;
  private final @Nullable String problem;
  private final @Nullable Throwable cause;
  private final List<ReaderLimit> readerLimits;
  private final List<String> statements;
  private final List<PublicationResult> publications;

  private SyncResult(Builder builder, List<PublicationResult> publications) {
    this.publications = Collections.unmodifiableList(publications);
    this.target = builder.target;
    this.status = builder.status;
    this.sourceVersion = builder.sourceVersion;
    this.filesAdded = builder.filesAdded;
    this.filesRemoved = builder.filesRemoved;
    this.sideFiles = builder.sideFiles;
    this.sideFileBytes = builder.sideFileBytes;
    this.duration = builder.duration;
    this.location = builder.location;
    this.code = builder.code;
    this.problem = builder.problem;
    this.cause = builder.cause;
    this.readerLimits = builder.readerLimits;
    this.statements = builder.statements;
  }

  public static Builder builder(TableFormat target, SyncStatus status, String location) {
    return new Builder(target, status, location);
  }

  @PublicApi
  public TableFormat target() {
    return target;
  }

  @PublicApi
  public SyncStatus status() {
    return status;
  }

  /** The source version that the mirror equals now. Empty when there is no mirror. */
  @PublicApi
  public Optional<String> sourceVersion() {
    return Optional.ofNullable(sourceVersion);
  }

  @PublicApi
  public long filesAdded() {
    return filesAdded;
  }

  @PublicApi
  public long filesRemoved() {
    return filesRemoved;
  }

  /** How many side files the mirror's present version names. A dry run gives an estimate. */
  @PublicApi
  public long sideFiles() {
    return sideFiles;
  }

  /** The size of those files. */
  @PublicApi
  public long sideFileBytes() {
    return sideFileBytes;
  }

  @PublicApi
  public Duration duration() {
    return duration;
  }

  /** The path that a reader of the target format loads. */
  @PublicApi
  public String location() {
    return location;
  }

  /**
   * The stable code of the hold, such as {@code HUDI_LOG_FILES}. Empty unless the mirror is held.
   */
  @PublicApi
  public Optional<String> code() {
    return Optional.ofNullable(code);
  }

  /**
   * Names the table, the cause and the remedy. A current mirror has none, unless the sync discarded
   * another writer's commits, or the source's catalog may have later commits than its log.
   */
  @PublicApi
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** The SQL with which the problem ends, if SQL can end the hold. */
  public List<String> statements() {
    return statements;
  }

  /** The exception behind a failure, for a stack trace. */
  @PublicApi
  public Optional<Throwable> cause() {
    return Optional.ofNullable(cause);
  }

  /** The columns of the mirror on which some reader fails. They do not change the status. */
  @PublicApi
  public List<ReaderLimit> readerLimits() {
    return Collections.unmodifiableList(
        readerLimits.stream().filter(limit -> !limit.isCommon()).collect(toList()));
  }

  /** Also has the {@linkplain ReaderLimit#isCommon common} ones. */
  public List<ReaderLimit> allReaderLimits() {
    return readerLimits;
  }

  /** One per catalog entry. They do not change the mirror's own status. A dry run has none. */
  @PublicApi
  public List<PublicationResult> publications() {
    return publications;
  }

  /** What went wrong with each entry that could not be published. */
  @PublicApi
  public List<String> publicationProblems() {
    List<String> problems = new ArrayList<>();
    publications.forEach(publication -> publication.problem().ifPresent(problems::add));
    return problems;
  }

  /** This result, with further publications. */
  public SyncResult with(List<PublicationResult> added) {
    return copy(problem, added);
  }

  /** This result, with further sentences after its problem. */
  public SyncResult withAdvice(String advice) {
    return copy(problem + " " + advice, Collections.emptyList());
  }

  private SyncResult copy(@Nullable String newProblem, List<PublicationResult> added) {
    Builder copy =
        builder(target, status, location)
            .sourceVersion(sourceVersion)
            .files(filesAdded, filesRemoved)
            .sideFiles(sideFiles, sideFileBytes)
            .readerLimits(readerLimits)
            .statements(statements)
            .duration(duration);
    copy.code = code;
    copy.problem = newProblem;
    copy.cause = cause;
    List<PublicationResult> all = new ArrayList<>(publications);
    all.addAll(added);
    return new SyncResult(copy, all);
  }

  @Override
  public String toString() {
    return target + " " + status + (problem == null ? " at " + sourceVersion : ": " + problem);
  }

  public static final class Builder {
    private final TableFormat target;
    private final SyncStatus status;
    private final String location;
    private @Nullable String sourceVersion;
    private long filesAdded;
    private long filesRemoved;
    private long sideFiles;
    private long sideFileBytes;
    private Duration duration = Duration.ZERO;
    private @Nullable String code;
    private @Nullable String problem;
    private @Nullable Throwable cause;
    private List<String> statements = Collections.emptyList();
    private List<ReaderLimit> readerLimits = Collections.emptyList();

    private Builder(TableFormat target, SyncStatus status, String location) {
      this.target = target;
      this.status = status;
      this.location = location;
    }

    public Builder sourceVersion(@Nullable String version) {
      this.sourceVersion = version;
      return this;
    }

    public Builder files(long added, long removed) {
      this.filesAdded = added;
      this.filesRemoved = removed;
      return this;
    }

    public Builder sideFiles(long count, long bytes) {
      this.sideFiles = count;
      this.sideFileBytes = bytes;
      return this;
    }

    public Builder duration(Duration elapsed) {
      this.duration = elapsed;
      return this;
    }

    public Builder code(String ofHold) {
      this.code = ofHold;
      return this;
    }

    public Builder problem(String message) {
      this.problem = message;
      return this;
    }

    public Builder cause(Throwable exception) {
      this.cause = exception;
      return this;
    }

    public Builder readerLimits(List<ReaderLimit> limits) {
      this.readerLimits = Collections.unmodifiableList(limits);
      return this;
    }

    public Builder statements(List<String> sql) {
      this.statements = sql;
      return this;
    }

    public SyncResult build() {
      return new SyncResult(this, Collections.emptyList());
    }
  }
}
