package org.apache.xtable.engine.format.delta.target;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.LimitSink;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.parquet.FileCheck;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/**
 * What a commit works out from its layout, which takes time for each column. The next commit can go
 * on with it if this one has left the mirror's protocol and metadata as they were.
 */
final class PreparedLayout {
  /** The columns that the change feed adds, which a table with a feed cannot have itself. */
  private static final Set<String> FEED_COLUMNS =
      Set.of("_change_type", "_commit_version", "_commit_timestamp");

  private final DeltaLayout layout;
  private final DeltaReaderModel reader;
  private final FileCheck check;
  private final StatisticsWriter statistics;
  private final Set<String> features;
  private final boolean hasFeedColumn;
  private final String plainSchema;
  private final int highestId;
  private final Map<Boolean, String> checkedColumns = new HashMap<>();
  private @Nullable LimitSink limits;

  PreparedLayout(TableContext table, DeltaLayout layout) {
    this.layout = layout;
    this.reader = new DeltaReaderModel(layout);
    this.check =
        new FileCheck(
            table.footers(),
            layout.schema(),
            reader,
            file -> unlessOnPartition(requireNonNull(limits).checking(file)));
    this.statistics = new StatisticsWriter(layout);
    this.features = featuresOf(layout);
    this.hasFeedColumn =
        layout.schema().fields().stream()
            .anyMatch(field -> FEED_COLUMNS.contains(field.name().toLowerCase(Locale.ROOT)));
    DeltaSchemaWriter writer = new DeltaSchemaWriter(layout, Map.of());
    this.plainSchema = writer.write();
    this.highestId = writer.highestId();
  }

  /**
   * A column that a reader fails on in the files, such as one of ancient dates, stays a partition.
   */
  private BiConsumer<LimitReason, ColumnPath> unlessOnPartition(
      BiConsumer<LimitReason, ColumnPath> found) {
    return (reason, column) -> {
      if (!reason.isCommon()) {
        layout.requireNoDroppedPartition(column);
      }
      found.accept(reason, column);
    };
  }

  private static Set<String> featuresOf(DeltaLayout layout) {
    Collection<Field> fields = layout.schema().allFields().values();
    Set<String> features = new TreeSet<>();
    features.addAll(
        List.of(
            DeltaFeatures.MIRROR, DeltaFeatures.CHANGE_FEED, DeltaFeatures.IN_COMMIT_TIMESTAMP));
    if (layout.mapping() != ColumnMapping.NONE) {
      features.add(DeltaFeatures.COLUMN_MAPPING);
    }
    if (fields.stream().anyMatch(field -> field.type().kind() == DataType.Kind.TIMESTAMP_NTZ)) {
      features.add(DeltaFeatures.TIMESTAMP_NTZ);
    }
    if (layout.schema().firstVariant().isPresent()) {
      features.add(DeltaFeatures.VARIANT);
    }
    if (fields.stream().anyMatch(field -> !field.nullable())) {
      // Delta counts NOT NULL as an invariant, and refuses to read a table that omits the feature.
      features.add(DeltaFeatures.INVARIANTS);
    }
    return features;
  }

  DeltaLayout layout() {
    return layout;
  }

  DeltaReaderModel reader() {
    return reader;
  }

  /** Starts the check of one commit's files. */
  FileCheck checkReportingTo(LimitSink ofCommit) {
    limits = ofCommit;
    check.resume();
    return check;
  }

  StatisticsWriter statistics() {
    return statistics;
  }

  /** The table features that the layout needs, whatever its files. */
  Set<String> features() {
    return features;
  }

  boolean hasFeedColumn() {
    return hasFeedColumn;
  }

  String schemaText(Map<ColumnPath, Set<DataType>> narrowerTypes) {
    return narrowerTypes.isEmpty()
        ? plainSchema
        : new DeltaSchemaWriter(layout, narrowerTypes).write();
  }

  int highestId() {
    return highestId;
  }

  String checkedColumns(boolean sawOtherColumns) {
    return checkedColumns.computeIfAbsent(sawOtherColumns, layout.checked()::toJson);
  }
}
