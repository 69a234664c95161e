package org.apache.xtable.spark.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A table's folder. All spellings of one folder are equal. */
public final class TableLocation {
  private static final Pattern METADATA_FILE =
      Pattern.compile("/metadata/[^/]+\\.metadata\\.json$");
  private static final Pattern BARE_BUCKET = Pattern.compile("\\w+://[^/]+");
  private static final Pattern S3_ALIAS = Pattern.compile("^(s3)[an]$");
  private static final Pattern SECURE_ALIAS = Pattern.compile("^(abfs|wasb)s$");
  private static final Pattern LAST_SLASHES = Pattern.compile("/+$");

  private final String path;
  private final String identity;

  private TableLocation(Path qualified) {
    this.path = qualified.toString();
    URI uri = qualified.toUri();
    String scheme = uri.getScheme().toLowerCase(Locale.ROOT);
    scheme = SECURE_ALIAS.matcher(S3_ALIAS.matcher(scheme).replaceFirst("$1")).replaceFirst("$1");
    String authority = uri.getAuthority() == null ? "" : uri.getAuthority();
    if (scheme.equals("hdfs")) {
      authority = authority.replaceFirst(":8020$", "");
    }
    this.identity = scheme + "://" + authority.toLowerCase(Locale.ROOT) + folderOf(uri.getPath());
  }

  /** Completes a path as the job's own reads and writes would. */
  public static TableLocation of(String text, Configuration hadoop) {
    return of(text, FileSystem.getDefaultUri(hadoop), () -> hadoop);
  }

  /** The same, and asks for the configuration only if the path is relative or on {@code s3:}. */
  public static TableLocation of(String text, URI defaultUri, Supplier<Configuration> hadoop) {
    // Hadoop would read a bucket with no slash after it as a working directory in that bucket.
    Path path = new Path(BARE_BUCKET.matcher(text).matches() ? text + "/" : text);
    URI uri = path.toUri();
    if ("s3".equals(uri.getScheme()) && !hasFileSystem("s3", hadoop.get())) {
      // Iceberg's own S3 client writes s3://, which a stock Hadoop knows only as s3a://.
      path = new Path("s3a", uri.getAuthority(), uri.getPath());
    }
    try {
      Path workingDirectory =
          path.isAbsolute() ? path : path.getFileSystem(hadoop.get()).getWorkingDirectory();
      boolean onDefault = uri.getScheme() == null || uri.getScheme().equals(defaultUri.getScheme());
      return new TableLocation(
          path.makeQualified(onDefault ? defaultUri : path.toUri(), workingDirectory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean hasFileSystem(String scheme, Configuration hadoop) {
    try {
      return FileSystem.getFileSystemClass(scheme, hadoop) != null;
    } catch (IOException unsupported) {
      return false;
    }
  }

  private static String folderOf(String path) {
    return LAST_SLASHES.matcher(METADATA_FILE.matcher(path).replaceFirst("")).replaceFirst("");
  }

  static String lastPart(String path) {
    String folder = folderOf(path);
    return folder.substring(folder.lastIndexOf('/') + 1);
  }

  public String lastPart() {
    return lastPart(identity);
  }

  /** The same text for all spellings of the folder. */
  public String identity() {
    return identity;
  }

  /** Whether a path that has its scheme already is this folder. */
  public boolean isSpelled(String qualified) {
    Path other = new Path(qualified);
    return other.toUri().getScheme() != null && equals(new TableLocation(other));
  }

  /** Whether this path, in which {@code *} stands for any text within a part, fits another. */
  public boolean matches(TableLocation other) {
    return Wildcards.match(
        Arrays.asList(identity.split("/", -1)), Arrays.asList(other.identity.split("/", -1)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableLocation && identity.equals(((TableLocation) other).identity);
  }

  @Override
  public int hashCode() {
    return identity.hashCode();
  }

  /** The path to open. */
  @Override
  public String toString() {
    return path;
  }
}
