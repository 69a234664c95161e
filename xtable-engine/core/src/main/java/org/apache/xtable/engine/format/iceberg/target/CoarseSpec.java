package org.apache.xtable.engine.format.iceberg.target;

import static java.util.stream.Collectors.toList;

import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.format.iceberg.target.form.MirrorPartitionSpecs;
import org.apache.xtable.engine.model.PartitionField;

/**
 * A mirror's partition spec without its time fields, for a file that spans two days or other such
 * units. Readers still skip that file by its bounds.
 */
final class CoarseSpec {
  private final TableMetadata table;
  private final PartitionSpec spec;
  private final EntryWriter entries;

  CoarseSpec(MirrorPlan plan, List<PartitionField> partitioning) {
    List<PartitionField> identities =
        partitioning.stream()
            .filter(field -> field.transform() == PartitionField.Transform.IDENTITY)
            .collect(toList());
    PartitionSpec wanted = MirrorPartitionSpecs.of(identities, plan.schema(), plan.table().specs());
    this.table = TableMetadata.buildFrom(plan.table()).addPartitionSpec(wanted).build();
    this.spec = table.specs().stream().filter(wanted::compatibleWith).findFirst().orElseThrow();
    this.entries = new EntryWriter(plan.schema(), spec, identities);
  }

  /** The planned table, with this spec among its others. */
  TableMetadata table() {
    return table;
  }

  PartitionSpec spec() {
    return spec;
  }

  EntryWriter entries() {
    return entries;
  }
}
