package org.apache.xtable.engine.storage.s3;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.storage.io.Spool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts objects with {@code If-None-Match: *} through one of the job's file systems. */
public final class ConditionalPuts {
  /** The capability and option by which hadoop-aws 3.4.2 and later send the header. */
  public static final String OPTION = "fs.option.create.conditional.overwrite";

  /** The setting by which a job says that some driver of its tables has only leases. */
  public static final String SWITCH_KEY = "fs.s3a.create.conditional.enabled";

  public static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";

  private static final Logger LOG = LoggerFactory.getLogger(ConditionalPuts.class);
  private static final String PART_SIZE_KEY = "fs.s3a.multipart.size";
  private static final long DEFAULT_PART_SIZE = 64L << 20;
  private static final int ATTEMPTS = 8;
  private static final long FIRST_PAUSE_MILLIS = 100;

  /** Hadoop keeps one file system for a bucket, and so this has one proof for it. */
  private static final Map<FileSystem, Proof> OF_SINGLE_PUTS =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Completing an upload is another request, on which a server may ignore the header. */
  private static final Map<FileSystem, Proof> OF_MULTIPART_UPLOADS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final FileSystem fileSystem;
  private final boolean hasOption;
  private final Optional<FileSystem> s3a;

  public ConditionalPuts(FileSystem fileSystem, boolean hasOption) {
    this.fileSystem = fileSystem;
    this.hasOption = hasOption;
    this.s3a = s3aIn(fileSystem);
  }

  private static Optional<FileSystem> s3aIn(FileSystem fileSystem) {
    if (fileSystem instanceof FilterFileSystem) {
      return Optional.ofNullable(((FilterFileSystem) fileSystem).getRawFileSystem())
          .flatMap(ConditionalPuts::s3aIn);
    }
    for (Class<?> type = fileSystem.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(S3A)) {
        return Optional.of(fileSystem);
      }
    }
    return Optional.empty();
  }

  /** Whether the job has turned conditional creates off, for all buckets or for this one. */
  public boolean isTurnedOff() {
    return s3a.filter(found -> !found.getConf().getBoolean(SWITCH_KEY, true)).isPresent();
  }

  /** What has been found out so far for objects of this size. It makes no request. */
  public Optional<Enforcement> known(long size) {
    return hasOption || s3a.isPresent()
        ? Optional.ofNullable(proofFor(size).outcome)
        : Optional.of(Enforcement.NOT_SENT);
  }

  /**
   * Finds out whether the server would refuse content like this, by trying to overwrite a probe.
   * The caller deletes the probe.
   */
  public void prove(Path probe, Spool content) throws IOException {
    Proof proof = proofFor(content.size());
    synchronized (proof) {
      if (proof.outcome == null) {
        fileSystem.create(probe, true).close();
        proof.outcome = tryToOverwrite(probe, isMultipart(content.size()) ? content : new Spool());
        LOG.debug("If-None-Match on {}: {}", fileSystem.getUri(), proof.outcome);
      }
    }
  }

  private Enforcement tryToOverwrite(Path probe, Spool content) throws IOException {
    try {
      put(probe, content);
      return Enforcement.IGNORED;
    } catch (IOException | UnexpectedInternals failure) {
      if (Causes.chain(failure).stream().anyMatch(UnexpectedInternals.class::isInstance)) {
        LOG.info("The connector of {} cannot send If-None-Match", fileSystem.getUri(), failure);
        return Enforcement.NOT_SENT;
      }
      HttpStatus status = new HttpStatus(failure);
      if (status.saysNameIsTaken() || failure instanceof FileAlreadyExistsException) {
        return Enforcement.ENFORCED;
      }
      if (status.isFinal()) {
        // The header is to blame only if a put without it still succeeds.
        fileSystem.create(probe, true).close();
        return Enforcement.REJECTED;
      }
      throw failure;
    }
  }

  private Proof proofFor(long size) {
    return (isMultipart(size) ? OF_MULTIPART_UPLOADS : OF_SINGLE_PUTS)
        .computeIfAbsent(fileSystem, unseen -> new Proof());
  }

  private boolean isMultipart(long size) {
    return s3a.filter(
            found -> size >= found.getConf().getLongBytes(PART_SIZE_KEY, DEFAULT_PART_SIZE))
        .isPresent();
  }

  /** Fails if the name is taken. Starts the whole upload again after a conflict or a slowdown. */
  public void put(Path file, Spool content) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        putOnce(file, content);
        return;
      } catch (IOException failure) {
        if (attempt == ATTEMPTS || !new HttpStatus(failure).asksForRetry()) {
          throw failure;
        }
      }
      pauseUpTo(FIRST_PAUSE_MILLIS << (attempt - 1));
    }
  }

  private void putOnce(Path file, Spool content) throws IOException {
    if (hasOption) {
      FSDataOutputStreamBuilder<?, ?> builder = fileSystem.createFile(file);
      builder.must(OPTION, "true");
      content.upload(builder.build());
      return;
    }
    FSDataOutputStream output = fileSystem.create(file, true);
    ConditionedStream conditioned;
    try {
      conditioned = new ConditionedStream(output);
    } catch (ReflectiveOperationException | RuntimeException e) {
      Spool.abandon(output);
      throw new UnexpectedInternals(e);
    }
    try {
      content.upload(output);
    } catch (IOException failure) {
      conditioned.discardParts();
      throw failure;
    }
  }

  private static void pauseUpTo(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(millis / 2, millis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted before a put was repeated");
    }
  }

  private static final class Proof {
    volatile @Nullable Enforcement outcome;
  }
}
