package org.apache.xtable.engine.storage.vended;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The storage credentials that a catalog vended for one table, as options of Iceberg's. */
@AutoValue
public abstract class StorageGrant implements Serializable {
  public static final String S3_KEY_ID = "s3.access-key-id";
  public static final String S3_SECRET = "s3.secret-access-key";
  public static final String S3_TOKEN = "s3.session-token";
  public static final String GOOGLE_TOKEN = "gcs.oauth2.token";

  /** A dot and the account may follow. */
  public static final String SAS_TOKEN = "adls.sas-token";

  public static final long NO_EXPIRY = Long.MAX_VALUE;

  private static final long serialVersionUID = 1L;

  public static StorageGrant of(
      String location,
      Map<String, Map<String, String>> options,
      long expiryMillis,
      boolean isReadOnly) {
    return new AutoValue_StorageGrant(location, Map.copyOf(options), expiryMillis, isReadOnly);
  }

  /** The table's folder, as the catalog has it. */
  public abstract String location();

  /** The options for the paths that start with each prefix. Empty if nothing was vended. */
  public abstract Map<String, Map<String, String>> options();

  abstract long expiryMillis();

  /** Whether the catalog refused to vend for writing. Not every catalog tells. */
  public abstract boolean isReadOnly();

  public final Optional<Instant> expiry() {
    return expiryMillis() == NO_EXPIRY
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(expiryMillis()));
  }

  /** The longest prefix that a file or folder has, whichever of S3's schemes each uses. */
  public final Optional<String> prefixOf(String path) {
    String folder = withPlainScheme(path) + "/";
    return options().keySet().stream()
        .filter(prefix -> folder.startsWith(withPlainScheme(prefix)))
        .max(Comparator.comparingInt(String::length));
  }

  /**
   * Whether a prefix names a bucket or folder that holds a path. {@code a/b} does not hold {@code
   * a/bc}.
   */
  public final boolean namesFolderAround(String path) {
    String folder = withPlainScheme(path) + "/";
    return options().keySet().stream()
        .filter(prefix -> prefix.matches(".*://.+"))
        .anyMatch(prefix -> folder.startsWith(withPlainScheme(prefix).replaceFirst("/*$", "/")));
  }

  private static String withPlainScheme(String path) {
    return path.startsWith("s3a") || path.startsWith("s3n") ? "s3" + path.substring(3) : path;
  }

  /** This grant, but with a folder left to the job's own credentials. */
  public final StorageGrant except(String folder) {
    Map<String, Map<String, String>> fewer = new HashMap<>(options());
    fewer.put(folder + "/", Map.of());
    return of(location(), fewer, expiryMillis(), isReadOnly());
  }

  @Override
  public final String toString() {
    return "credentials for " + location();
  }
}
