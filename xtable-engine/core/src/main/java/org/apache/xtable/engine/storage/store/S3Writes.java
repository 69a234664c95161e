package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.s3.ConditionalPuts;
import org.apache.xtable.engine.storage.s3.Enforcement;

/** Writes to S3: atomically where the server is proven to enforce that, or else under a lease. */
final class S3Writes implements FileWrites {
  private static final String FOR_OTHERS =
      " Sync each table from one process at a time, or have all of its drivers take leases by spark.hadoop."
          + ConditionalPuts.SWITCH_KEY
          + "=false.";

  private final Connector connector;
  private final ConditionalPuts puts;
  private final boolean mayMeetLeases;

  /** A driver that has only a lease would overwrite a file that was put without taking one. */
  S3Writes(Connector connector, ConditionalPuts puts, boolean mayMeetLeases) {
    this.connector = connector;
    this.puts = puts;
    this.mayMeetLeases = mayMeetLeases || puts.isTurnedOff();
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return connector.overwrite(file);
  }

  @Override
  public Draft draft(Location file) {
    return new ConditionalUpload(file);
  }

  /** Also true with the header, since a driver that cannot send it may share the table. */
  @Override
  public boolean mayLoseWrites() {
    return true;
  }

  @Override
  public Optional<String> whyLeases() {
    switch (puts.known(0).orElse(Enforcement.NOT_SENT)) {
      case ENFORCED:
        return Optional.of(
                ConditionalPuts.SWITCH_KEY
                    + " is false. Remove that setting once every driver of the table can send If-None-Match.")
            .filter(reason -> puts.isTurnedOff());
      case IGNORED:
        return Optional.of("The server ignores If-None-Match. " + ONE_AT_A_TIME);
      case REJECTED:
        return Optional.of("The server rejects If-None-Match. " + ONE_AT_A_TIME);
      default:
        return Optional.of(
            "The connector "
                + connector.fileSystem().getClass().getName()
                + " cannot send If-None-Match, as hadoop-aws can."
                + FOR_OTHERS);
    }
  }

  private final class ConditionalUpload extends Upload {
    ConditionalUpload(Location file) {
      super(connector, file);
    }

    /** A copy is not worth a proof, which only {@link #needsLease} asks for. */
    @Override
    public boolean isExclusive() throws IOException {
      return puts.known(content.size()).equals(Optional.of(Enforcement.ENFORCED));
    }

    @Override
    public boolean needsLease() throws IOException {
      if (puts.known(content.size()).isEmpty()) {
        Location probe = Leftovers.temporaryBeside(file);
        try {
          uninterrupted(() -> puts.prove(Connector.path(probe), content));
        } finally {
          connector.discard(probe);
        }
      }
      return mayMeetLeases || !isExclusive();
    }

    @Override
    public void publish() throws IOException {
      if (isExclusive()) {
        uninterrupted(() -> puts.put(Connector.path(file), content));
      } else {
        replace();
      }
    }
  }
}
