package org.apache.xtable.it.exactness.random;

import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;

/** An Iceberg table, changed through Iceberg's Java API. */
final class ImportingIceberg implements ImportingTable {
  private final Path folder;
  private final Table table;

  ImportingIceberg(Path folder, Schema schema, boolean isPartitioned) {
    this.folder = folder;
    PartitionSpec spec =
        isPartitioned
            ? PartitionSpec.builderFor(schema).identity(RandomRows.PARTITION).build()
            : PartitionSpec.unpartitioned();
    this.table =
        new HadoopTables(new Configuration())
            .create(schema, spec, Map.of("format-version", "3"), folder.toString());
  }

  @Override
  public Table schemaKeeper() {
    return table;
  }

  @Override
  public String storedName(NestedField field) {
    return field.name();
  }

  @Override
  public ForeignFile.Ids ids() {
    return ForeignFile.Ids.ALL;
  }

  @Override
  public boolean storesPartitionColumn() {
    return true;
  }

  @Override
  public Path newFile(String name) {
    return folder.resolve(table.spec().isPartitioned() ? "part=1" : "").resolve(name);
  }

  @Override
  public void add(Path file) {
    DataFiles.Builder entry =
        DataFiles.builder(table.spec())
            .withPath(file.toString())
            .withFileSizeInBytes(file.toFile().length())
            .withRecordCount(RandomRows.ROWS);
    if (table.spec().isPartitioned()) {
      entry.withPartitionPath("part=1");
    }
    table.newFastAppend().appendFile(entry.build()).commit();
  }

  @Override
  public void schemaChanged() {
    // The keeper is the table itself.
  }

  @Override
  public String tend(Random random) {
    if (random.nextBoolean()) {
      table
          .expireSnapshots()
          .expireOlderThan(Long.MAX_VALUE)
          .retainLast(1)
          .cleanExpiredMetadata(true)
          .commit();
      return "expire snapshots and schemas";
    }
    String mapping = NameMappingParser.toJson(MappingUtil.create(table.schema()));
    table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    return "map the present names";
  }
}
