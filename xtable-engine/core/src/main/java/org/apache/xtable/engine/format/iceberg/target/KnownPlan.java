package org.apache.xtable.engine.format.iceberg.target;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Change;
import org.jspecify.annotations.Nullable;

/** The last plan that left a mirror's definition as it was, which most commits can use again. */
final class KnownPlan {
  private List<Object> inputs = List.of();
  private @Nullable MirrorPlan plan;
  private @Nullable PreparedSchema prepared;

  /** Gives what {@link MirrorPlan#continuing} would. */
  Optional<MirrorPlan> continuing(TableMetadata base, Change change, TableSpec spec) {
    List<Object> given =
        List.of(change.definition(), change.mustRestate(), spec, definitionOf(base));
    if (plan != null && given.equals(inputs)) {
      plan = plan.withTable(base);
      return Optional.of(plan);
    }
    Optional<MirrorPlan> made = MirrorPlan.continuing(base, change, spec);
    inputs = given;
    plan =
        made.filter(each -> definitionOf(each.table()).equals(definitionOf(base)))
            .map(each -> each.withTable(base))
            .orElse(null);
    return plan == null ? made : Optional.of(plan);
  }

  /** A restatement starts afresh, since what the earlier files needed no longer counts. */
  PreparedSchema prepare(MirrorPlan next, Change change, Footers footers) {
    PreparedSchema kept = prepared;
    prepared = null;
    // Two plans share a schema, which equals only itself, only if they have the same inputs.
    return kept != null && kept.schema.equals(next.schema()) && next.keepsEntries()
        ? kept
        : new PreparedSchema(next, change.definition(), footers);
  }

  void afterCommit(PreparedSchema used) {
    prepared = used;
  }

  /** All of a table that a plan reads or changes. A schema equals only itself. */
  private static List<Object> definitionOf(TableMetadata table) {
    Map<String, String> properties = new HashMap<>(table.properties());
    properties.remove(MetadataFile.OUR_VERSION_KEY);
    properties.remove(SideTotals.KEY);
    return List.of(
        table.formatVersion(),
        table.schemas(),
        table.currentSchemaId(),
        table.lastColumnId(),
        table.specs(),
        table.defaultSpecId(),
        properties);
  }
}
