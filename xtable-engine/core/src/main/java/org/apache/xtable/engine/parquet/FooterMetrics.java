package org.apache.xtable.engine.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.io.api.Binary;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.footer.ColumnSummary;
import org.jspecify.annotations.Nullable;

/** Turns the statistics of files with one layout into those of a schema's fields. */
final class FooterMetrics {
  private final TableSchema schema;
  private final List<Column> columns = new ArrayList<>();

  FooterMetrics(TableSchema schema, FooterLayout layout) {
    this.schema = schema;
    ColumnBinding binding = ColumnBinding.ofSource(schema, layout.columns);
    for (ColumnPath path : schema.scalarFields().keySet()) {
      if (binding.columns().containsKey(path)) {
        columns.add(new Column(path, binding, layout));
      }
    }
  }

  boolean isFor(TableSchema other) {
    return schema.equals(other);
  }

  FileMetrics of(Footer footer) {
    Map<ColumnPath, ColumnStatistics> result = new HashMap<>(2 * columns.size());
    for (Column column : columns) {
      ColumnSummary summary = footer.summary(column.leaf);
      if (summary != null) {
        result.put(column.path, column.statistics(summary, footer));
      }
    }
    return new FileMetrics(footer.recordCount(), result);
  }

  private final class Column {
    private final ColumnPath path;
    private final DataType type;
    private final StoredColumn stored;
    private final int leaf;
    private final boolean keepsOrder;
    private final boolean showsNaN;

    /** Finds values that Spark may change, and so read outside their bounds. */
    private final @Nullable ValueProbe converted;

    Column(ColumnPath path, ColumnBinding binding, FooterLayout layout) {
      this.path = path;
      this.type = schema.field(path).type();
      this.stored = binding.column(path);
      this.leaf = layout.leaves.numberOf(stored.parquetPath());
      this.keepsOrder = binding.storedType(path).filter(as -> keepsOrder(as, type)).isPresent();
      this.showsNaN = showsNaN(type, layout.properties);
      this.converted =
          schema.lookup().isSparks() && stored.calendar().isDeclared()
              ? ValueProbe.forEarlyValues(stored, type)
                  .filter(ValueProbe::goesByBounds)
                  .orElse(null)
              : null;
    }

    ColumnStatistics statistics(ColumnSummary summary, Footer footer) {
      boolean bounded =
          keepsOrder
              && summary.hasValues()
              && !summary.lacksBounds()
              && !(converted != null && footer.answer(converted).orElse(true));
      return ColumnStatistics.of(
          type,
          bounded ? value(type, stored, summary.least()) : null,
          bounded && showsNaN ? value(type, stored, summary.greatest()) : null,
          summary.nullCount());
    }
  }

  /**
   * Whether the file's maximum rules out NaN. Parquet's Java writer lets NaN into its bounds, and
   * the reader then drops those bounds, while other writers skip NaN. The properties checked here
   * show that Spark or Hudi wrote the file, with the Java writer.
   */
  private static boolean showsNaN(DataType type, Map<String, String> properties) {
    return !type.isFloatingPoint()
        || properties.containsKey("org.apache.spark.version")
        || properties.containsKey("parquet.avro.schema");
  }

  private static boolean keepsOrder(DataType stored, DataType declared) {
    switch (declared.kind()) {
      case LONG:
        return stored.kind() == DataType.Kind.INT || stored.kind() == DataType.Kind.LONG;
      case DECIMAL:
        return stored.kind() == DataType.Kind.DECIMAL && stored.scale() == declared.scale();
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return stored.kind() == DataType.Kind.TIMESTAMP
            || stored.kind() == DataType.Kind.TIMESTAMP_NTZ;
      default:
        // This excludes a float widened to a double, which Hudi's reader converts through text.
        return stored.equals(declared);
    }
  }

  private static @Nullable Value value(DataType type, StoredColumn stored, Comparable<?> bound) {
    switch (type.kind()) {
      case BOOLEAN:
        return Value.ofBoolean((Boolean) bound);
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
      case DATE:
        return Value.ofLong(((Number) bound).longValue());
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return stored.isInt96()
            ? null
            : Value.ofLong((Long) bound * (stored.isMillisecondTimestamp() ? 1000 : 1));
      case FLOAT:
      case DOUBLE:
        return Value.ofDouble(((Number) bound).doubleValue());
      case DECIMAL:
        BigInteger unscaled =
            bound instanceof Binary
                ? new BigInteger(((Binary) bound).getBytes())
                : BigInteger.valueOf(((Number) bound).longValue());
        return Value.ofDecimal(new BigDecimal(unscaled, type.scale()));
      case STRING:
        byte[] bytes = ((Binary) bound).getBytesUnsafe();
        String text = new String(bytes, UTF_8);
        // Bytes that are not UTF-8 would sort elsewhere once decoded.
        return Arrays.equals(text.getBytes(UTF_8), bytes) ? Value.ofString(text) : null;
      default:
        return null;
    }
  }
}
