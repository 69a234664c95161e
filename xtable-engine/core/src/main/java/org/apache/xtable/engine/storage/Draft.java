package org.apache.xtable.engine.storage;

import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.apache.xtable.engine.storage.store.AtomicCreation;
import org.jspecify.annotations.Nullable;

/**
 * A file that is written, and that no reader sees yet. Files that have to appear in order can be
 * drafted all at once, and then take one call each. Closing deletes a draft that was not published.
 */
public final class Draft implements AutoCloseable {
  private final Location file;

  /** Null in a dry run. */
  private final AtomicCreation.@Nullable Prepared prepared;

  private final Runnable afterPublishing;

  Draft(Location file, AtomicCreation.@Nullable Prepared prepared, Runnable afterPublishing) {
    this.afterPublishing = afterPublishing;
    this.file = file;
    this.prepared = prepared;
  }

  /**
   * Like {@link #publish}, for a caller that has called {@link Storage#flush} for all that this
   * file relies on. Several files can then share one flush.
   */
  public boolean publishUnflushed() {
    return prepared == null || publish(prepared::publishUnflushed);
  }

  /**
   * Makes the file appear, with the result and the failures of {@link Storage#createIfAbsent} or
   * {@link Storage#createCopy}. A replacement always returns true.
   */
  public boolean publish() {
    return prepared == null || publish(prepared::publish);
  }

  private boolean publish(StoreFailure.Call<Boolean> publishing) {
    try {
      return StorageException.call("write", file, publishing);
    } finally {
      afterPublishing.run();
    }
  }

  /**
   * For a replacement that is published next. Where the store has to delete the old file first,
   * this does so now, so that it can go beside another call.
   */
  public Draft clearingName() {
    if (prepared != null) {
      prepared.clearName();
    }
    return this;
  }

  @Override
  public void close() {
    if (prepared != null) {
      prepared.close();
    }
  }
}
