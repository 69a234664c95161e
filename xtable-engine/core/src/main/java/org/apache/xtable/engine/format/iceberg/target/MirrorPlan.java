package org.apache.xtable.engine.format.iceberg.target;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.iceberg.metadata.HiddenElements;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.format.iceberg.target.form.IcebergReaderModel;
import org.apache.xtable.engine.format.iceberg.target.form.MirrorPartitionSpecs;
import org.apache.xtable.engine.format.iceberg.target.form.MirrorSchema;
import org.apache.xtable.engine.mirror.CheckedColumns;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.storage.io.MalformedException;

/** The table that a new snapshot is added to: its schema, spec and properties, and its history. */
@AutoValue
abstract class MirrorPlan {
  private static final int VERSION_WITH_VARIANTS = 3;

  /** Continues a mirror's history. Empty if the new definition would misread its snapshots. */
  static Optional<MirrorPlan> continuing(TableMetadata base, Change change, TableSpec spec) {
    String stored = base.property(TableProperties.DEFAULT_NAME_MAPPING, "[]");
    NameMapping mapping =
        MalformedException.parsing(
            null, () -> HiddenElements.of(base).showIn(NameMappingParser.fromJson(stored)));
    TableSchema source = change.definition().schema();
    MirrorSchema schema =
        MirrorSchema.continuing(source, mapping, base.lastColumnId(), spec.sideFiles())
            .orElse(null);
    int formatVersion = formatVersion(source, spec);
    // A table that gains a variant keeps its history, and version 3 still reads its older files.
    boolean keepsHistory =
        base.formatVersion() == formatVersion || source.firstVariant().isPresent();
    if (schema == null || !MirrorPartitionSpecs.allFit(base, schema.schema()) || !keepsHistory) {
      return Optional.empty();
    }
    PartitionSpec partitionSpec =
        MirrorPartitionSpecs.of(change.definition().partitioning(), schema, base.specs());
    TableMetadata.Builder upgraded =
        TableMetadata.buildFrom(base).upgradeFormatVersion(formatVersion);
    TableMetadata table = describe(upgraded, schema, base.lastColumnId(), partitionSpec).build();
    boolean keepsRows = onlyPromotesTypes(base.schema(), schema);
    CheckedColumns checked = IcebergReaderModel.checkedColumns(change.definition());
    // A check of all files may call for other side files, which a difference would not bring.
    boolean mayNeedOtherFiles =
        spec.sideFiles()
            && !checked
                .copy()
                .carryOnFrom(Optional.ofNullable(base.properties().get(CheckedColumns.KEY)));
    boolean keepsEntries =
        !change.mustRestate()
            && !mayNeedOtherFiles
            && table.defaultSpecId() == base.defaultSpecId()
            && keepsRows;
    return Optional.of(new AutoValue_MirrorPlan(schema, checked, table, keepsRows, keepsEntries));
  }

  /** Starts a new history. {@code TableMetadata.newTableMetadata} would renumber the fields. */
  static MirrorPlan fresh(
      String uuid, Location home, TableSchema source, Change change, TableSpec spec) {
    MirrorSchema schema = MirrorSchema.fresh(source, spec.sideFiles());
    TableMetadata.Builder empty =
        TableMetadata.buildFromEmpty(formatVersion(schema.source(), spec))
            .assignUUID(uuid)
            .setLocation(home.toString());
    PartitionSpec partitionSpec =
        MirrorPartitionSpecs.of(change.definition().partitioning(), schema, List.of());
    TableMetadata table =
        describe(empty, schema, 0, partitionSpec).setDefaultSortOrder(SortOrder.unsorted()).build();
    return new AutoValue_MirrorPlan(
        schema, IcebergReaderModel.checkedColumns(change.definition()), table, false, false);
  }

  /** The version that the user asked for, or else the lowest that has the schema's types. */
  private static int formatVersion(TableSchema schema, TableSpec spec) {
    Optional<ColumnPath> variant = schema.firstVariant();
    int lowest =
        variant.isPresent() ? VERSION_WITH_VARIANTS : TableSpec.LOWEST_ICEBERG_FORMAT_VERSION;
    int version = spec.icebergFormatVersion().orElse(lowest);
    if (version < lowest) {
      throw IcebergHolds.NEEDS_VERSION_3.held(variant.orElseThrow());
    }
    return version;
  }

  private static TableMetadata.Builder describe(
      TableMetadata.Builder builder,
      MirrorSchema schema,
      int lastColumnId,
      PartitionSpec partitionSpec) {
    return builder
        .setCurrentSchema(schema.schema(), Math.max(lastColumnId, schema.schema().highestFieldId()))
        .setDefaultPartitionSpec(partitionSpec)
        .setProperties(
            Map.of(
                // Stops expiry, orphan removal and purge, which would delete the source's files.
                TableProperties.GC_ENABLED,
                "false",
                // Stops readers from answering min and max from bounds, which may be too wide.
                TableProperties.DEFAULT_WRITE_METRICS_MODE,
                "counts",
                // Time travel goes by snapshots, and every commit would write this log again.
                TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                "1"));
  }

  private static boolean onlyPromotesTypes(Schema before, MirrorSchema after) {
    return TypeUtil.indexById(after.schema().asStruct()).values().stream()
        .allMatch(
            field -> {
              Type earlier = before.findType(field.fieldId());
              if (earlier == null) {
                return true;
              }
              if (earlier.typeId() == Type.TypeID.FLOAT
                  && after.source().mayDrift(TableSchema.Drift.FLOATS_AS_TEXT)) {
                return earlier.equals(field.type());
              }
              return field.type().isPrimitiveType()
                  ? TypeUtil.isPromotionAllowed(earlier, field.type().asPrimitiveType())
                  : earlier.typeId() == field.type().typeId();
            });
  }

  abstract MirrorSchema schema();

  /** Is never used itself, as each commit needs a copy of its own. */
  abstract CheckedColumns checked();

  abstract TableMetadata table();

  /** For a later version of the table, with the same definition. */
  MirrorPlan withTable(TableMetadata later) {
    return new AutoValue_MirrorPlan(schema(), checked(), later, keepsRows(), keepsEntries());
  }

  /** Whether unchanged files still give the same rows, so that streams need not read them again. */
  abstract boolean keepsRows();

  /** Whether the current snapshot's entries stay right, so that a difference can be applied. */
  abstract boolean keepsEntries();
}
