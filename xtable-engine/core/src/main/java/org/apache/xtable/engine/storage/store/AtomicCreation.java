package org.apache.xtable.engine.storage.store;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.StoreFailure;

/** Makes one whole file appear, and finds out what happened when the store's answer is unclear. */
public final class AtomicCreation {
  private static final int REPLACE_ATTEMPTS = 3;

  private final Connector connector;
  private final FileWrites writes;
  private final Location file;
  private final Configuration configuration;
  private final Fingerprint written = new Fingerprint();

  AtomicCreation(
      Connector connector, FileWrites writes, Location file, Configuration configuration) {
    this.configuration = configuration;
    this.connector = connector;
    this.writes = writes;
    this.file = file;
  }

  public boolean createIfAbsent(Content content) throws IOException {
    Duration leaseTerm = Lease.termIn(configuration);
    try (FileWrites.Draft draft = writes.draft(file)) {
      draft.write(written.watching(content));
      return draft.needsLease() ? publishUnderLease(draft, leaseTerm) : publish(draft);
    }
  }

  public boolean createCopy(Content content) throws IOException {
    try (FileWrites.Draft draft = writes.draft(file)) {
      draft.write(content);
      // All writers write the same bytes, so whose they are is not worth a read.
      return (draft.isExclusive() || connector.find(file).isEmpty())
          && publish(draft, () -> connector.find(file).map(found -> false));
    }
  }

  /** Waits for the lease on the file's name, and takes it without creating the file. */
  public Lease takeLease() throws IOException {
    Lease lease = new Lease(connector, writes, file, Lease.termIn(configuration));
    try {
      lease.takeUnlessFileExists();
    } catch (IOException e) {
      lease.close();
      throw e;
    }
    return lease;
  }

  private boolean publishUnderLease(FileWrites.Draft draft, Duration term) throws IOException {
    try (Lease lease = new Lease(connector, writes, file, term)) {
      if (!lease.takeUnlessFileExists()) {
        return false;
      }
      // Even a failed request may still arrive, and one sent after the lease ran out may have
      // replaced another writer's file.
      if (!publish(draft) || !lease.isSafe()) {
        throw new CommitUnknownException(
            file, new IOException("Another writer may have taken over its lease"));
      }
      return true;
    }
  }

  /**
   * Returns whether the file is ours. A connector repeats a request whose answer was lost, and the
   * store then refuses it because of the first try. So after a refusal the file is read back.
   */
  private boolean publish(FileWrites.Draft draft) {
    return publish(draft, () -> written.matches(connector, file));
  }

  private boolean publish(FileWrites.Draft draft, StoreFailure.Call<Optional<Boolean>> isOurs) {
    try {
      draft.publish();
      return true;
    } catch (IOException failure) {
      try {
        return isOurs.run().orElseThrow(() -> new CommitUnknownException(file, failure));
      } catch (IOException second) {
        failure.addSuppressed(second);
        throw new CommitUnknownException(file, failure);
      }
    }
  }

  /** Retries, because GCS and the renaming stores fail one of two simultaneous replacements. */
  public void replace(Content content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    content.writeTo(bytes);
    for (int attempt = 1; ; attempt++) {
      try (FileWrites.Draft draft = writes.draft(file)) {
        draft.write(bytes::writeTo);
        draft.replace();
        return;
      } catch (IOException e) {
        if (attempt == REPLACE_ATTEMPTS) {
          throw e;
        }
      }
    }
  }
}
