package org.apache.xtable.spark.rows;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.xtable.spark.loader.EngineLoader;
import org.jspecify.annotations.Nullable;

/**
 * Lets the formats' Spark readers use a table's vended credentials. In a reader's own session it
 * stands in for each cloud's connector, and leaves what they do not cover to the job's.
 */
public final class VendedFileSystem extends FilterFileSystem {
  private static final String CREDENTIALS = "xtable.vended.token";
  private static final String JOBS_OWN = "xtable.vended.own.";
  private static final String REDACTED_OPTIONS = "spark.sql.redaction.options.regex";
  private static final List<String> SCHEMES =
      Arrays.asList("s3", "s3a", "s3n", "abfs", "abfss", "gs");

  private @Nullable Configuration ofReader;

  /** A session's settings reach its tasks, and no other session or file system of the job. */
  static void useIn(SparkSession session, String credentials) {
    SQLConf settings = session.sessionState().conf();
    Configuration hadoop = session.sessionState().newHadoopConf();
    overrides()
        .forEach(
            (key, value) -> {
              Optional.ofNullable(hadoop.getRaw(key))
                  .ifPresent(own -> settings.setConfString(JOBS_OWN + key, own));
              settings.setConfString(key, value);
            });
    // Each query shows its session's settings in the UI and the event log.
    settings.setConfString(
        REDACTED_OPTIONS,
        Pattern.quote(CREDENTIALS) + "|" + settings.getConfString(REDACTED_OPTIONS));
    settings.setConfString(CREDENTIALS, credentials);
  }

  private static Map<String, String> overrides() {
    Map<String, String> settings = new HashMap<>();
    for (String scheme : SCHEMES) {
      settings.put("fs." + scheme + ".impl", VendedFileSystem.class.getName());
      settings.put("fs." + scheme + ".impl.disable.cache", "true");
    }
    return settings;
  }

  /** Hadoop passes the whole path, as it makes one of these for each. */
  @Override
  public void initialize(URI path, Configuration ofReader) throws IOException {
    Configuration job = new Configuration(ofReader);
    job.unset(CREDENTIALS);
    for (String key : overrides().keySet()) {
      job.unset(key);
      Optional.ofNullable(ofReader.getRaw(JOBS_OWN + key)).ifPresent(own -> job.set(key, own));
    }
    Optional<Closeable> vended =
        EngineLoader.engine()
            .vendedFileSystem(ofReader.getRaw(CREDENTIALS), path, job, job.getClassLoader());
    fs = vended.isPresent() ? (FileSystem) vended.get() : FileSystem.get(path, job);
    this.ofReader = ofReader;
    super.initialize(path, ofReader);
  }

  /** Readers open further paths with these settings, and so need the credentials in them. */
  @Override
  public Configuration getConf() {
    return ofReader == null ? super.getConf() : ofReader;
  }

  @Override
  public String getScheme() {
    return getUri().getScheme();
  }

  /** The connector is shared. */
  @Override
  public void close() {}
}
