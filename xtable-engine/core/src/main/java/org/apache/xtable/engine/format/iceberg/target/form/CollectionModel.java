package org.apache.xtable.engine.format.iceberg.target.form;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.xtable.engine.format.iceberg.metadata.HiddenElements;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergLimits;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.parquet.StoredVariant;
import org.apache.xtable.engine.spi.Outlook;

/**
 * A model of how Iceberg's readers take a file's lists and maps. Trino finds their elements by
 * position. Spark does too, but loads only the columns that have a wanted id, and fails on any
 * other before it reads a row.
 */
public final class CollectionModel {
  private final MirrorSchema mirror;

  CollectionModel(MirrorSchema mirror) {
    this.mirror = mirror;
  }

  /** The columns on which Spark fails. Throws for one that some reader would get wrong. */
  Map<ColumnPath, LimitReason> limits(DataFile file, StoredColumn stored, ColumnBinding binding) {
    boolean hasIds = stored.hasIds();
    Map<ColumnPath, LimitReason> limits = new HashMap<>();
    binding
        .columns()
        .forEach(
            (column, found) -> {
              if (found.isTwoLevelList()) {
                // Iceberg ignores the name mapping for a file that has any id.
                if (hasIds || !canBeHidden(column, found)) {
                  throw IcebergHolds.TWO_LEVEL_LIST.held(file.location(), column);
                }
                limits.put(column, IcebergLimits.TWO_LEVEL_LIST);
              }
              if (hasIds && !found.id().equals(Optional.of(mirror.id(column)))) {
                if (found.id().isPresent()) {
                  throw IcebergHolds.PARTIAL_FIELD_IDS.held(file.location(), column);
                }
                if (isPrimitiveValue(column)) {
                  requireReadableByTrino(file, column, binding);
                  limits.put(column, IcebergLimits.PARTIAL_FIELD_IDS);
                }
              }
            });
    return limits;
  }

  /** Warns of what {@link #limits} will find in the files that the source is going to write. */
  public static void foresee(TableSchema schema, Outlook outlook) {
    Optional<String> twoLevels = outlook.causeOf(Outlook.Prospect.TWO_LEVEL_LISTS);
    Optional<ColumnPath> list = first(schema, type -> type.kind() == Kind.LIST);
    if (twoLevels.isPresent() && list.isPresent()) {
      outlook.warn(
          IcebergHolds.TWO_LEVEL_LIST,
          twoLevels.get(),
          "So the next write keeps Iceberg's Spark reader from column "
              + list.get()
              + ", or holds the mirror.",
          "Upgrade the table to version 9, with Hudi 1.1 or later.");
    }
    Optional<String> withoutIds = outlook.causeOf(Outlook.Prospect.UNNUMBERED_ELEMENTS);
    Optional<ColumnPath> ofPrimitives =
        first(
            schema,
            type ->
                type.isCollection()
                    && type.children().get(type.children().size() - 1).type().children().isEmpty());
    if (withoutIds.isPresent() && ofPrimitives.isPresent()) {
      outlook.warn(
          IcebergLimits.PARTIAL_FIELD_IDS,
          withoutIds.get(),
          "So the next write keeps Iceberg's Spark reader from column " + ofPrimitives.get() + ".",
          "Turn that property on, or read the column with Trino.");
    }
  }

  private static Optional<ColumnPath> first(TableSchema schema, Predicate<DataType> isWanted) {
    return schema.allFields().keySet().stream()
        .filter(path -> isWanted.test(schema.field(path).type()))
        .findFirst();
  }

  /** A limit for Spark needs another reader that is exact. */
  private static void requireReadableByTrino(
      DataFile file, ColumnPath part, ColumnBinding binding) {
    StoredVariant variant = binding.variants().get(part);
    if (variant != null && (variant.isShredded() || binding.isInMap(part))) {
      throw IcebergHolds.VARIANT_WITHOUT_ID.held(file.location(), part);
    }
  }

  /** Neither reader takes a bare repeated field, or a file with a map as its repeated group. */
  private boolean canBeHidden(ColumnPath list, StoredColumn found) {
    DataType type = typeOf(list);
    return type.kind() == Kind.LIST
        && !found.isBareList()
        && type.children().get(0).type().kind() != Kind.MAP
        && HiddenElements.canHide(mirror.schema(), mirror.id(outermostCollection(list)));
  }

  private ColumnPath outermostCollection(ColumnPath list) {
    ColumnPath outermost = list;
    for (ColumnPath path = list; !path.equals(ColumnPath.ROOT); path = path.parent()) {
      if (typeOf(path).isCollection()) {
        outermost = path;
      }
    }
    return outermost;
  }

  /** Spark loads a struct for the ids of its fields, and a map's keys along with its values. */
  private boolean isPrimitiveValue(ColumnPath part) {
    DataType collection = typeOf(part.parent());
    return typeOf(part).children().isEmpty()
        && !(collection.kind() == Kind.MAP
            && collection.children().get(0).name().equals(part.name()));
  }

  private DataType typeOf(ColumnPath column) {
    return mirror.source().field(column).type();
  }
}
