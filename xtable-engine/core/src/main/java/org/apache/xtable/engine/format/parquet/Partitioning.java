package org.apache.xtable.engine.format.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.sql.SqlCasts;

/** A listing's partition columns, the folders whose rows Spark reads, and their values. */
final class Partitioning {
  private final List<Field> columns;
  private final List<PartitionField> fields;

  /** The text of each value, for every folder that Spark reads. */
  private final Map<ListedFolder, List<String>> texts;

  private Partitioning(List<Field> columns, Map<ListedFolder, List<String>> texts) {
    this.columns = columns;
    this.fields =
        columns.stream()
            .map(column -> PartitionField.identity(ColumnPath.of(column.name())))
            .collect(toList());
    this.texts = texts;
  }

  static Partitioning of(Listing listing, Optional<Declaration> declaration) {
    List<ListedFolder> filled =
        listing.folders().values().stream()
            .filter(
                folder ->
                    folder.files().stream().map(ListedFile::name).anyMatch(SparkNames::isData))
            .collect(toList());
    return listing.origin() == Listing.Origin.CATALOG
        ? registered(filled, declaration.orElseThrow().partitionColumns())
        : discovered(filled, declaration.map(Declaration::partitionColumns));
  }

  private static Partitioning registered(List<ListedFolder> folders, List<Field> columns) {
    Map<ListedFolder, List<String>> texts = new LinkedHashMap<>();
    Map<Location, String> names = new HashMap<>();
    for (ListedFolder folder : folders) {
      String other = names.put(folder.location(), folder.name());
      if (other != null) {
        // Spark would show each row twice, and a mirror can list a file only once.
        throw ParquetHolds.CONFLICTING_FOLDERS
            .held(
                folder.location(),
                "the partitions " + other + " and " + folder.name() + " both lie there")
            .with(
                Remedy.outsideSql(
                    "Drop one of the two partitions from the catalog, or give it a folder of its own."));
      }
      texts.put(folder, folder.values());
    }
    return new Partitioning(columns, texts);
  }

  /**
   * Without partition folders, Spark reads only the files in the table's own folder. With them it
   * passes over those files, and fails on any other folder.
   */
  private static Partitioning discovered(
      List<ListedFolder> folders, Optional<List<Field>> declared) {
    List<Levels> all = folders.stream().map(Levels::new).collect(toList());
    Levels first = all.stream().filter(Levels::isPartition).findFirst().orElse(null);
    Map<ListedFolder, List<String>> texts = new LinkedHashMap<>();
    for (Levels levels : all) {
      if (first != null) {
        levels.requireFit(first);
      }
      if (first == null ? levels.folder.name().isEmpty() : levels.isPartition()) {
        declared.ifPresent(
            columns ->
                levels.requireColumns(
                    columns.stream().map(Field::name).collect(toList()), "the catalog's table"));
        texts.put(levels.folder, levels.texts);
      }
    }
    return new Partitioning(
        declared.orElseGet(() -> inferred(first == null ? List.of() : first.names, texts.values())),
        texts);
  }

  private static List<Field> inferred(List<String> names, Collection<List<String>> texts) {
    return IntStream.range(0, names.size())
        .mapToObj(
            i ->
                Field.of(
                    names.get(i),
                    PartitionTypes.infer(texts.stream().map(values -> values.get(i))),
                    true))
        .collect(toList());
  }

  List<Field> columns() {
    return columns;
  }

  List<PartitionField> fields() {
    return fields;
  }

  /** The folders whose rows Spark reads. */
  Set<ListedFolder> folders() {
    return texts.keySet();
  }

  Partition partitionOf(ListedFolder folder, ZoneId zone) {
    List<Optional<Value>> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      values.add(valueOf(folder, i, columns.get(i).type(), zone));
    }
    return Partition.of(fields, values);
  }

  /** One of a folder's values, as any type. Empty for null. */
  Optional<Value> valueOf(ListedFolder folder, int column, DataType type, ZoneId zone) {
    String text = requireNonNull(texts.get(folder)).get(column);
    if (text.equals(ParquetTable.Partition.NULL)) {
      return Optional.empty();
    }
    // Spark takes the bytes of a folder's name as they are.
    boolean isEscaped = folder.values().isEmpty() && type.kind() != Kind.BINARY;
    try {
      return Optional.of(cast(isEscaped ? SparkNames.unescape(text) : text, type, zone));
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException notOfTheType) {
      throw ParquetHolds.PARTITION_VALUE.held(
          folder.name(), columns.get(column).name(), text, type);
    }
  }

  private static Value cast(String text, DataType type, ZoneId zone) {
    if (type.kind() == Kind.DECIMAL
        && new BigDecimal(text).stripTrailingZeros().scale() > type.scale()) {
      throw new ArithmeticException("Spark rounds such a value only in some of its plans");
    }
    return SqlCasts.cast(type, text, zone);
  }

  /** The last run of {@code name=value} in a folder's path. Spark ignores any folders below it. */
  private static final class Levels {
    final ListedFolder folder;
    final List<String> names = new ArrayList<>();
    final List<String> texts = new ArrayList<>();

    /** The path above that run, or the whole path if there is none. */
    final String base;

    Levels(ListedFolder folder) {
      this.folder = folder;
      List<String> path = List.of(folder.name().split("/", -1));
      int end = path.size();
      while (end > 0 && !SparkNames.isPartition(path.get(end - 1))) {
        end--;
      }
      int start = end;
      while (start > 0 && SparkNames.isPartition(path.get(start - 1))) {
        start--;
      }
      path.subList(start, end).forEach(this::add);
      this.base = end == 0 ? folder.name() : String.join("/", path.subList(0, start));
    }

    private void add(String level) {
      String name = SparkNames.unescape(level.substring(0, level.indexOf('=')));
      String text = level.substring(level.indexOf('=') + 1);
      if (name.isEmpty() || text.isEmpty()) {
        throw conflict(level + " lacks a name or a value");
      }
      if (names.stream().anyMatch(name::equalsIgnoreCase)) {
        throw conflict("its path names column " + name + " twice");
      }
      names.add(name);
      texts.add(text);
    }

    boolean isPartition() {
      return !names.isEmpty();
    }

    void requireFit(Levels partition) {
      if (!base.equalsIgnoreCase(partition.base)) {
        throw conflict("it is no partition of the same folder as " + partition.folder.name());
      }
      if (isPartition()) {
        requireColumns(partition.names, partition.folder.name());
      }
    }

    void requireColumns(List<String> expected, String owner) {
      if (!String.join("\0", names).equalsIgnoreCase(String.join("\0", expected))) {
        throw conflict(
            "it has the partition columns " + names + ", and " + owner + " has " + expected);
      }
    }

    private HeldException conflict(String cause) {
      return ParquetHolds.CONFLICTING_FOLDERS.held(folder.location(), cause);
    }
  }
}
