package org.apache.xtable.spark.format;

import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;
import org.apache.xtable.spark.table.WrittenFolder;

/**
 * What the Spark side knows of one table format. This class is the plain default, for a format that
 * has no subclass: its tables can be synced by path, and nothing in a plan or catalog is taken for
 * one of them.
 */
public class SparkFormat {
  private final TableFormat format;

  SparkFormat(TableFormat format) {
    this.format = format;
  }

  public TableFormat format() {
    return format;
  }

  /** The short name of the format's Spark data source, which is also in its package names. */
  String provider() {
    return format.name().toLowerCase(Locale.ROOT);
  }

  /** Whether a data source or class with this name is the format's. */
  boolean isNamedIn(String lowerCaseName) {
    return lowerCaseName.contains(provider());
  }

  /** The subfolder by which a table of this format can be told from any other folder. */
  Optional<String> metadataFolder() {
    return Optional.empty();
  }

  /** Whether a table's properties are in its own metadata, while a catalog's copy may be stale. */
  public boolean keepsOwnProperties() {
    return false;
  }

  /** Whether a table that is known only by its path can have properties. */
  public boolean hasPropertiesInFolder() {
    return keepsOwnProperties();
  }

  /** Whether the catalog, and not the table's folder, says which version is current. */
  public boolean isVersionedByCatalog() {
    return false;
  }

  /** The table's folder, given a root path of one of this format's file indexes. */
  public String folderOfRoot(String root) {
    return root;
  }

  /** The table behind a streaming sink's description, if the sink is this format's. */
  Optional<TableAddress> tableOfSink(String description) {
    return Optional.empty();
  }

  /** The folder that a write to this location changes. Empty if no mirror can be there. */
  public Optional<WrittenFolder> writtenFolder(String location, boolean isPublishedEntry) {
    return format.canBeMirror()
        ? Optional.of(WrittenFolder.of(format, location, false))
        : Optional.empty();
  }

  /** The Maven coordinate of the reader's jar, unless the job has it already. */
  public Optional<String> missingJar(String sparkLine, String scalaLine, ClassLoader job) {
    return Optional.empty();
  }

  /** Adds the extensions without which the reader would return wrong rows. */
  public void extendReader(SparkSessionExtensions extensions, ClassLoader job)
      throws ReflectiveOperationException {}

  /** Reads one side of a pair, in a session whose settings this may change. */
  public final Dataset<Row> read(
      SparkSession session, TableVersion table, VersionPair pair, ClassLoader job)
      throws ReflectiveOperationException {
    DataFrameReader reader = reader(session, table, pair, job).format(provider());
    table.version().ifPresent(version -> reader.option(versionOption(), version));
    return reader.load(table.path());
  }

  /** Gives a session the settings under which a source of this format and its mirrors agree. */
  public void prepareAsSource(SparkSession session) {}

  /** Reads a pair's source, which has a name if it was asked for by one. */
  public Dataset<Row> readSource(
      SparkSession session, VersionPair pair, Optional<TableName> name, ClassLoader job)
      throws ReflectiveOperationException {
    return read(session, pair.source(), pair, job);
  }

  DataFrameReader reader(
      SparkSession session, TableVersion table, VersionPair pair, ClassLoader job)
      throws ReflectiveOperationException {
    return session.read();
  }

  /** The reader's option for time travel. A guess could read another version in silence. */
  String versionOption() {
    throw new UnsupportedOperationException(
        "No way is known to read a given " + format.title() + " version");
  }

  /** Ends the report of a read that failed where only vended credentials reach the source. */
  public String limitOfVendedCredentials() {
    return "It had vended credentials, which it cannot renew during a read.";
  }

  /** Whether the reader returns the columns in the table's own order. */
  public boolean keepsColumnOrder() {
    return true;
  }

  /**
   * Undoes conversions that only this format's reader makes, so that a source compares with its
   * mirror.
   */
  public Dataset<Row> withStoredTypes(Dataset<Row> source, StructType mirror) {
    return source;
  }

  static Optional<String> unlessPresent(String className, ClassLoader job, String jar) {
    return job.getResource(className.replace('.', '/') + ".class") == null
        ? Optional.of(jar)
        : Optional.empty();
  }

  static Optional<TableAddress> pathInBrackets(String sinkClass, String description) {
    return description.matches(sinkClass + "\\[.+]")
        ? Optional.of(
            TableAddress.ofPath(
                description.substring(sinkClass.length() + 1, description.length() - 1)))
        : Optional.empty();
  }
}
