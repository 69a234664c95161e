package org.apache.xtable.spark.sync;

import java.util.List;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.engine.api.SyncResult;

/** A requested sync left a mirror held or failed, or found no table. */
@PublicApi
public final class SyncException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<SyncResult> results;

  SyncException(String message, List<SyncResult> results) {
    super(message);
    this.results = results;
    results.forEach(result -> result.cause().ifPresent(this::addSuppressed));
  }

  /** The result of every target, also of those that succeeded. */
  public List<SyncResult> results() {
    return results;
  }
}
