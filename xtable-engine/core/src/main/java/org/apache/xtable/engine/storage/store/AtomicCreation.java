package org.apache.xtable.engine.storage.store;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.Content;

/** Makes one whole file appear, and finds out what happened when the store's answer is unclear. */
public final class AtomicCreation {
  private static final int REPLACE_ATTEMPTS = 3;

  private final Connector connector;
  private final FileWrites writes;
  private final Location file;
  private final Fingerprint written = new Fingerprint();

  public AtomicCreation(Connector connector, FileWrites writes, Location file) {
    this.connector = connector;
    this.writes = writes;
    this.file = file;
  }

  public boolean createIfAbsent(Content content, Duration leaseTerm) throws IOException {
    try (FileWrites.Draft draft = writes.draft(file)) {
      draft.write(written.watching(content));
      return draft.isExclusive() ? publish(draft) : publishUnderLease(draft, leaseTerm);
    }
  }

  public boolean createCopy(Content content) throws IOException {
    try (FileWrites.Draft draft = writes.draft(file)) {
      draft.write(written.watching(content));
      return (draft.isExclusive() || connector.find(file).isEmpty()) && publish(draft);
    }
  }

  private boolean publishUnderLease(FileWrites.Draft draft, Duration term) throws IOException {
    try (Lease lease = new Lease(connector, writes, file, term)) {
      if (!lease.takeUnlessFileExists()) {
        return false;
      }
      // A failed request may yet arrive, and a late one may have replaced another writer's file.
      if (!publish(draft) || !lease.isSafe()) {
        throw new CommitUnknownException(
            file, new IOException("Another writer may have taken over its lease"));
      }
      return true;
    }
  }

  /**
   * A connector that repeats a request whose answer was lost is refused because of its own first
   * try. So even a refusal is checked against what the file holds.
   */
  private boolean publish(FileWrites.Draft draft) {
    try {
      draft.publish();
      return true;
    } catch (IOException failure) {
      try {
        return written
            .matches(connector, file)
            .orElseThrow(() -> new CommitUnknownException(file, failure));
      } catch (IOException second) {
        failure.addSuppressed(second);
        throw new CommitUnknownException(file, failure);
      }
    }
  }

  /** Tries again, as GCS and the renaming stores fail one of two writers that replace at once. */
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
