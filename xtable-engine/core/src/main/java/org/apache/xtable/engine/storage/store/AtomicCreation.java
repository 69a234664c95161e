package org.apache.xtable.engine.storage.store;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.jspecify.annotations.Nullable;

/** Makes one whole file appear, and finds out what happened when the store's answer is unclear. */
public final class AtomicCreation {
  private static final int REPLACE_ATTEMPTS = 3;

  private final Connector connector;
  private final FileWrites writes;
  private final Location file;
  private final Supplier<Duration> leaseTerm;
  private final Fingerprint written = new Fingerprint();
  private FileWrites.@Nullable Draft begun;

  AtomicCreation(
      Connector connector, FileWrites writes, Location file, Supplier<Duration> leaseTerm) {
    this.leaseTerm = leaseTerm;
    this.connector = connector;
    this.writes = writes;
    this.file = file;
  }

  /** A file that is written and has yet to appear. */
  public static final class Prepared implements AutoCloseable {
    private final FileWrites.Draft draft;
    private final StoreFailure.Call<Boolean> publishing;

    private Prepared(FileWrites.Draft draft, StoreFailure.Call<Boolean> publishing) {
      this.draft = draft;
      this.publishing = publishing;
    }

    public boolean publishUnflushed() throws IOException {
      return publishing.run();
    }

    public boolean publish() throws IOException {
      draft.makeDurable();
      return publishing.run();
    }

    public void clearName() {
      draft.clearName();
    }

    @Override
    public void close() {
      draft.close();
    }
  }

  /** Begins the draft before its content is known. {@link #abandon} has to follow. */
  public void begin() {
    begun = writes.draftAhead(file);
  }

  /** Deletes a draft that was begun and got no content. */
  public void abandon() {
    if (begun != null) {
      begun.close();
      begun = null;
    }
  }

  public Prepared ifAbsent(Content content) throws IOException {
    Duration term = leaseTerm.get();
    FileWrites.Draft draft = draft(written.watching(content));
    return new Prepared(
        draft, () -> draft.needsLease() ? publishUnderLease(draft, term) : publish(draft));
  }

  public Prepared copy(Content content) throws IOException {
    FileWrites.Draft draft = draft(content);
    // All writers write the same bytes, so whose they are is not worth a read.
    return new Prepared(
        draft,
        () ->
            (draft.isExclusive() || connector.find(file).isEmpty())
                && publish(draft, () -> connector.find(file).map(found -> false)));
  }

  private FileWrites.Draft draft(Content content) throws IOException {
    FileWrites.Draft draft = begun == null ? writes.draft(file) : begun;
    begun = null;
    try {
      draft.write(content);
      return draft;
    } catch (Throwable failure) {
      draft.close();
      throw failure;
    }
  }

  /** Waits for the lease on the file's name, and takes it without creating the file. */
  public Lease takeLease() throws IOException {
    Lease lease = new Lease(connector, writes, file, leaseTerm.get());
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
  public Prepared replacement(Content content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    content.writeTo(bytes);
    return replacement(bytes::writeTo, REPLACE_ATTEMPTS);
  }

  private Prepared replacement(Content bytes, int attempts) throws IOException {
    FileWrites.Draft draft;
    try {
      draft = draft(bytes);
    } catch (IOException failure) {
      return retry(bytes, attempts, failure);
    }
    return new Prepared(
        draft,
        () -> {
          try {
            draft.replace();
            return true;
          } catch (IOException failure) {
            try (Prepared again = retry(bytes, attempts, failure)) {
              return again.publish();
            }
          }
        });
  }

  private Prepared retry(Content bytes, int attempts, IOException failure) throws IOException {
    if (attempts == 1) {
      throw failure;
    }
    return replacement(bytes, attempts - 1);
  }
}
