package org.apache.xtable.engine.storage.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;

/** The writes that one kind of store offers. Each makes the folders that it needs. */
interface FileWrites {
  String ONE_AT_A_TIME = "Sync each table from one process at a time.";

  /** Opens a file under a name that no other writer uses. */
  OutputStream create(Location file) throws IOException;

  /** Starts a file that no reader sees before it is published. */
  Draft draft(Location file);

  /** Like {@link #draft}, and makes any call that needs none of the bytes on another thread. */
  default Draft draftAhead(Location file) {
    return draft(file);
  }

  /** Whether one writer's file can ever replace the one that another has published. */
  boolean mayLoseWrites();

  /** If commits take a lease, the cause and the remedy. Asked after a file has been published. */
  default Optional<String> whyLeases() {
    return mayLoseWrites() ? Optional.of(ONE_AT_A_TIME) : Optional.empty();
  }

  /** A file in the making: it is written, then published or made to replace one, then closed. */
  interface Draft extends Closeable {
    void write(Content content) throws IOException;

    /** Has the draft, and all that was written before this call, outlast a power cut. */
    default void makeDurable() throws IOException {}

    /** Whether {@link #publish} would be refused when the name is taken. Asked after the write. */
    boolean isExclusive() throws IOException;

    /** Whether a commit has to take the lease on its name. The answer may take storage calls. */
    default boolean needsLease() throws IOException {
      return !isExclusive();
    }

    /** Makes the whole file appear. A failure leaves open whether it did. */
    void publish() throws IOException;

    /** Deletes the file that has the name, if {@link #replace} would begin by that. Never fails. */
    default void clearName() {}

    /** Makes the whole file appear, in place of any that has the name. */
    void replace() throws IOException;

    /** Never throws, because that would make an applied commit look failed. */
    @Override
    void close();
  }
}
