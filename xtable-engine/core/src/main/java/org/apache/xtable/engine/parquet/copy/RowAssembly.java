package org.apache.xtable.engine.parquet.copy;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.convert.CharPadding;
import org.apache.xtable.engine.convert.Conversion;
import org.apache.xtable.engine.convert.UnclearValueException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.parquet.StoredVariant;
import org.apache.xtable.engine.parquet.copy.GroupAssembly.Entries;
import org.apache.xtable.engine.parquet.copy.GroupAssembly.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Puts the values of one file's columns together as the rows of its side file. It holds the mirror
 * for a column on which the source's reader fails, or on which its releases disagree.
 */
final class RowAssembly extends RecordMaterializer<@Nullable Object[]> {
  private final Recipe recipe;
  private final ColumnBinding binding;
  private final Set<StoredColumn> taken = new HashSet<>();
  private final Struct root;
  private final MessageType columns;
  private @Nullable Object[] row = {};

  RowAssembly(Recipe recipe, StoredColumn file) {
    this.recipe = recipe;
    this.binding = ColumnBinding.ofSource(recipe.source(), file);
    this.root = struct(ColumnPath.ROOT, recipe.stored().fields(), made -> row = made);
    this.columns = new MessageType(file.name(), root.columns());
  }

  /** The part of the file's schema that has to be read. */
  MessageType columns() {
    return columns;
  }

  @Nullable Object[] rowWithoutColumns() {
    root.start();
    root.end();
    return row;
  }

  @Override
  public @Nullable Object[] getCurrentRecord() {
    return row;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }

  private Struct struct(ColumnPath parent, List<Field> fields, Consumer<@Nullable Object[]> taker) {
    Struct struct = new Struct(fields.size(), taker);
    for (int i = 0; i < fields.size(); i++) {
      ColumnPath path = parent.child(fields.get(i).name());
      boolean isInPartition = recipe.partition().has(PartitionField.identity(path));
      if (binding.columns().containsKey(path) && !(isInPartition && path.isTopLevel())) {
        if (binding.isAmbiguous(path) || !taken.add(binding.column(path))) {
          throw unclear(path, "the file's names do not tell which of its columns that is");
        }
        read(path, struct, struct.field(i));
      } else if (!isInPartition && recipe.source().field(path).hasDefault()) {
        struct.setDefault(i, defaultOf(path));
      }
    }
    return struct;
  }

  private Object defaultOf(ColumnPath path) {
    Field field = recipe.source().field(path);
    Value value =
        field
            .defaultValue()
            .orElseThrow(
                () -> Holds.COLUMN_DEFAULT.held(recipe.file(), path).endedBySideFiles(false));
    return field.charWidth() > 0
        ? CharPadding.pad(value.asString(), field.charWidth())
        : PartitionValues.inRow(value, field.type());
  }

  /** Has a group read the column of a field, and pass on each value that is not null. */
  private void read(ColumnPath path, GroupAssembly parent, Consumer<Object> taker) {
    StoredColumn column = binding.column(path);
    DataType type = recipe.stored().field(path).type();
    if (type.isScalar()) {
      Conversion conversion = binding.conversion(path).orElseThrow(() -> unreadable(path));
      parent.read(column.parquetType(), naming(path, conversion), taker);
    } else if (type.kind() == Kind.VARIANT) {
      binding.requireKnownVariant(recipe.file(), path);
      VariantAssembly.read(
          column,
          part -> naming(path, StoredVariant.conversionOf(part, recipe.source())),
          parent,
          taker);
    } else if (!column.isNestedAs(type.kind())) {
      throw unreadable(path);
    } else if (type.kind() == Kind.STRUCT) {
      readStruct(path, parent, taker);
    } else {
      readCollection(path, parent, taker);
    }
  }

  private Conversion naming(ColumnPath path, Conversion conversion) {
    if (Conversion.NONE.equals(conversion)) {
      return conversion;
    }
    return stored -> {
      try {
        return conversion.apply(stored);
      } catch (UnclearValueException problem) {
        throw unclear(path, String.valueOf(problem.getMessage()));
      }
    };
  }

  private void readStruct(ColumnPath path, GroupAssembly parent, Consumer<Object> taker) {
    StoredColumn column = binding.column(path);
    boolean isUnclear = binding.isEmptied(path) && !binding.keepsEmptiedStructs();
    if (isUnclear && !recipe.source().isOutsideCollections(path)) {
      throw emptied(path);
    }
    Struct struct =
        struct(
            path,
            recipe.stored().field(path).type().children(),
            values -> {
              if (isUnclear) {
                throw emptied(path);
              }
              taker.accept(values);
            });
    if (struct.columns().isEmpty()) {
      readAnyColumn(column.parquetType(), struct);
    }
    parent.read(column.parquetType(), struct);
  }

  /** Any column below a struct tells in which rows the struct is null. */
  private static void readAnyColumn(Type group, GroupAssembly reader) {
    Type first = group.asGroupType().getType(0);
    if (first.isPrimitive()) {
      reader.read(first, Conversion.NONE, value -> {});
    } else {
      Struct inner = new Struct(0, values -> {});
      readAnyColumn(first, inner);
      reader.read(first, inner);
    }
  }

  private void readCollection(ColumnPath path, GroupAssembly parent, Consumer<Object> taker) {
    StoredColumn column = binding.column(path);
    DataType type = recipe.stored().field(path).type();
    Entries entries = new Entries(taker);
    ColumnPath first = path.child(type.children().get(0).name());
    if (column.isBareList()) {
      parent.enclose(entries);
      read(first, parent, entries::add);
      return;
    }
    if (column.isTwoLevelList()) {
      read(first, entries, entries::add);
    } else {
      boolean isList = type.kind() == Kind.LIST;
      entries.read(
          column.parquetType().asGroupType().getType(0),
          struct(path, type.children(), parts -> entries.add(isList ? parts[0] : parts)));
    }
    parent.read(column.parquetType(), entries);
  }

  private HeldException unclear(ColumnPath path, String cause) {
    return Holds.UNCLEAR_VALUES.held(path, recipe.file(), cause);
  }

  private HeldException emptied(ColumnPath path) {
    return Holds.EMPTIED_STRUCT.held(path, recipe.file()).endedBySideFiles(false);
  }

  private HeldException unreadable(ColumnPath path) {
    DataType declared = recipe.source().field(path).type();
    if (declared.isUnsupported()) {
      return Holds.UNSUPPORTED_TYPE.held(path, declared).endedBySideFiles(false);
    }
    String inParquet = binding.column(path).parquetType().toString().replaceAll("\\s+", " ");
    return Holds.STORED_TYPE
        .held(path, declared, recipe.file(), "\"" + inParquet + "\"")
        .endedBySideFiles(false);
  }
}
