package org.apache.xtable.engine.format.iceberg.target;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.xtable.engine.format.iceberg.target.form.IcebergReaderModel;
import org.apache.xtable.engine.format.iceberg.target.form.MirrorSchema;
import org.apache.xtable.engine.hold.LimitSink;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.parquet.FileCheck;
import org.apache.xtable.engine.parquet.Footers;
import org.jspecify.annotations.Nullable;

/**
 * What checks files and writes their entries under one plan. It learns from the files that it sees,
 * so it can serve a later commit only if the one that stored what it had learnt was applied.
 */
final class PreparedSchema {
  final MirrorSchema schema;
  final IcebergReaderModel reader;
  final EntryWriter entries;
  private final FileCheck check;
  private @Nullable LimitSink limits;

  PreparedSchema(MirrorPlan plan, TableDefinition definition, Footers footers) {
    List<PartitionField> partitioning = definition.partitioning();
    this.schema = plan.schema();
    this.reader = new IcebergReaderModel(schema, partitioning);
    this.entries = new EntryWriter(schema, plan.table().spec(), partitioning);
    this.check =
        new FileCheck(
            footers, definition.schema(), reader, file -> requireNonNull(limits).checking(file));
  }

  /** Starts the check of one commit's files. */
  FileCheck checkReportingTo(LimitSink ofCommit) {
    limits = ofCommit;
    check.resume();
    return check;
  }
}
