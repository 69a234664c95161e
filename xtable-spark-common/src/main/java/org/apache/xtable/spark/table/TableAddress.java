package org.apache.xtable.spark.table;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a user or a query refers to a table: by name, by path, or by both. */
@AutoValue
public abstract class TableAddress {

  private static TableAddress create(@Nullable TableName name, @Nullable String path) {
    return new AutoValue_TableAddress(Optional.ofNullable(name), Optional.ofNullable(path), false);
  }

  /** A folder to which a query has written files, and no table format's commit. */
  public static TableAddress ofPlainFiles(String path) {
    return new AutoValue_TableAddress(Optional.empty(), Optional.of(path), true);
  }

  public static TableAddress ofPath(String path) {
    return create(null, path);
  }

  /** Spark's {@code delta.`/a/path`} is a path in the form of a name. */
  public static TableAddress ofName(TableName name) {
    return name.last().contains("/") ? ofPath(name.last()) : create(name, null);
  }

  /** Reads a name or a path, as a user types it. Empty if the text is neither. */
  public static Optional<TableAddress> parse(String text) {
    String trimmed = text.trim();
    if (trimmed.contains("/") && !trimmed.endsWith("`")) {
      return Optional.of(ofPath(trimmed));
    }
    return TableName.parse(trimmed).map(TableAddress::ofName);
  }

  /** Adds the path at which to find the table if its name is gone from the catalog. */
  public TableAddress withPath(String knownPath) {
    return create(name().orElse(null), knownPath);
  }

  public abstract Optional<TableName> name();

  public abstract Optional<String> path();

  public abstract boolean isPlainFiles();

  public boolean isPattern() {
    return toString().contains("*");
  }

  public String lastPart() {
    return name().map(TableName::last).orElseGet(() -> TableLocation.lastPart(toString()));
  }

  @Override
  public final String toString() {
    return name().map(TableName::toString).orElseGet(path()::get);
  }
}
