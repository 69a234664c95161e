package org.apache.xtable.engine.parquet;

import java.util.Map;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.footer.Leaves;
import org.jspecify.annotations.Nullable;

/** What the footers with one outline have in common. Thread-safe. */
final class FooterLayout {
  final byte[] outline;
  final StoredColumn columns;
  final Map<String, String> properties;
  final Leaves leaves;
  private volatile @Nullable FooterMetrics lastMetrics;

  FooterLayout(byte[] outline, FileMetaData file, StoredColumn columns) {
    this.outline = outline;
    this.columns = columns;
    this.properties = file.getKeyValueMetaData();
    this.leaves = new Leaves(file);
  }

  FooterMetrics metricsOf(TableSchema schema) {
    FooterMetrics metrics = lastMetrics;
    if (metrics == null || !metrics.isFor(schema)) {
      metrics = new FooterMetrics(schema, this);
      lastMetrics = metrics;
    }
    return metrics;
  }
}
