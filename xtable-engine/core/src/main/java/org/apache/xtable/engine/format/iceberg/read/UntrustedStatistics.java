package org.apache.xtable.engine.format.iceberg.read;

import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.DoubtedColumns;

/** Which of a manifest entry's statistics some writer gets wrong. */
final class UntrustedStatistics {
  /** Marks the metadata that Delta's UniForm derives from a Delta log. */
  private static final String UNIFORM_PROPERTY = "delta-version";

  private final DoubtedColumns always;
  private final DoubtedColumns inSeveralRowGroups;

  UntrustedStatistics(TableMetadata metadata, TableSchema schema) {
    Predicate<DataType> isDoubted = doubtedTypes(metadata);
    this.always = DoubtedColumns.ofTypes(schema, isDoubted);
    // A row group with very long values has no bounds. PyIceberg, and Trino's older releases, then
    // go by the other row groups alone.
    this.inSeveralRowGroups =
        DoubtedColumns.ofTypes(
            schema, isDoubted.or(type -> type.kind() == Kind.STRING || type.kind() == Kind.BINARY));
  }

  private static Predicate<DataType> doubtedTypes(TableMetadata metadata) {
    if (metadata.properties().containsKey(UNIFORM_PROPERTY)) {
      // It copies Delta's statistics, with their cut timestamps and their other faults.
      return type -> true;
    }
    // An import sets a name mapping, and copies a timestamp's bounds in the file's own unit.
    boolean mayHaveImports =
        metadata.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING);
    return type ->
        mayHaveImports && (type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMP_NTZ);
  }

  DoubtedColumns of(ContentFile<?> file) {
    List<Long> rowGroups = file.splitOffsets();
    return rowGroups != null && rowGroups.size() > 1 ? inSeveralRowGroups : always;
  }
}
