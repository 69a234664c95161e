package org.apache.xtable.engine.catalog;

import java.util.Locale;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;

/** A call to a catalog failed for a known reason, which the message gives with a remedy. */
public final class CatalogException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean isLasting;

  /** Both parts are whole sentences. The publisher adds the names of the table and the entry. */
  public CatalogException(String cause, String remedy) {
    this(cause, remedy, false);
  }

  private CatalogException(String cause, String remedy, boolean isLasting) {
    super(cause + " " + remedy);
    this.isLasting = isLasting;
  }

  /** A failure whose remedy is another setting of the job, so that waiting does not help. */
  public static CatalogException lasting(String cause, String remedy) {
    return new CatalogException(cause, remedy, true);
  }

  boolean isLasting() {
    return isLasting;
  }

  /** The name holds another table, perhaps the source, so the remedy never suggests dropping it. */
  public static CatalogException foreignEntry(Publication entry, String what) {
    return lasting(
        "The entry exists and is not this mirror's (it is " + what + "), so it was left alone.",
        anotherName(entry));
  }

  /** The remedy that is safe whatever the entry holds. */
  public static String anotherName(Publication entry) {
    String format = entry.format().name().toLowerCase(Locale.ROOT);
    return String.format(
        "Publish under another name, such as %s_%s, in the setting publish.%2$s.", entry, format);
  }

  public static CatalogException hudiEntryNotAccepted() {
    return lasting(
        "Through a Hudi entry, TRUNCATE and DROP TABLE with PURGE delete the source's files in any"
            + " Spark that lacks XTableExtensions.",
        "Read the mirror by its path, publish another format, or accept that with"
            + " spark.xtable.hudiEntryMayDeleteSource=true.");
  }

  /** Takes what the job may not do, the catalog's answer, and the rights in the catalog's words. */
  public static CatalogException lacksRight(String action, String answer, String rights) {
    return new CatalogException(
        "The job may not " + action + " (" + answer + ").", "Grant it " + rights + ".");
  }

  static CatalogException mirrorRemoved() {
    return new CatalogException("The mirror was removed meanwhile.", "Sync the table again.");
  }

  public static CatalogException repeatedPage() {
    return new CatalogException(
        "The server answers a request for the next page with the same one.",
        "Check the server's log.");
  }

  /** Returns an option without which the catalog cannot be used. */
  public static String requireOption(CatalogSpec catalog, String option) {
    return catalog
        .option(option)
        .orElseThrow(
            () ->
                lasting(
                    "The catalog has no " + option + ".",
                    "Set spark.xtable.catalog." + catalog.name() + "." + option + "."));
  }
}
