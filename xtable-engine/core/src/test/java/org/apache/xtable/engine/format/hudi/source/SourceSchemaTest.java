package org.apache.xtable.engine.format.hudi.source;

import static org.apache.xtable.engine.testing.Engines.assertThrowsHold;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaType;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.HudiWriter;
import org.apache.xtable.engine.format.hudi.table.AvroColumns;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceSchemaTest {
  @TempDir Path folder;

  private static Field column(String type) {
    String record =
        "{'type': 'record', 'name': 'r', 'fields': [{'name': 'c', 'type': " + type + "}]}";
    return new AvroColumns(new Schema.Parser().parse(record.replace('\'', '"'))).fields().get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ['long', 'null']                                                         | long          | true
          {'type': 'enum', 'name': 'e', 'symbols': ['A']}                          | string        | false
          {'type': 'fixed', 'name': 'f', 'size': 4}                                | fixed         | false
          {'type': 'bytes', 'logicalType': 'decimal', 'precision': 9, 'scale': 2}  | decimal(9,2)  | false
          {'type': 'long', 'logicalType': 'timestamp-millis'}                      | timestamp     | false
          ['null', {'type': 'long', 'logicalType': 'local-timestamp-micros'}]      | timestamp_ntz | true
          {'type': 'map', 'values': {'type': 'array', 'items': 'int'}}             | map           | false
          """)
  void readsAvroTypes(String avro, String type, boolean nullable) {
    assertThat(column(avro).type()).hasToString(type);
    assertThat(column(avro).nullable()).isEqualTo(nullable);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ['int', 'string']                                   | union
          ['null', 'r']                                       | recursive record
          {'type': 'long', 'logicalType': 'time-micros'}      | time-micros
          {'type': 'long', 'logicalType': 'timestamp-nanos'}  | timestamp-nanos
          """)
  void holdsOtherTypesByName(String avro, String name) {
    assertThrowsHold("UNSUPPORTED_TYPE", () -> column(avro))
        .hasMessageContaining("Column c has type " + name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELTA", "ICEBERG"})
  void aFloatThatIsAlwaysNullMayBeWidenedToADouble(TableFormat target) {
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.COPY_ON_WRITE)) {
      MirroredTable table = Engines.open(Engines.spec(folder, target));
      writer.changeSchema(withPrice("float"));
      writer.upsert("a", 1);
      Engines.assertStatus(Engines.sync(table), SyncStatus.SYNCED);

      writer.changeSchema(withPrice("double"));
      Engines.assertStatus(Engines.sync(table), SyncStatus.SYNCED);
    }
  }

  private static Schema withPrice(String type) {
    String price = ",{'name': 'price', 'type': ['null', '" + type + "'], 'default': null}]}";
    return new Schema.Parser()
        .parse(HudiWriter.SCHEMA.toString().replaceFirst("]}$", price.replace('\'', '"')));
  }

  private TableSchema schema() {
    TableSpec spec = Engines.spec(folder).build();
    Storage storage = new Storage(Engines.HADOOP, spec.basePath());
    Location root = storage.tableFolder();
    return new HudiSource(new TableContext(spec, storage, root, root))
        .head(SyncRequest.INCREMENTAL)
        .orElseThrow()
        .definition()
        .schema();
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void followsSchemaOnReadUntilANameIsAmbiguous(int version) {
    try (HudiWriter writer =
        new HudiWriter(
            folder, version, HoodieTableType.COPY_ON_WRITE, "hoodie.schema.on.read.enable=true")) {
      writer.upsert("a", 1);
      assertThat(schema().field(ColumnPath.of("id")).storedNames()).containsExactly("id");

      writer.client().renameColumn("id", "number");
      assertThat(schema().field(ColumnPath.of("number")).storedNames())
          .containsExactly("id", "number");

      writer.client().addColumn("id", HoodieSchema.create(HoodieSchemaType.LONG));
      assertThrowsHold("HUDI_NAME_REUSED", this::schema).hasMessageContaining("shares a name");
    }
  }
}
