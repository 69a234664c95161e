package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** An entry that a mirror should have in a catalog. */
@AutoValue
public abstract class Publication {

  public static Publication of(
      TableFormat format, CatalogSpec catalog, List<String> namespace, String table) {
    return new AutoValue_Publication(
        format,
        catalog,
        Collections.unmodifiableList(new ArrayList<>(namespace)),
        table,
        false,
        Optional.empty());
  }

  /** A copy whose owner accepts that a command on the entry can delete the source. */
  public Publication acceptingSourceDeletion() {
    return new AutoValue_Publication(format(), catalog(), namespace(), table(), true, template());
  }

  /** A copy whose name was made from a text with placeholders, and so follows the source's. */
  public Publication namedBy(String template) {
    return new AutoValue_Publication(
        format(), catalog(), namespace(), table(), mayDeleteSource(), Optional.of(template));
  }

  /** True for a Hudi entry whose owner has not accepted that its TRUNCATE deletes the source. */
  public boolean endangersSourceUnasked() {
    return format() == TableFormat.HUDI && !mayDeleteSource();
  }

  public abstract TableFormat format();

  public abstract CatalogSpec catalog();

  public abstract List<String> namespace();

  public abstract String table();

  abstract boolean mayDeleteSource();

  public abstract Optional<String> template();

  /** The entry's dotted name, which starts with the catalog's. */
  @Override
  public final String toString() {
    return catalog() + "." + String.join(".", namespace()) + "." + table();
  }
}
