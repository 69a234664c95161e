package org.apache.xtable.engine.format.hudi.source;

import static org.apache.xtable.engine.format.hudi.table.TableLayout.META_COLUMNS;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.OPERATION_COLUMN;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.isMetaColumn;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.xtable.engine.format.hudi.base.ParquetBase;
import org.apache.xtable.engine.format.hudi.merge.RecordSchema;
import org.apache.xtable.engine.format.hudi.table.AvroColumns;
import org.apache.xtable.engine.format.hudi.table.CommitFile;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TableSchema.Drift;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.Footer;
import org.apache.xtable.engine.spi.TableContext;

/** The columns and partitioning of one version, as Hudi's Spark reader presents them. */
final class SourceSchema {
  static final String CREATE_SCHEMA = "hoodie.table.create.schema";

  private final TableDefinition definition;
  private final SourcePartitioning partitioning;
  private final boolean hasMilliseconds;
  private final boolean usesSchemaOnRead;
  private final Optional<SchemaHistory> reusedNames;

  static SourceSchema of(HudiVersion version) {
    LoadedTable table = version.table();
    String declared = avroText(version);
    boolean hasOperation =
        table.properties().flag(TableProperties.META_FIELDS, true)
            && table.properties().isMergeOnRead()
            && newestFileHasOperationColumn(version);
    Optional<SchemaHistory> history = SchemaHistory.of(version);
    Supplier<SourceSchema> described =
        () -> new SourceSchema(version, declared, hasOperation, history);
    if (history.isPresent()) {
      return described.get();
    }

    List<Object> inputs =
        List.of(declared, table.properties(), table.context().partitionZone(), hasOperation);
    return table.schemas().describe(inputs, described);
  }

  private SourceSchema(
      HudiVersion version, String declared, boolean hasOperation, Optional<SchemaHistory> history) {
    LoadedTable table = version.table();
    TableContext context = table.context();
    AvroColumns columns = new AvroColumns(table.schemas().parse(declared));
    List<Field> fields = new ArrayList<>();
    if (table.properties().flag(TableProperties.META_FIELDS, true)) {
      META_COLUMNS.forEach(name -> fields.add(Field.of(name, DataType.of(Kind.STRING), true)));
      if (hasOperation) {
        fields.add(Field.of(OPERATION_COLUMN, DataType.of(Kind.STRING), true));
      }
    }
    columns.fields().stream().filter(field -> !isMetaColumn(field.name())).forEach(fields::add);
    List<Field> renamed =
        history.map(known -> known.withStoredNames(fields, version)).orElse(fields);
    this.reusedNames = history.filter(known -> known.reusesNames() && context.spec().sideFiles());

    this.partitioning =
        new SourcePartitioning(
            table.properties(), context.spec(), context.partitionZone(), renamed);
    this.usesSchemaOnRead = history.isPresent();
    // Any writer may have widened a column. Once its commit is archived only the files show that,
    // so we always assume it.
    Set<Drift> drift = EnumSet.of(Drift.TYPES, Drift.FLOATS_AS_TEXT);
    TableSchema schema = new TableSchema(partitioning.columns(), TableSchema.Lookup.BY_NAME, drift);
    this.hasMilliseconds = schema.allFields().values().stream().anyMatch(Field::countsMilliseconds);
    this.definition =
        TableDefinition.of(schema, partitioning.fields(), !partitioning.readsFolders());
  }

  static RecordSchema ofRecords(HudiVersion version) {
    LoadedTable table = version.table();
    Optional<String> withIds = SchemaHistory.newestSchema(version);
    return new RecordSchema(
        table.schemas().parse(avroText(version)),
        table.properties().flag(TableProperties.META_FIELDS, true),
        withIds,
        withIds.flatMap(present -> table.readSchemaHistory()));
  }

  /** Changes whenever the same logs may give other rows. Empty if there is no schema. */
  static Optional<String> shapeOfRecords(HudiVersion version) {
    return findAvroText(version)
        .map(version.table().schemas()::parse)
        .map(declared -> RecordSchema.shapeOf(declared, SchemaHistory.newestSchema(version)));
  }

  private static String avroText(HudiVersion version) {
    return findAvroText(version).orElseThrow(HudiHolds.NO_SCHEMA::held);
  }

  private static Optional<String> findAvroText(HudiVersion version) {
    LoadedTable table = version.table();
    Predicate<String> isRecord =
        text -> table.schemas().parse(text).getType() == Schema.Type.RECORD;
    for (TimelineFile commit : version.commitsByTime().descendingMap().values()) {
      Optional<String> text = table.metadata(commit).extra(CommitFile.SCHEMA_KEY).filter(isRecord);
      if (text.isPresent()) {
        return text;
      }
    }
    return table.properties().get(CREATE_SCHEMA).filter(isRecord);
  }

  /** Flink's changelog mode adds a column to the files that the recorded schema lacks. */
  private static boolean newestFileHasOperationColumn(HudiVersion version) {
    TableContext context = version.table().context();
    return version
        .newestFirst()
        .flatMap(commit -> commit.baseFiles().values().stream())
        .findFirst()
        .filter(file -> file.extension().equals("parquet"))
        .flatMap(file -> context.storage().find(file.location(context.basePath())))
        .map(file -> context.footers().of(file.location(), file.size()).columns())
        .filter(columns -> !columns.childrenNamedInAnyCase(OPERATION_COLUMN).isEmpty())
        .isPresent();
  }

  TableDefinition definition() {
    return definition;
  }

  SourcePartitioning partitioning() {
    return partitioning;
  }

  /** Whether some files may be {@link #asWrittenIn copied for their names}. */
  boolean copiesForNames() {
    return reusedNames.isPresent();
  }

  boolean usesSchemaOnRead() {
    return usesSchemaOnRead;
  }

  /** Present if a base file has to be copied, as it has columns under other names. */
  Optional<TableSchema> asWrittenIn(SliceFile base) {
    return reusedNames
        .map(history -> history.asWrittenIn(base, definition.schema()))
        .filter(asWritten -> !ParquetBase.otherNamesIn(asWritten).isEmpty());
  }

  /** Leaves out the bounds of columns whose unit is not the one on their label. */
  FileMetrics metrics(Footer footer) {
    FileMetrics stored = footer.metrics(definition.schema());
    if (!hasMilliseconds) {
      return stored;
    }
    ColumnBinding binding = ColumnBinding.ofSource(definition.schema(), footer.columns());
    Map<ColumnPath, ColumnStatistics> columns = new HashMap<>(stored.columns());
    binding.columns().keySet().stream().filter(binding::hasOtherUnit).forEach(columns::remove);
    return new FileMetrics(stored.recordCount(), columns);
  }
}
