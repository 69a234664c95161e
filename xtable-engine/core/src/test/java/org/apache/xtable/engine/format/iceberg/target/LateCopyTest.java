package org.apache.xtable.engine.format.iceberg.target;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A paused driver writes its pointer into an Iceberg table that has taken its source's path. */
class LateCopyTest {
  @TempDir private Path root;

  @Test
  void removingTheMirrorLeavesThatTableWhole() throws IOException {
    Path folder = Files.createDirectory(root.resolve("table"));
    SourceTable dropped = SourceTable.create(TableFormat.DELTA, folder);
    MirroredTable mirror =
        Engines.open(Engines.spec(folder, TableFormat.ICEBERG).sourceFormat(TableFormat.DELTA));
    for (int id = 0; id < 4; id++) {
      dropped.append("a", id);
      Engines.assertStatus(Engines.sync(mirror), SYNCED);
    }
    Path trash = Files.move(folder, root.resolve("trash"));
    SourceTable created = SourceTable.create(TableFormat.ICEBERG, Files.createDirectory(folder));
    created.append("b", 7);
    Files.delete(folder.resolve("metadata/version-hint.text"));
    Files.deleteIfExists(folder.resolve("metadata/.version-hint.text.crc"));
    for (String late : List.of("metadata/v4.metadata.json", "metadata/version-hint.text")) {
      Files.copy(trash.resolve(late), folder.resolve(late));
    }

    mirror.removeMirrors();

    assertThat(folder.resolve("metadata/v4.metadata.json")).doesNotExist();
    assertThat(created.rows()).containsExactly("7|b");
  }
}
