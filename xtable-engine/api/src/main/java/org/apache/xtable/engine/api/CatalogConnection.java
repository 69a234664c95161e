package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Read-only questions to a catalog, from any number of threads. Each waits for at most the
 * catalog's timeout, and all but {@link #check} throw {@link IllegalStateException} if the catalog
 * fails. It keeps its clients signed in, and needs no closing.
 */
public interface CatalogConnection {
  /** Signs in and makes one cheap request. Returns the cause and the remedy if that fails. */
  Optional<String> check();

  /** How the last check that passed signed in, such as "as etl, with a delegation token". */
  default Optional<String> signIn() {
    return Optional.empty();
  }

  /**
   * The last level of each namespace directly in another. Empty if there is no such parent.
   *
   * @param depth how many levels the namespaces of the wanted tables have, since a name in Unity
   *     Catalog may leave out the first
   */
  List<String> listNamespaces(List<String> parent, int depth);

  /** The tables of a namespace, without its views. Empty if there is no such namespace. */
  List<String> listTables(List<String> namespace, boolean onlyIceberg);

  /** Empty for a view too. */
  Optional<CatalogTable> findTable(List<String> namespace, String table);

  /** The location of each partition of a table in Hive or Glue, by the partition's values. */
  Map<List<String>, String> listPartitions(List<String> namespace, String table);

  /**
   * Asks Unity Catalog for the commits of a Delta table that it manages.
   *
   * @throws IllegalStateException if the catalog does not answer, or manages no such table
   */
  RatifiedCommits ratifiedCommits(List<String> namespace, String table);

  /** What a catalog says about a table. */
  @AutoValue
  abstract class CatalogTable {
    /** The property that is {@code true} on the entry of a Delta or Hudi mirror. */
    public static final String MIRROR = "xtable.mirror";

    public static CatalogTable of(
        String location,
        String provider,
        Map<String, String> properties,
        @Nullable String icebergMetadataFile) {
      return new AutoValue_CatalogConnection_CatalogTable(
          location,
          provider,
          properties,
          Optional.ofNullable(icebergMetadataFile),
          Optional.empty());
    }

    public static CatalogTable ofParquet(
        String location, Map<String, String> properties, HiveLayout layout) {
      return new AutoValue_CatalogConnection_CatalogTable(
          location, "parquet", properties, Optional.empty(), Optional.of(layout));
    }

    /** The table's path, with nothing URL-escaped. */
    public abstract String location();

    /** The catalog's word for the table's format. */
    public abstract String provider();

    /** Those that the catalog keeps. For Iceberg, Glue keeps none of the table's own. */
    public abstract Map<String, String> properties();

    public abstract Optional<String> icebergMetadataFile();

    /** Present for a table of plain Parquet files in Hive or Glue. */
    public abstract Optional<HiveLayout> parquetLayout();
  }

  /** A table as Hive sees it. Each column has its type in Hive's words, and they are in order. */
  @AutoValue
  abstract class HiveLayout {
    public static HiveLayout of(
        Map<String, String> columns,
        Map<String, String> partitionKeys,
        Map<String, String> serdeParameters) {
      return new AutoValue_CatalogConnection_HiveLayout(columns, partitionKeys, serdeParameters);
    }

    /** Whether an input format reads plain Parquet. Hudi's has a similar name. */
    public static boolean isParquet(String inputFormat) {
      return inputFormat.matches(".*\\.(?:Mapred|Deprecated)ParquetInputFormat");
    }

    /** Without the partition keys. */
    public abstract Map<String, String> columns();

    public abstract Map<String, String> partitionKeys();

    public abstract Map<String, String> serdeParameters();
  }

  /** How a catalog defines a table of plain Parquet files. */
  @AutoValue
  abstract class ParquetTable {
    /** Hive's table property, which is passed among the options. */
    public static final String TRANSACTIONAL = "transactional";

    /** Asks a catalog about one table. A call that gets no answer throws, with the cause. */
    public interface Lookup {
      /** The table as it was when this sync began. Costs no call to the catalog. */
      ParquetTable table();

      /** Every partition that is registered now. */
      List<Partition> partitions();

      /** Those that are registered now, and whose names are among these or start with one. */
      List<Partition> partitions(Set<String> names);
    }

    public static ParquetTable of(
        String schemaJson,
        List<String> partitionColumns,
        boolean registersPartitions,
        Map<String, String> options) {
      return new AutoValue_CatalogConnection_ParquetTable(
          schemaJson, partitionColumns, registersPartitions, options);
    }

    /**
     * Spark's JSON of all columns, with the partition columns last. A CHAR or VARCHAR is a string
     * that has its type in the field's metadata, as in a Delta log.
     */
    public abstract String schemaJson();

    /** In the order of their folders, and spelled as in the schema. */
    public abstract List<String> partitionColumns();

    /** False if Spark finds the table's files by listing its folder. */
    public abstract boolean registersPartitions();

    /** What Spark passes to its reader, such as {@code pathglobfilter}. Keys are in lower case. */
    public abstract Map<String, String> options();

    /** A registered partition. */
    @AutoValue
    public abstract static class Partition {
      /** The value that stands for null. */
      public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

      public static Partition of(
          String name, List<String> values, String location, Optional<String> otherFormat) {
        return new AutoValue_CatalogConnection_ParquetTable_Partition(
            name, values, location, otherFormat);
      }

      /** The folder that Spark would choose, below the table's: {@code day=1/path=a%2Fb}. */
      public abstract String name();

      /** Whether its name, or the first levels of its name, are among these. */
      public boolean isAmong(Set<String> names) {
        for (int end = name().length(); end > 0; end = name().lastIndexOf('/', end - 1)) {
          if (names.contains(name().substring(0, end))) {
            return true;
          }
        }
        return false;
      }

      /** The text of each partition column, unescaped, which Spark casts to the column's type. */
      public abstract List<String> values();

      /** Where its files are, which may be anywhere. Nothing is URL-escaped. */
      public abstract String location();

      /** The input format of a Hive partition that is not stored as Parquet. */
      public abstract Optional<String> otherFormat();
    }
  }

  /** What a catalog says about the commits of a Delta table that it manages. */
  @AutoValue
  abstract class RatifiedCommits {
    /** Asks a catalog about one table. */
    public interface Lookup {
      /**
       * Returns the catalog's present answer.
       *
       * @throws RuntimeException with the cause and the remedy, if there is no answer
       */
      RatifiedCommits fetch();
    }

    public static RatifiedCommits of(
        String tableId, long latestVersion, Map<Long, String> stagedFiles) {
      return new AutoValue_CatalogConnection_RatifiedCommits(tableId, latestVersion, stagedFiles);
    }

    /** The catalog's id of the table, which the table's log has as a property. */
    public abstract String tableId();

    public abstract long latestVersion();

    /** The name of the staged file of each version that may not be published to the log yet. */
    public abstract Map<Long, String> stagedFiles();
  }
}
