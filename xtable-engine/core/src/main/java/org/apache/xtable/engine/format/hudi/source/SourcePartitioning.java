package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.merge.SliceRows;
import org.apache.xtable.engine.format.hudi.table.FolderValues;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.PartitionField.Transform;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;

/**
 * How a source's files are partitioned. Hudi's reader takes most partition columns from a file's
 * folder, whatever the file holds, so a mirror must have those as identity partitions. It reads the
 * others from the file, so we take their partition values from the file's statistics.
 */
final class SourcePartitioning {
  private static final String SLASHED_DATES =
      "hoodie.datasource.write.slash.separated.date.partitioning";

  private final boolean hasSlashedDates;
  private final ZoneId writerZone;
  private final List<String> names;
  private final TableSchema schema;
  private final Map<ColumnPath, Integer> folderLevels = new LinkedHashMap<>();
  private final Set<PartitionField> fields = new LinkedHashSet<>();

  SourcePartitioning(
      TableProperties properties, TableSpec spec, ZoneId writerZone, List<Field> columns) {
    this.hasSlashedDates = properties.flag(SLASHED_DATES, false);
    this.writerZone = writerZone;
    KeyGenerator generator = new KeyGenerator(properties);
    this.names = generator.partitionColumns();
    this.schema =
        new TableSchema(arrange(columns, generator), TableSchema.Lookup.BY_NAME, Set.of());

    Optional<String> partitionSpec = spec.partitionSpec().filter(text -> !text.isBlank());
    for (int level = 0; level < names.size(); level++) {
      String name = names.get(level);
      ColumnPath column = PartitionSpec.findColumn(name, schema).orElse(null);
      if (column != null && column.isTopLevel() && generator.isReadFromFolder(name)) {
        folderLevels.put(column, level);
        fields.add(PartitionField.identity(column));
      } else if (column != null && partitionSpec.isEmpty()) {
        generator.timeUnit(name).ifPresent(unit -> addIfUseful(PartitionField.of(column, unit)));
      }
    }
    partitionSpec.ifPresent(text -> PartitionSpec.parse(text, schema).forEach(this::addIfUseful));
  }

  /** Hudi's reader puts partition columns last, and makes up those that the files do not hold. */
  private List<Field> arrange(List<Field> columns, KeyGenerator generator) {
    List<Field> arranged = new ArrayList<>(columns);
    for (String name : names) {
      Optional<Field> declared =
          columns.stream().filter(field -> field.name().equals(name)).findFirst();
      declared.ifPresent(arranged::remove);
      if (generator.dropsColumns() && (declared.isEmpty() || generator.formatsAllAsTime())) {
        arranged.add(Field.of(name, DataType.of(Kind.STRING), true));
      } else if (declared.isPresent()) {
        // The column is nullable, because Hudi writes an empty string to the folder of nulls.
        Field field = declared.get();
        arranged.add(
            Field.of(name, field.type(), true)
                .withComment(field.comment().orElse(null))
                .withStoredNames(field.storedNames())
                .countingMilliseconds(field.countsMilliseconds()));
      }
    }
    return arranged;
  }

  private void addIfUseful(PartitionField field) {
    Kind kind = schema.field(field.column()).type().kind();
    boolean applies =
        field.transform() == Transform.IDENTITY
            || kind == Kind.TIMESTAMP
            || kind == Kind.TIMESTAMP_NTZ
            || (kind == Kind.DATE && field.transform() != Transform.HOUR);
    if (applies && fields.stream().noneMatch(other -> other.column().equals(field.column()))) {
      fields.add(field);
    }
  }

  List<Field> columns() {
    return schema.fields();
  }

  List<PartitionField> fields() {
    return List.copyOf(fields);
  }

  boolean readsAllFromFolders() {
    return folderLevels.size() == names.size();
  }

  boolean readsFolders() {
    return !folderLevels.isEmpty();
  }

  /** The partition of a folder's files, or none if that takes their statistics. */
  Partition ofFolder(String folder) {
    Map<PartitionField, Optional<Value>> values = folderValues(folder);
    return values.size() == fields.size() ? partition(values) : Partition.NONE;
  }

  /** Rows from logs may have other values than their base file, in columns that no folder gives. */
  SliceRows.Partitioning ofSliceRows(String folder) {
    return new SliceRows.Partitioning() {
      @Override
      public Partition ofFolder() {
        return partition(folderValues(folder));
      }

      @Override
      public Partition of(Supplier<FileMetrics> rows) {
        return SourcePartitioning.this.of(folder, rows);
      }
    };
  }

  /** A file's partition. It lacks a time field if the file spans two days, or other such units. */
  Partition of(String folder, Supplier<FileMetrics> stored) {
    Map<PartitionField, Optional<Value>> values = folderValues(folder);
    for (PartitionField field : fields) {
      if (!values.containsKey(field)) {
        stored
            .get()
            .partitionBy(field, bound -> apply(field, bound))
            .ifPresent(proved -> values.put(field, proved.value(field)));
      }
      if (!values.containsKey(field) && field.transform() == Transform.IDENTITY) {
        boolean isFromSpec = !folderLevels.containsKey(field.column());
        throw HudiHolds.UNCLEAR_PARTITION_VALUE
            .held(folder, field.column())
            .withIf(isFromSpec, Remedy.outsideSql("Take the column out of partitionSpec."));
      }
    }
    return partition(values);
  }

  private Partition partition(Map<PartitionField, Optional<Value>> values) {
    List<PartitionField> known = fields.stream().filter(values::containsKey).collect(toList());
    return Partition.of(known, known.stream().map(values::get).collect(toList()));
  }

  private Map<PartitionField, Optional<Value>> folderValues(String folder) {
    Map<PartitionField, Optional<Value>> values = new HashMap<>();
    Optional<List<Optional<String>>> texts =
        readsFolders() ? FolderValues.split(folder, names, hasSlashedDates) : Optional.empty();
    if (texts.isEmpty()) {
      return values;
    }
    for (Map.Entry<ColumnPath, Integer> column : folderLevels.entrySet()) {
      DataType type = schema.field(column.getKey()).type();
      Optional<String> text = texts.get().get(column.getValue());
      try {
        values.put(
            PartitionField.identity(column.getKey()),
            text.flatMap(value -> FolderValues.parse(value, type, writerZone)));
      } catch (IllegalArgumentException notAValue) {
        // Hudi's own reader fails on such a folder, so the value is left to the file's bounds.
      }
    }
    return values;
  }

  private Value apply(PartitionField field, Value value) {
    if (field.transform() == Transform.IDENTITY) {
      return value;
    }
    LocalDateTime time =
        schema.field(field.column()).type().kind() == Kind.DATE
            ? LocalDate.ofEpochDay(value.asLong()).atStartOfDay()
            : LocalDateTime.ofInstant(value.asInstant(), ZoneOffset.UTC);
    long years = time.getYear() - 1970L;
    long days = time.toLocalDate().toEpochDay();
    switch (field.transform()) {
      case YEAR:
        return Value.ofLong(years);
      case MONTH:
        return Value.ofLong(years * 12 + time.getMonthValue() - 1);
      case DAY:
        return Value.ofLong(days);
      default:
        return Value.ofLong(days * 24 + time.getHour());
    }
  }

  /** Drops the statistics of columns that Hudi reads from the folder, as the two may disagree. */
  FileMetrics withoutFolderColumns(FileMetrics stored) {
    Map<ColumnPath, ColumnStatistics> columns = new HashMap<>(stored.columns());
    columns.keySet().removeAll(folderLevels.keySet());
    return new FileMetrics(stored.recordCount(), columns);
  }
}
