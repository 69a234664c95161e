package org.apache.xtable.engine.testing;

import static org.apache.xtable.paimon.PaimonTable.row;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.paimon.PaimonTable;
import org.jspecify.annotations.Nullable;

/** An append table with deletion vectors, which Paimon's own library writes. */
public final class PaimonSourceTable implements SourceTable {
  private static final String UNSUPPORTED = "unsupported";

  private final PaimonTable table;

  PaimonSourceTable(Path folder) {
    table =
        PaimonTable.create(
            folder,
            Schema.newBuilder()
                .column("id", DataTypes.BIGINT())
                .column("part", DataTypes.STRING())
                .partitionKeys("part"),
            "deletion-vectors.enabled=true",
            "write-only=true");
  }

  private static Object[][] rowsOf(@Nullable String part, long... ids) {
    return LongStream.of(ids).mapToObj(id -> row(id, part)).toArray(Object[][]::new);
  }

  @Override
  public TableFormat format() {
    return TableFormat.PAIMON;
  }

  @Override
  public Path folder() {
    return table.folder();
  }

  @Override
  public void append(@Nullable String part, long... ids) {
    table.insert(rowsOf(part, ids));
  }

  @Override
  public void overwrite(String part, long... ids) {
    table.overwrite(List.of(rowsOf(part, ids)));
  }

  @Override
  public void compact(String part) {
    table.compactAppended(
        partition -> !partition.isNullAt(0) && partition.getString(0).toString().equals(part));
  }

  @Override
  public void deleteRows(long... ids) {
    table.deleteWhere(row -> LongStream.of(ids).boxed().anyMatch(row[0]::equals));
  }

  @Override
  public void addColumn(String name) {
    table.alter(SchemaChange.addColumn(name, DataTypes.STRING()));
  }

  @Override
  public void setUnsupportedColumn(boolean present) {
    table.alter(
        present
            ? SchemaChange.addColumn(UNSUPPORTED, DataTypes.TIMESTAMP(9))
            : SchemaChange.dropColumn(UNSUPPORTED));
  }

  @Override
  public void expireHistory() {
    table.expire();
  }

  @Override
  public String version() {
    return Long.toString(table.snapshotId());
  }
}
