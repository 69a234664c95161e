package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.Spool;
import org.apache.xtable.engine.storage.io.StoreFailure;

/** Writes to an object store, where a file appears whole when its stream is closed. */
final class ObjectWrites implements FileWrites {
  /** The capability and option by which hadoop-aws 3.4.2 and later send If-None-Match. */
  static final String IF_NONE_MATCH = "fs.option.create.conditional.overwrite";

  /** How the store is told to refuse a name that is taken. */
  enum Condition {
    /** The store has no such condition. */
    NONE,
    /** By {@link #IF_NONE_MATCH}, which some stores that speak S3 ignore. */
    BY_OPTION,
    /** By any create that does not ask to overwrite. */
    ON_CREATE
  }

  private final Connector connector;
  private final Condition condition;

  ObjectWrites(Connector connector, Condition condition) {
    this.connector = connector;
    this.condition = condition;
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return connector.overwrite(file);
  }

  @Override
  public Draft draft(Location file) {
    return new Upload(file);
  }

  /** Also true with the header, since a driver with an older hadoop-aws may share the table. */
  @Override
  public boolean mayLoseWrites() {
    return condition != Condition.ON_CREATE;
  }

  private final class Upload implements Draft {
    private final Location file;
    private final Spool spool = new Spool();

    Upload(Location file) {
      this.file = file;
    }

    @Override
    public void write(Content content) throws IOException {
      content.writeTo(spool);
    }

    @Override
    public boolean isExclusive() {
      return condition != Condition.NONE;
    }

    @Override
    public void publish() throws IOException {
      if (condition == Condition.BY_OPTION && connector.find(file).isPresent()) {
        throw new FileAlreadyExistsException(file.toString());
      }
      sendUninterrupted(this::openNew);
    }

    private FSDataOutputStream openNew() throws IOException {
      FileSystem fileSystem = connector.fileSystem();
      if (condition != Condition.BY_OPTION) {
        return fileSystem.create(Connector.path(file), condition == Condition.NONE);
      }
      FSDataOutputStreamBuilder<?, ?> builder = fileSystem.createFile(Connector.path(file));
      builder.must(IF_NONE_MATCH, "true");
      return builder.build();
    }

    @Override
    public void replace() throws IOException {
      sendUninterrupted(() -> connector.fileSystem().create(Connector.path(file), true));
    }

    /** Uploads on its own thread, as the GCS connector stores a partial file when interrupted. */
    private void sendUninterrupted(StoreFailure.Call<FSDataOutputStream> opening)
        throws IOException {
      FutureTask<Optional<Exception>> upload =
          new FutureTask<>(
              () -> {
                try {
                  send(opening.run());
                  return Optional.empty();
                } catch (Exception e) {
                  return Optional.of(e);
                }
              });
      Thread thread = new Thread(upload, "xtable-upload");
      thread.setDaemon(true);
      thread.start();
      Optional<Exception> failure = Parallel.resultOf(upload);
      if (failure.isPresent()) {
        throw new StoreFailure(failure.get());
      }
    }

    /** A stream that has failed is never closed, as that would publish part of the file. */
    private void send(FSDataOutputStream output) throws IOException {
      try {
        spool.copyTo(output);
      } catch (IOException | RuntimeException e) {
        if (output.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
          output.abort();
        }
        throw e;
      }
      output.close();
    }

    @Override
    public void close() {
      spool.discard();
    }
  }
}
