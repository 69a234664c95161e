package org.apache.xtable.engine.catalog.metastore;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A column as a metastore holds it. */
public final class MetastoreColumn {
  private final String name;
  private final String type;
  private final @Nullable String comment;

  public MetastoreColumn(String name, String type, @Nullable String comment) {
    this.name = name.toLowerCase(Locale.ROOT);
    this.type = type;
    this.comment = comment;
  }

  /** The columns as text, without their comments, which do not affect readers. */
  static String namesAndTypes(List<MetastoreColumn> columns) {
    return columns.stream()
        .map(column -> column.name + " " + column.type.toLowerCase(Locale.ROOT))
        .collect(joining("\n"));
  }

  public String name() {
    return name;
  }

  public String type() {
    return type;
  }

  public @Nullable String comment() {
    return comment;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof MetastoreColumn)) {
      return false;
    }
    MetastoreColumn that = (MetastoreColumn) other;
    return name.equals(that.name)
        && type.equalsIgnoreCase(that.type)
        && Objects.equals(comment, that.comment);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, comment);
  }
}
