package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One source table and its mirrors. A handle remembers what it last read, so keeping it makes later
 * syncs cheaper. It holds no thread or open file, and serves one caller at a time.
 */
public interface MirroredTable {
  /**
   * Brings each mirror up to the source's current version. Problems are returned, not thrown.
   *
   * @return one result per target, except the source's own format
   */
  List<SyncResult> sync(SyncRequest request);

  /**
   * Drops the catalog entries of each target's mirror and deletes its metadata, and nothing else.
   *
   * @return one result per target, except the source's own format
   */
  List<RemovalResult> removeMirrors();

  /** Looks at the table's folder, in all formats at once. Throws if storage fails. */
  Survey survey();

  /**
   * The request names the source's current metadata file and limits the heap. Touches no storage.
   */
  Inspector inspector(SyncRequest request);

  /**
   * Whether the table of this format in the base path is a mirror. For a source it reads one or two
   * small files. Throws if storage fails.
   */
  boolean holdsMirror(TableFormat format);

  /** What the source's catalog vends at present, as a secret text that only the engine can use. */
  default Optional<String> vendedCredentials() {
    return Optional.empty();
  }

  /** Reads this table's entries in one catalog, and returns the problems a sync would report. */
  List<String> checkEntries(CatalogSpec catalog);

  /**
   * The source's {@code xtable.*} properties are not those that a sync assumed. It wrote nothing.
   */
  final class OtherProperties extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Map<String, String> properties;

    public OtherProperties(Map<String, String> properties) {
      this.properties = properties;
    }

    public Map<String, String> properties() {
      return properties;
    }
  }

  /** What a table's folder holds. */
  @AutoValue
  abstract class Survey {
    public static Survey of(
        Optional<TableFormat> source, Map<String, String> properties, List<TableFormat> mirrors) {
      return new AutoValue_MirroredTable_Survey(source, properties, mirrors);
    }

    /** The format that is set, or else the one found. Empty if the folder holds no source. */
    public abstract Optional<TableFormat> source();

    /** Those of a Delta or Iceberg source, which Spark cannot give without running a job. */
    public abstract Map<String, String> properties();

    /** The formats in which the table has a mirror of ours. */
    public abstract List<TableFormat> mirrors();
  }
}
