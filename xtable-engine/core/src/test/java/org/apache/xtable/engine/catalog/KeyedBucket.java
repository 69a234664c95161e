package org.apache.xtable.engine.catalog;

import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;

/**
 * The local disk as the bucket {@code s3a://lake}. It takes its session token from S3A's settings,
 * and lets each token do only what a test has allowed it.
 */
public final class KeyedBucket extends CountingFileSystem {
  /** As in the policies that catalogs write, a folder's own name may only be listed. */
  record Rights(java.nio.file.Path folder, boolean mayWrite, Instant expiry) {}

  static final Map<String, Rights> RIGHTS = new ConcurrentHashMap<>();
  static final Set<KeyedBucket> OPEN = ConcurrentHashMap.newKeySet();
  static final Set<String> USED_TOKENS = ConcurrentHashMap.newKeySet();
  static volatile Runnable beforeEachCall = () -> {};

  /** A token that may not use a bucket's key can list and look up its files, but not read them. */
  static volatile Predicate<String> mayDecrypt = token -> true;

  /** A job whose own session token is this. */
  static Configuration job(String token) {
    Configuration job = new Configuration(Engines.HADOOP);
    job.set("fs.s3a.impl", KeyedBucket.class.getName());
    job.setBoolean("fs.s3a.impl.disable.cache", true);
    job.set("fs.s3a.session.token", token);
    return job;
  }

  String token() {
    return getConf().get("fs.s3a.bucket.lake.session.token", getConf().get("fs.s3a.session.token"));
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    super.initialize(name, configuration);
    OPEN.add(this);
  }

  @Override
  protected void onCall(String verb, Path path) throws IOException {
    beforeEachCall.run();
    Rights rights = RIGHTS.get(token());
    java.nio.file.Path file = java.nio.file.Path.of(path.toUri().getPath());
    boolean isAllowed =
        rights != null
            && OPEN.contains(this)
            && Instant.now().isBefore(rights.expiry())
            && file.startsWith(rights.folder())
            && (!verb.equals("open") || mayDecrypt.test(token()))
            && (verb.equals("list") || !file.equals(rights.folder()))
            && (rights.mayWrite() || Set.of("open", "list", "stat").contains(verb));
    if (!isAllowed) {
      throw new AccessDeniedException(path.toString(), null, "403 for the token " + token());
    }
    USED_TOKENS.add(token());
  }

  @Override
  public URI getUri() {
    return URI.create("s3a://lake");
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus status = super.getFileStatus(path);
    status.setPath(path);
    return status;
  }

  @Override
  public void close() {
    OPEN.remove(this);
  }
}
