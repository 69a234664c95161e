package org.apache.xtable.engine.sources;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.ColumnFile;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.ForeignDeltaTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnDefaultTest {
  @Test
  void onlyAFileWithRowsThatLacksTheColumnHolds(@TempDir Path folder) throws IOException {
    ForeignDeltaTable source = new ForeignDeltaTable(folder, "long", "string");
    Path first = folder.resolve("_delta_log/%020d.json".formatted(0));
    String withDefault =
        """
        {"name":"n","type":"long","nullable":true,"metadata":{"EXISTS_DEFAULT":"42"}},"""
            .replace("\"", "\\\"");
    String fields = "\\\"fields\\\":[";
    Files.writeString(first, Files.readString(first).replace(fields, fields + withDefault));
    MirroredTable table = Engines.open(Engines.spec(folder, ICEBERG));

    source.add(ColumnFile.write(folder, "optional int64 c", List.of()), add -> {});
    assertThat(Engines.assertStatus(Engines.sync(table), SYNCED).filesAdded()).isEqualTo(1);

    Path lacking = ColumnFile.write(folder, "optional int64 c", List.of(1L));
    source.add(lacking, add -> {});
    assertThat(
            Engines.assertHeld(Engines.sync(table), Holds.COLUMN_DEFAULT).problem().orElseThrow())
        .contains(lacking.getFileName() + " lacks column n");
  }
}
