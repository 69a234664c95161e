package org.apache.xtable.engine.format.delta.target;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.action.Action;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.target.form.MirrorVectors;
import org.apache.xtable.engine.mirror.CheckedColumns;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.TableContext;

/** The protocol and metadata actions of a mirror's commit, where they differ from its parent's. */
final class TableActions {

  private static final String LEAVES_OUT_FILES_KEY = "xtable.leavesOutFiles";

  private final TableContext table;
  private final PreparedLayout prepared;
  private final DeltaLayout layout;
  private final Optional<DeltaSnapshot> parent;
  private final AddWriter adds;
  private final Change change;
  private final CommitTime time;

  TableActions(
      TableContext table,
      PreparedLayout prepared,
      Optional<DeltaSnapshot> parent,
      AddWriter adds,
      Change change,
      CommitTime time) {
    this.table = table;
    this.prepared = prepared;
    this.layout = prepared.layout();
    this.parent = parent;
    this.adds = adds;
    this.change = change;
    this.time = time;
  }

  /** Whether the source may have files that the mirror lacks, since all their rows are deleted. */
  static boolean leavesOutFiles(DeltaSnapshot mirror) {
    return mirror.metadata().property(LEAVES_OUT_FILES_KEY).isPresent();
  }

  /** Keeps all of the parent's features, because a difference does not see the older files. */
  List<Action> afterDifference() {
    if (!adds.narrowerTypes().isEmpty()) {
      throw new RestatementNeededException("A new file holds a narrower type than its column's.");
    }
    Set<String> features = features();
    features.addAll(parent.orElseThrow().protocol().features());
    if (features.contains(DeltaFeatures.DELETION_VECTORS) && layout.rulesOutVectors()) {
      throw new RestatementNeededException(
          "A column's name rules out deletion vectors, which may be in use.");
    }
    return changed(
        features,
        features.contains(DeltaFeatures.TYPE_WIDENING),
        propertiesOfRows(true, leavesOutFiles(parent.orElseThrow())));
  }

  /**
   * Drops the features that no live file needs any more, so that older readers work again.
   *
   * @param tellsChanges whether the change feed can go by the commit's files
   * @param removesRows whether the commit deletes the rows of any file
   */
  List<Action> afterRestating(boolean tellsChanges, boolean removesRows) {
    if (adds.features().contains(DeltaFeatures.DELETION_VECTORS)) {
      layout.requireRoomForVectors();
    }
    // The feed would misread earlier files under new partition columns, and removed ones under a
    // schema that they were not checked against.
    String schema = prepared.schemaText(adds.narrowerTypes());
    boolean keepsLayout =
        parent.map(DeltaSnapshot::metadata).stream()
            .allMatch(
                before ->
                    before.partitionColumns().equals(partitionColumns())
                        && (!removesRows || before.schema().equals(schema)));
    Set<String> features = features();
    if (!features.contains(DeltaFeatures.DELETION_VECTORS)
        && !layout.rulesOutVectors()
        && historyHasVectors()) {
      features.add(DeltaFeatures.DELETION_VECTORS);
    }
    return changed(features, false, propertiesOfRows(tellsChanges && keepsLayout, false));
  }

  /** The feed reads earlier commits under the newest protocol, and would ignore their vectors. */
  private boolean historyHasVectors() {
    return parent.filter(before -> before.hasFeature(DeltaFeatures.DELETION_VECTORS)).isPresent()
        && MirrorVectors.exist(table);
  }

  /** Delta refuses to read the changes of any range that has a version without the feed. */
  private Map<String, String> propertiesOfRows(boolean tellsChanges, boolean leftOutFilesBefore) {
    Map<String, String> properties = new LinkedHashMap<>();
    if (tellsChanges && !prepared.hasFeedColumn()) {
      properties.put("delta.enableChangeDataFeed", "true");
    }
    if (leftOutFilesBefore || adds.leftOutDeletedRows()) {
      properties.put(LEAVES_OUT_FILES_KEY, "true");
    }
    return properties;
  }

  boolean dropsPartitionColumn() {
    return parent
        .filter(before -> !partitionColumns().containsAll(before.metadata().partitionColumns()))
        .isPresent();
  }

  private List<String> partitionColumns() {
    return layout.partitioning().stream().map(field -> field.column().name()).collect(toList());
  }

  /**
   * A difference keeps the text of a schema that records type changes. {@link
   * DeltaLayout#continuing} has made sure that nothing else in that schema has changed.
   */
  private List<Action> changed(
      Set<String> features, boolean keepsSchema, Map<String, String> properties) {
    Optional<Metadata> before = parent.map(DeltaSnapshot::metadata);
    properties.putAll(time.properties());
    properties.putAll(properties(features));
    Metadata metadata =
        Metadata.of(
            before,
            table.spec().name(),
            keepsSchema ? before.orElseThrow().schema() : prepared.schemaText(adds.narrowerTypes()),
            partitionColumns(),
            properties);
    List<Action> actions = new ArrayList<>();
    if (parent.filter(old -> old.protocol().features().equals(features)).isEmpty()) {
      actions.add(DeltaFeatures.protocolFor(features));
    }
    if (!before.equals(Optional.of(metadata))) {
      actions.add(metadata);
    }
    return actions;
  }

  private Set<String> features() {
    Set<String> features = new TreeSet<>(prepared.features());
    features.addAll(adds.features());
    return features;
  }

  private Map<String, String> properties(Set<String> features) {
    Map<String, String> properties = new LinkedHashMap<>();
    // Before Delta 3.1, VACUUM may ignore the writer features and delete the source's files.
    properties.put("delta.deletedFileRetentionDuration", "interval 36500 days");
    properties.put("delta.dataSkippingNumIndexedCols", "-1");
    properties.put(CheckedColumns.KEY, prepared.checkedColumns(adds.sawOtherColumns()));
    properties.putAll(layout.properties());
    change.limitedFiles().toJson().ifPresent(json -> properties.put(LimitedFiles.KEY, json));
    change.sideTotals().ifPresent(totals -> properties.put(SideTotals.KEY, totals.toText()));
    if (layout.mapping() != ColumnMapping.NONE) {
      properties.put(ColumnMapping.MODE_KEY, layout.mapping().name().toLowerCase(Locale.ROOT));
      properties.put("delta.columnMapping.maxColumnId", Integer.toString(prepared.highestId()));
    }
    if (features.contains(DeltaFeatures.DELETION_VECTORS)) {
      properties.put("delta.enableDeletionVectors", "true");
    }
    return properties;
  }
}
