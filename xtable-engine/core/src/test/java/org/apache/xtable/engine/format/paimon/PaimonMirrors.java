package org.apache.xtable.engine.format.paimon;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import io.delta.kernel.data.Row;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;
import org.apache.xtable.paimon.PaimonTable;

/**
 * A Paimon table with all three mirrors, each of which its format's library reads. The table has
 * scalar columns, of which the first two are {@code id} and {@code part}. Hudi's library gives just
 * those.
 */
record PaimonMirrors(PaimonTable source, boolean hasSideFiles) {
  MirroredTable open() {
    TableSpec.Builder spec = Engines.spec(source.folder(), Engines.mirrorFormats());
    return Engines.open(hasSideFiles ? spec.sideFiles(true) : spec);
  }

  List<SyncResult> sync() {
    return open().sync(SyncRequest.INCREMENTAL);
  }

  /** Syncs, and expects every mirror to be current and exact. */
  void assertExact() {
    for (SyncResult result : sync()) {
      assertCurrent(result);
    }
    assertThat(open().inspector(SyncRequest.INCREMENTAL).verify())
        .allSatisfy(verified -> assertThat(verified.problems()).isEmpty());
  }

  void assertCurrent(SyncResult result) {
    if (result.status() != SyncStatus.UP_TO_DATE) {
      Engines.assertStatus(result, SyncStatus.SYNCED);
    }
    assertThat(rowsOf(result.target())).as("%s", result).isEqualTo(expectedOf(result.target()));
  }

  /** Syncs, expects every mirror to be held, and returns the first one's message. */
  String assertHeld(HoldReason reason) {
    List<SyncResult> results = sync();
    results.forEach(result -> Engines.assertHeld(result, reason));
    return results.get(0).problem().orElseThrow();
  }

  List<String> expectedOf(TableFormat target) {
    if (target == TableFormat.HUDI) {
      return TableReader.rows(TableFormat.PAIMON, source.folder().toString());
    }
    List<String> columns = source.columns();
    return source.rows().stream().map(row -> text(columns, i -> row[i])).sorted().toList();
  }

  List<String> rowsOf(TableFormat target) {
    String path = source.folder().toString();
    if (target == DELTA) {
      return TableReader.rows(
          TableReader.delta(path), row -> text(row.getSchema().fieldNames(), i -> valueOf(row, i)));
    }
    if (target != ICEBERG) {
      return TableReader.rows(target, path);
    }
    List<String> columns = TableReader.columns(ICEBERG, path);
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(TableReader.iceberg(path)).build()) {
      records.forEach(row -> rows.add(text(columns, i -> row.getField(columns.get(i)))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows.stream().sorted().toList();
  }

  private static String text(List<String> columns, IntFunction<Object> values) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> columns.get(i) + "=" + values.apply(i))
        .collect(joining(", "));
  }

  private static Object valueOf(Row row, int index) {
    StructField field = row.getSchema().at(index);
    if (row.isNullAt(index)) {
      return null;
    }
    return switch (field.getDataType().toString()) {
      case "integer" -> row.getInt(index);
      case "long" -> row.getLong(index);
      case "double" -> row.getDouble(index);
      case "boolean" -> row.getBoolean(index);
      case "string" -> row.getString(index);
      default -> row.getDecimal(index);
    };
  }
}
