package org.apache.xtable.engine.cost;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.Rendezvous;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Footers that only a changed schema makes necessary are read at once, and only for new files. */
class FooterCostTest {
  private static final int FILES = 3;

  @TempDir Path folder;

  private MirroredTable open(TableFormat target, Consumer<Path> onDataFile) {
    return Engines.open(
        Engines.spec(folder, target),
        StoreKind.HDFS,
        call -> {
          if (call.verb() == StoreCall.Verb.OPEN
              && call.path().startsWith(folder.resolve("data"))) {
            onDataFile.accept(call.path());
          }
        });
  }

  @Test
  void afterARenameFootersAreReadTogether() {
    IcebergSourceTable source = new IcebergSourceTable(folder);
    source.addColumn("note");
    source.table().updateSchema().renameColumn("note", "remark").commit();
    LongStream.range(0, FILES).forEach(id -> source.append("a", id));
    Rendezvous reads = new Rendezvous(FILES);

    Engines.assertStatus(Engines.sync(open(TableFormat.HUDI, file -> reads.arrive())), SYNCED);

    assertThat(reads.isComplete()).isTrue();
    assertThat(TableReader.rows(TableFormat.HUDI, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void aHudiMirrorCompactsWithoutReadingAFooterAgain() {
    IcebergSourceTable source = new IcebergSourceTable(folder);
    source.table().updateSchema().addColumn("amount", Types.IntegerType.get()).commit();
    source.table().updateSchema().updateColumn("amount", Types.LongType.get()).commit();
    List<Path> opened = new CopyOnWriteArrayList<>();
    MirroredTable table = open(TableFormat.HUDI, opened::add);

    int commits = 12;
    for (int id = 0; id < commits; id++) {
      source.append("a", id);
      Engines.assertStatus(Engines.sync(table), SYNCED);
    }

    assertThat(Folders.contents(folder.resolve(".hoodie/metadata/files")).keySet())
        .filteredOn(name -> name.endsWith(".hfile"))
        .hasSize(2);
    assertThat(opened).hasSize(commits).doesNotHaveDuplicates();
  }
}
