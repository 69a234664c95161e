package org.apache.xtable.engine.format.iceberg.read;

import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.DoubtedColumns;

/** The statistics that some writer of manifests gets wrong, so that footers have to decide. */
final class UntrustedStatistics {
  /** Marks the metadata that Delta's UniForm derives from a Delta log. */
  private static final String UNIFORM_PROPERTY = "delta-version";

  private final DoubtedColumns always;
  private final DoubtedColumns inSeveralRowGroups;

  UntrustedStatistics(TableMetadata metadata, TableSchema schema) {
    Predicate<DataType> isDoubted = doubtedTypes(metadata);
    this.always = DoubtedColumns.ofTypes(schema, isDoubted);
    // Parquet stores no bounds for a row group with very long values. PyIceberg and older Trino
    // releases then take the file's bounds from the other row groups, which is too narrow.
    this.inSeveralRowGroups =
        DoubtedColumns.ofTypes(
            schema, isDoubted.or(type -> type.kind() == Kind.STRING || type.kind() == Kind.BINARY));
  }

  private static Predicate<DataType> doubtedTypes(TableMetadata metadata) {
    if (metadata.properties().containsKey(UNIFORM_PROPERTY)) {
      // UniForm copies Delta's statistics, with their truncated timestamps and other faults.
      return type -> true;
    }
    // Importing files sets a name mapping. It also copies a timestamp's bounds in the file's own
    // unit, which may not be Iceberg's microseconds.
    boolean mayHaveImports =
        metadata.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING);
    return type ->
        mayHaveImports && (type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMP_NTZ);
  }

  DoubtedColumns of(ManifestEntry file) {
    return file.hasSeveralRowGroups() ? inSeveralRowGroups : always;
  }
}
