package org.apache.xtable.spark.table;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;

/** The partitions of a Parquet table that writes may have changed. */
@AutoValue
public abstract class WrittenPartitions {
  public static final WrittenPartitions ALL = new AutoValue_WrittenPartitions(Optional.empty());
  public static final WrittenPartitions NONE = of(Collections.emptySet());

  /** A type and a value as Spark prints it. It takes other texts too, such as 1 for true. */
  private static final Pattern PRINTED =
      Pattern.compile(
          "(?:tiny|small|big)?int:(?:0|-?[1-9]\\d*)|date:\\d{4}-\\d\\d-\\d\\d|boolean:(?:true|false)");

  private static final Pattern PARTITION_FOLDER = Pattern.compile("(.+)/[^/=]+=[^/]+");

  /** Takes names such as {@code day=1/hour=2}, or their first levels. With no level, it is all. */
  public static WrittenPartitions of(Collection<String> names) {
    return names.contains("")
        ? ALL
        : new AutoValue_WrittenPartitions(
            Optional.of(Collections.unmodifiableSet(new TreeSet<>(names))));
  }

  /** The folders of which this one may be a partition. A table's own name may look like one too. */
  public static Map<String, WrittenPartitions> inFoldersAbove(String folder) {
    Map<String, WrittenPartitions> found = new TreeMap<>();
    for (Matcher level = PARTITION_FOLDER.matcher(folder);
        level.matches();
        level = PARTITION_FOLDER.matcher(level.group(1))) {
      found.put(level.group(1), of(Collections.singleton(folder.substring(level.end(1) + 1))));
    }
    return found;
  }

  /** The name of the partition that has these values, which may be null. */
  public static String nameOf(Map<String, String> valuesInOrder) {
    List<String> levels = new ArrayList<>();
    valuesInOrder.forEach(
        (column, value) -> levels.add(ExternalCatalogUtils.getPartitionPathString(column, value)));
    return String.join("/", levels);
  }

  /** Empty if any partition may have changed. */
  public abstract Optional<Set<String>> names();

  public WrittenPartitions and(WrittenPartitions other) {
    if (!names().isPresent() || !other.names().isPresent()) {
      return ALL;
    }
    List<String> both = new ArrayList<>(names().get());
    both.addAll(other.names().get());
    return of(both);
  }

  /**
   * Spells the names as a catalog does. A statement may give the columns in any order and case, and
   * a value in a form that the catalog changes, such as 01 for 1. A name is cut off before a level
   * that is missing or in doubt, and so stands for more partitions.
   */
  public WrittenPartitions inTermsOf(ParquetTable table) {
    if (!names().isPresent()) {
      return this;
    }
    StructType schema = (StructType) DataType.fromJson(table.schemaJson());
    List<StructField> columns = new ArrayList<>();
    table.partitionColumns().forEach(column -> columns.add(schema.apply(column)));
    List<String> spelled = new ArrayList<>();
    names().get().forEach(name -> spelled.add(spell(name, columns)));
    return of(spelled);
  }

  private static String spell(String name, List<StructField> columns) {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String level : name.split("/", -1)) {
      String[] sides = level.split("=", 2);
      values.put(
          ExternalCatalogUtils.unescapePathName(sides[0]),
          ExternalCatalogUtils.unescapePathName(sides[sides.length - 1]));
    }
    List<String> levels = new ArrayList<>();
    for (StructField column : columns) {
      String value = values.get(column.name());
      if (value == null || !isKeptAsGiven(value, column)) {
        break;
      }
      levels.add(ExternalCatalogUtils.getPartitionPathString(column.name(), value));
    }
    return String.join("/", levels);
  }

  private static boolean isKeptAsGiven(String value, StructField column) {
    if (value.equals(ParquetTable.Partition.NULL)) {
      return true;
    }
    if (column.dataType().equals(DataTypes.StringType)) {
      // Spark pads a CHAR, and trims the spaces that make a VARCHAR too long.
      return CharVarcharUtils.getRawType(column.metadata()).isEmpty();
    }
    return PRINTED.matcher(column.dataType().catalogString() + ":" + value).matches();
  }
}
