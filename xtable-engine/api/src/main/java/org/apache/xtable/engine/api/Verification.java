package org.apache.xtable.engine.api;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What comparing one mirror with its source found. */
public final class Verification {
  /** Only {@link #EQUAL} proves that the mirror is right. */
  @PublicApi
  public enum Verdict {
    EQUAL,
    DIFFERENT,
    /** The comparison could not be made, for the reason in {@link Verification#problems}. */
    UNVERIFIED
  }

  private final TableFormat target;
  private final Verdict verdict;
  private final @Nullable String sourceVersion;
  private final long files;
  private final long rows;
  private final List<String> problems;
  private final @Nullable VersionPair versions;

  public Verification(
      TableFormat target,
      Verdict verdict,
      @Nullable String sourceVersion,
      long files,
      long rows,
      List<String> problems) {
    this(target, verdict, sourceVersion, files, rows, problems, null);
  }

  public Verification(
      TableFormat target,
      Verdict verdict,
      @Nullable String sourceVersion,
      long files,
      long rows,
      List<String> problems,
      @Nullable VersionPair versions) {
    this.target = target;
    this.versions = versions;
    this.verdict = verdict;
    this.sourceVersion = sourceVersion;
    this.files = files;
    this.rows = rows;
    this.problems = Collections.unmodifiableList(new ArrayList<>(problems));
  }

  public static Verification unverified(
      TableFormat target, @Nullable String sourceVersion, String reason) {
    return new Verification(
        target, Verdict.UNVERIFIED, sourceVersion, 0, 0, Collections.singletonList(reason));
  }

  /** Adds another comparison's outcome. A difference wins over {@code UNVERIFIED}. */
  public Verification and(Verdict other, List<String> otherProblems) {
    List<String> all = new ArrayList<>(problems);
    all.addAll(otherProblems);
    Verdict worse = verdict == Verdict.DIFFERENT || other == Verdict.EQUAL ? verdict : other;
    return new Verification(target, worse, sourceVersion, files, rows, all, versions);
  }

  /** The two versions that were compared, if the formats' own readers can read them too. */
  public Optional<VersionPair> versions() {
    return Optional.ofNullable(versions);
  }

  @PublicApi
  public TableFormat target() {
    return target;
  }

  @PublicApi
  public Verdict verdict() {
    return verdict;
  }

  /** The source version that the mirror names. */
  @PublicApi
  public Optional<String> sourceVersion() {
    return Optional.ofNullable(sourceVersion);
  }

  /** How many data files were compared. */
  @PublicApi
  public long files() {
    return files;
  }

  /** The rows of those files in the source, without the deleted ones. */
  @PublicApi
  public long rows() {
    return rows;
  }

  /**
   * One sentence for each difference, up to a limit, and then one that counts the rest. A
   * comparison of rows also names the columns that a reader limit kept it from.
   */
  @PublicApi
  public List<String> problems() {
    return problems;
  }
}
