package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** An entry that a mirror should have in a catalog. */
@AutoValue
public abstract class Publication {

  public static Publication of(
      TableFormat format, CatalogSpec catalog, List<String> namespace, String table) {
    return of(format, catalog, namespace, table, false);
  }

  private static Publication of(
      TableFormat format,
      CatalogSpec catalog,
      List<String> namespace,
      String table,
      boolean mayDeleteSource) {
    return new AutoValue_Publication(
        format,
        catalog,
        Collections.unmodifiableList(new ArrayList<>(namespace)),
        table,
        mayDeleteSource);
  }

  /** A copy whose owner accepts that a command on the entry can delete the source. */
  public Publication acceptingSourceDeletion() {
    return of(format(), catalog(), namespace(), table(), true);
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

  /** The entry's dotted name, which starts with the catalog's. */
  @Override
  public final String toString() {
    return catalog() + "." + String.join(".", namespace()) + "." + table();
  }
}
