package org.apache.xtable.engine.format.iceberg.target.form;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergLimits;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.LimitSink;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.FileCheck;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.ImportedIds;
import org.apache.xtable.engine.side.FileFit;

/** Which files an Iceberg mirror takes as they are. */
final class IcebergFit implements FileFit {
  private final Footers footers;
  private final MirrorSchema mirror;
  private final TableSchema schema;
  private final List<PartitionField> partitioning;
  private final boolean hasIds;

  IcebergFit(Footers footers, MirrorSchema mirror, List<PartitionField> partitioning) {
    this.footers = footers;
    this.mirror = mirror;
    this.schema = mirror.source();
    this.partitioning = partitioning;
    this.hasIds = schema.fields().stream().allMatch(field -> field.id().isPresent());
  }

  @Override
  public Consumer<DataFile> newCheck(LimitSink limits) {
    FileCheck check =
        new FileCheck(
            footers,
            schema,
            new IcebergReaderModel(mirror, partitioning),
            file -> liftingShredded(limits.checking(file)));
    return file -> {
      try {
        check.check(file);
      } catch (ImportedIds.OtherIdsException otherIds) {
        // A mirror takes the ids of the first such file, and copies those that it cannot follow.
        throw otherIds.orHoldUnder(schema);
      }
    };
  }

  /** A copy lifts that limit only for a top-level column, as the others stay shredded. */
  private static BiConsumer<LimitReason, ColumnPath> liftingShredded(
      BiConsumer<LimitReason, ColumnPath> found) {
    return (reason, column) ->
        found.accept(
            reason.equals(IcebergLimits.SHREDDED_VARIANT) && column.isTopLevel()
                ? reason.liftedByCopy()
                : reason,
            column);
  }

  /** A table without ids gets side files without, which its Delta mirror can share. */
  @Override
  public Field stored(ColumnPath path, Field field) {
    return field
        .withType(isMisplacedByTrino(path) ? DataType.shreddedVariant() : field.type())
        .withStoredNames(List.of(field.storedNames().stream().findFirst().orElse(field.name())))
        .withId(hasIds ? mirror.id(path) : null);
  }

  /** Trino gives such a variant to the wrong rows in silence, but fails on a shredded one. */
  private boolean isMisplacedByTrino(ColumnPath path) {
    return schema.field(path).type().kind() == DataType.Kind.VARIANT
        && !path.isTopLevel()
        && schema.field(path.parent()).type().kind() != DataType.Kind.MAP;
  }
}
