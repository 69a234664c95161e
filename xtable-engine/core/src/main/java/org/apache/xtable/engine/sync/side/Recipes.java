package org.apache.xtable.engine.sync.side;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.parquet.copy.ReplacedPositions;
import org.apache.xtable.engine.side.FileFit;
import org.apache.xtable.engine.side.SideName;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Works out the recipe and the name of each side file, for one target under one schema. */
public final class Recipes {
  /** Part of every name. A release that writes other bytes for the same recipe has to raise it. */
  private static final int WRITER_VERSION = 1;

  private final TableContext table;
  private final String sourceIdentity;
  private final TableSchema source;
  private final FileFit fit;
  private final TableSchema stored;
  private @Nullable List<Object> lastInputs;
  private Map.@Nullable Entry<TableSchema, String> lastColumns;

  Recipes(TableContext table, String sourceIdentity, TableSchema source, FileFit fit) {
    this.table = table;
    this.sourceIdentity = sourceIdentity;
    this.source = source;
    this.fit = fit;
    this.stored =
        new TableSchema(
            storedFields(ColumnPath.ROOT, DataType.struct(source.fields())),
            TableSchema.Lookup.BY_NAME,
            Set.of());
  }

  private List<Field> storedFields(ColumnPath parent, DataType type) {
    List<Field> fields = new ArrayList<>();
    for (Field field : type.children()) {
      ColumnPath path = parent.child(field.name());
      DataType plain =
          field.type().isNested()
              ? field.type().withChildren(storedFields(path, field.type()))
              : field.type().plain();
      Field wanted =
          fit.stored(
              path,
              Field.of(field.name(), plain, field.nullable())
                  .withStoredNames(field.storedNames())
                  .withId(field.id().orElse(null)));
      fields.add(type.isCollection() ? wanted.withStoredNames(List.of(field.name())) : wanted);
    }
    return fields;
  }

  /**
   * The {@link SideName#rows} of the side file that holds a file's other rows, or its own.
   *
   * @param leftOut the deleted positions, for a mirror that takes no deletes
   */
  public static String rowsOf(DataFile file, Optional<Roaring64NavigableMap> leftOut) {
    return SideName.rowsOf(isCopy(file), describeRows(file, leftOut));
  }

  /** The positions that a copy leaves out, for a mirror that takes no deletes. */
  public static Optional<Roaring64NavigableMap> deletedAmongRows(DataFile file) {
    return file.deletes()
        .map(RowDeletes::readPositions)
        .filter(positions -> positions.first() < file.metrics().recordCount());
  }

  private static boolean isCopy(DataFile file) {
    return file.otherRows().map(DataFile.OtherRows::replaceTheFile).orElse(true);
  }

  /** Goes by the positions themselves, since the id of equal deletes may change. */
  private static String describeRows(DataFile file, Optional<Roaring64NavigableMap> leftOut) {
    return file.size()
        + file.stamp()
        + "\n"
        + file.otherRows().map(DataFile.OtherRows::id).orElse("")
        + "\n"
        + leftOut.map(ReplacedPositions::toText).orElse("");
  }

  SideFile sideFileOf(DataFile file, Optional<Roaring64NavigableMap> leftOut) {
    // Only reading other rows would tell which columns they have.
    Optional<ColumnBinding> binding =
        file.otherRows().isPresent()
            ? Optional.empty()
            : Optional.of(ColumnBinding.ofSource(source, table.footers().columnsOf(file)));
    Map.Entry<TableSchema, String> columns = columnsOf(file, binding);
    Optional<Location> folder = fit.folderFor(file);
    // A table that is made anew in the folder may have other rows in a file of the same name and
    // size.
    StringBuilder shape = new StringBuilder(sourceIdentity).append('\n').append(columns.getValue());
    for (PartitionField field : file.partition().fields()) {
      if (field.transform() == PartitionField.Transform.IDENTITY) {
        shape
            .append('\n')
            .append(file.partition().value(field).map(value -> "=" + value).orElse("null"));
      }
    }
    shape.append('\n').append(folder.map(table.sideFolder()::identify).orElse(""));
    SideName name =
        SideName.of(
            table.sideFolder().originOf(file.location()),
            isCopy(file),
            describeRows(file, leftOut),
            shape.toString());
    Recipe recipe = Recipe.of(file, source, columns.getKey());
    return SideFile.of(
        name,
        table.sideFolder().locate(name, folder),
        leftOut.map(recipe::without).orElse(recipe),
        binding.map(ColumnBinding::leavesColumnsUnread).orElse(true));
  }

  /** Leaves out the columns that the file lacks, so that adding a column keeps the copies. */
  private Map.Entry<TableSchema, String> columnsOf(DataFile file, Optional<ColumnBinding> binding) {
    Set<String> names = new HashSet<>();
    Map<ColumnPath, String> namesInFile = new HashMap<>();
    binding
        .map(ColumnBinding::columns)
        .orElse(Map.of())
        .forEach((path, column) -> namesInFile.put(path, column.name()));
    namesInFile.keySet().forEach(path -> names.add(path.names().get(0)));
    file.partition().fields().forEach(field -> names.add(field.column().names().get(0)));
    boolean needsAll = file.otherRows().isPresent() || names.isEmpty();
    source.fields().stream()
        .filter(field -> needsAll || field.hasDefault() || !field.nullable())
        .forEach(field -> names.add(field.name()));
    List<Object> inputs = List.of(names, namesInFile);
    if (lastColumns == null || !inputs.equals(lastInputs)) {
      TableSchema kept =
          stored.withFields(
              stored.fields().stream()
                  .filter(field -> names.contains(field.name()))
                  .collect(toList()));
      lastInputs = inputs;
      lastColumns = Map.entry(kept, TextDigest.hexOf(describe(kept, namesInFile)));
    }
    return lastColumns;
  }

  /** Has no present names, so that a rename which the target follows by itself keeps the copies. */
  private String describe(TableSchema kept, Map<ColumnPath, String> namesInFile) {
    StringBuilder text = new StringBuilder().append(WRITER_VERSION);
    // The readers of the formats convert the same stored values in their own ways.
    text.append(
        List.of(source.lookup().isSparks(), source.mayDrift(TableSchema.Drift.FLOATS_AS_TEXT)));
    kept.allFields()
        .forEach(
            (path, field) -> {
              Field from = source.field(path);
              text.append('\n')
                  .append(
                      List.of(
                          path.names().size(),
                          field.storedNames(),
                          field.id(),
                          field.type(),
                          field.type().length(),
                          field.nullable(),
                          from.id().<Object>map(id -> id).orElse(from.storedNames()),
                          from.type(),
                          from.charWidth(),
                          from.countsMilliseconds(),
                          from.hasDefault(),
                          from.defaultValue(),
                          Optional.ofNullable(namesInFile.get(path))));
            });
    return text.toString();
  }
}
