package org.apache.xtable.engine.api;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one sync did to one catalog entry. */
public final class PublicationResult {
  /** How a publication ended. */
  @PublicApi
  public enum Status {
    PUBLISHED,
    UP_TO_DATE,
    FAILED,
    /** The entry was left behind when the table was renamed or moved. */
    DROPPED
  }

  private final String entry;
  private final Status status;
  private final @Nullable String problem;
  private final boolean isWorthRetrying;

  public PublicationResult(String entry, Status status, @Nullable String problem) {
    this(entry, status, problem, status == Status.FAILED);
  }

  /** A failure whose remedy is another setting of the job. */
  public static PublicationResult lastingFailure(String entry, String problem) {
    return new PublicationResult(entry, Status.FAILED, problem, false);
  }

  private PublicationResult(
      String entry, Status status, @Nullable String problem, boolean isWorthRetrying) {
    this.isWorthRetrying = isWorthRetrying;
    this.entry = entry;
    this.status = status;
    this.problem = problem;
  }

  /** The entry's dotted name, which starts with the catalog's. */
  @PublicApi
  public String entry() {
    return entry;
  }

  @PublicApi
  public Status status() {
    return status;
  }

  /** Names the table, the cause and the remedy of a failure. It holds no secret. */
  @PublicApi
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /**
   * Whether it failed in a way that may end while the job runs, as an outage or a lack of rights.
   */
  public boolean isWorthRetrying() {
    return isWorthRetrying;
  }

  @Override
  public String toString() {
    return entry + " " + status;
  }
}
