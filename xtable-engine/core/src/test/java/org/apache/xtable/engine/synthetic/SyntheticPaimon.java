package org.apache.xtable.engine.synthetic;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.types.DataTypes;
import org.apache.xtable.paimon.PaimonTable;

/** An append table whose files Paimon's library commits. */
final class SyntheticPaimon implements SyntheticTable {
  private static final int FILES_PER_COMMIT = 50_000;
  private static final long SCHEMA_ID = 1;

  private final PaimonTable table;
  private final String location;
  private final DataFiles files;

  SyntheticPaimon(Path folder, String location) {
    this.table = new PaimonTable(folder);
    this.location = location;
    this.files = new DataFiles(folder, true);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public void create(int count) throws IOException {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("unused", DataTypes.INT())
            .column("id", DataTypes.BIGINT())
            .column("part", DataTypes.STRING())
            .column("quantity", DataTypes.INT())
            .column("customer", DataTypes.BIGINT())
            .column("price", DataTypes.DOUBLE())
            .column("name", DataTypes.STRING())
            .column("city", DataTypes.STRING())
            .column("day", DataTypes.DATE())
            .column("created", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE())
            .column("total", DataTypes.DECIMAL(12, 2))
            .partitionKeys("part");
    // Paimon counts field ids from 0, and the shared files from 1.
    PaimonTable.create(table.folder(), schema, "write-only=true")
        .alter(SchemaChange.dropColumn("unused"));
    for (int first = 0; first < count; first += FILES_PER_COMMIT) {
      List<CommitMessage> messages = new ArrayList<>();
      for (int file = first; file < Math.min(count, first + FILES_PER_COMMIT); file++) {
        messages.add(adding(DataFiles.partitionOf(file), DataFiles.nameOf(file), List.of()));
      }
      commit(messages);
    }
  }

  @Override
  public long append() throws IOException {
    return commit(List.of(adding(DataFiles.partitionOf(0), UUID.randomUUID(), List.of())));
  }

  @Override
  public void replace(int file) throws IOException {
    commit(
        List.of(
            adding(
                DataFiles.partitionOf(file),
                UUID.randomUUID(),
                List.of(entry(DataFiles.nameOf(file), 0)))));
  }

  @Override
  public long list() {
    return table.files().size();
  }

  private CommitMessage adding(String part, UUID name, List<DataFileMeta> deleted)
      throws IOException {
    long size = files.create("part=%s/bucket-0/%s.parquet".formatted(part, name));
    return PaimonTable.adding(BinaryRow.singleColumn(part), entry(name, size), deleted);
  }

  private static DataFileMeta entry(UUID name, long size) {
    return PaimonTable.entryOf(name + ".parquet", size, 1, SCHEMA_ID);
  }

  private long commit(List<CommitMessage> messages) {
    long start = System.nanoTime();
    table.withCommitter(commit -> commit.commit(messages));
    return System.nanoTime() - start;
  }
}
