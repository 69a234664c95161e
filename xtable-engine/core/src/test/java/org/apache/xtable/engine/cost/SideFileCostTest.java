package org.apache.xtable.engine.cost;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.HudiSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a commit with side files reads. */
class SideFileCostTest {
  @TempDir Path folder;
  private final List<String> opened = new CopyOnWriteArrayList<>();

  private MirroredTable newDriver(TableFormat target) {
    return Engines.open(
        Engines.spec(folder, target).sideFiles(true),
        StoreKind.HDFS,
        call -> {
          if (call.verb() == StoreCall.Verb.OPEN) {
            opened.add(call.path().getFileName().toString());
          }
        });
  }

  private void sync(MirroredTable driver) {
    opened.clear();
    assertStatus(Engines.sync(driver), SYNCED);
  }

  @Test
  void aDriverListsTheMirrorAgainOnlyAfterAnothersCommit() {
    SourceTable source = HudiSourceTable.mergeOnRead(folder);
    source.append("a", 1, 2, 3);
    source.append("b", 4, 5);
    source.append("a", 2);
    MirroredTable driver = newDriver(DELTA);
    sync(driver);
    String firstCommit = "%020d.json".formatted(0);
    source.append("b", 4);
    sync(driver);

    source.append("a", 3);
    sync(driver);
    assertThat(opened).doesNotContain(firstCommit);

    source.append("b", 5);
    sync(newDriver(DELTA));
    source.deleteRows(4);
    sync(driver);
    assertThat(opened).contains(firstCommit);
    new MirroredSource(source, DELTA).assertExact();
  }
}
