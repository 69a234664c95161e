package org.apache.xtable.engine.format.iceberg.source;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.format.iceberg.read.EntryReader;
import org.apache.xtable.engine.spi.TableContext;

/** What has been worked out from a table's schemas, kept while its definition stays the same. */
final class KnownSchemas {
  private final TableContext table;
  private final TableMetadata metadata;
  private final Map<Integer, EntryReader> readers = new HashMap<>();
  private final Map<Integer, String> tokens = new HashMap<>();

  KnownSchemas(TableContext table, TableMetadata metadata) {
    this.table = table;
    this.metadata = metadata;
  }

  /**
   * A schema equals only itself. Two metadata files share that object only if all their schemas,
   * their specs and their table's id have the same text.
   */
  boolean serve(TableMetadata other) {
    return metadata.schemas().equals(other.schemas())
        && metadata.properties().equals(other.properties());
  }

  EntryReader reader(int schemaId) {
    return readers.computeIfAbsent(schemaId, id -> new EntryReader(table, metadata, schema(id)));
  }

  /** The schema's part of a position. */
  String token(int schemaId) {
    return tokens.computeIfAbsent(
        schemaId, id -> SnapshotPosition.definitionPart(metadata, schema(id)));
  }

  private Schema schema(int id) {
    return requireNonNull(metadata.schemasById().get(id));
  }
}
