package org.apache.xtable.it.exactness.side;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageTypeParser;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.apache.spark.sql.Row;
import org.apache.xtable.it.exactness.fixture.IcebergEdits;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.judge.Read;

/** A copy has in one encoded value the parts of a variant that only its source's reader knows. */
@Rotating
class ITShreddedParts {
  private static void assertHeldByDefault(SourceTable table, Format target) {
    assertThat(table.mirrors().sync().get(target))
        .matches(held(target, "VARIANT_LAYOUT").saying("With sideFiles=true")::allows);
  }

  @Sources(value = DELTA, since = "4.1")
  void julianDatesAndTimestamps(SourceTable table) {
    table
        .property("delta.enableVariantShredding", "true")
        .setting("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
        .create("id INT, v VARIANT")
        .insert(
            "(1, to_variant_object(named_struct('day', DATE'1500-01-01', 'at', TIMESTAMP'1500-01-01 01:02:03.000004')))");
    assertHeldByDefault(table, ICEBERG);
    table.syncedWith(spec -> spec.sideFiles(true)).assertMirrors();
    assertThat(table.contents().rows()).singleElement().asString().contains("1500-01-01");
  }

  /** Spark cannot print a time or nanoseconds, so the encoded values are compared. */
  @Sources(value = ICEBERG, since = "4.1")
  void uuidsTimesAndNanoseconds(SourceTable table) {
    table
        .property("format-version", "3")
        .property("read.parquet.vectorization.enabled", "false")
        .create("id INT, v VARIANT");
    IcebergEdits.apply(table, ITShreddedParts::appendParts);
    assertHeldByDefault(table, DELTA);
    table.syncedWith(spec -> spec.sideFiles(true)).sync();
    assertThat(encodedValues(table, DELTA)).hasSize(4).isEqualTo(encodedValues(table, ICEBERG));
  }

  private static void appendParts(Table table) {
    append(
        table,
        Variants.ofUUID("f0000000-0000-0000-0000-000000000001"),
        "fixed_len_byte_array(16) typed_value (UUID)");
    append(table, Variants.ofIsoTime("23:59:59.999999"), "int64 typed_value (TIME(MICROS,false))");
    append(table, Variants.ofTimestamptzNanos(-1), "int64 typed_value (TIMESTAMP(NANOS,true))");
    append(table, Variants.ofTimestampntzNanos(1), "int64 typed_value (TIMESTAMP(NANOS,false))");
  }

  private static void append(Table table, VariantValue value, String column) {
    Type typed =
        MessageTypeParser.parseMessageType("message part { optional " + column + "; }").getType(0);
    Variant variant = Variant.of(Variants.emptyMetadata(), value);
    IcebergEdits.append(
        table,
        List.of(GenericRecord.create(table.schema()).copy("id", 1, "v", variant)),
        (id, name) -> typed);
  }

  private static List<String> encodedValues(SourceTable table, Format reader) {
    Read read = table.read(reader);
    return table
        .spark()
        .call(
            sessions -> {
              List<String> values = new ArrayList<>();
              for (Row row : read.load(sessions).select("v").collectAsList()) {
                values.add(
                    Arrays.toString(
                        (byte[]) row.get(0).getClass().getMethod("getValue").invoke(row.get(0))));
              }
              return values.stream().sorted().toList();
            });
  }
}
